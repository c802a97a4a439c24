// All about one game, with the player's saves of it.

import type { Preferences } from "../account/preferences.ts";
import type { Game } from "../gen/api.ts";
import { gamePath } from "../route.ts";
import { SaveFiles } from "../saves/files.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { cover } from "./cover.ts";
import { isFavourite, setFavourite } from "./favourites.ts";

/** `changed` is called after the game's saves, or its being a favourite, changed. */
export function openDetails(scope: Scope, game: Game, preferences: Preferences, changed: () => void): void {
  const text = words().library;
  const outcome = new Outcome();
  const mark = () => heart.setAttribute("aria-pressed", `${isFavourite(preferences, game.id)}`);
  const toggle = async () => {
    await setFavourite(preferences, game.id, heart.getAttribute("aria-pressed") !== "true");
    mark();
    changed();
  };
  const attributes = { class: "secondary heart", "aria-label": text.favourite };
  const heart = button(attributes, () => void outcome.of(toggle), icon("heart"));
  mark();
  const about = el(
    "div",
    {},
    el("p", { class: "hint" }, [game.vendor, ...(game.tags ?? [])].filter(Boolean).join(" · ")),
    el("p", {}, game.description),
    el("div", { class: "buttons" }, el("a", { class: "primary", href: gamePath(game.id) }, text.play), heart),
  );
  const summary = el("div", { class: "summary" }, cover(game, "full"), about);
  openSheet(
    scope,
    "details",
    game.title,
    summary,
    outcome.element,
    new SaveFiles(scope, game.id, changed).element,
  );
}
