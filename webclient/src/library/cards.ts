import type { Game } from "../gen/api.ts";
import { gamePath } from "../route.ts";
import { button, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { words } from "../words/words.ts";
import { cover } from "./cover.ts";

export function card(game: Game, openDetails: () => void): HTMLElement {
  const link = el("a", { class: "card", href: gamePath(game.id) }, cover(game), caption(game));
  if (game.description) link.title = game.description;
  const more = button(
    { class: "more", "aria-label": words().library.about(game.title) },
    openDetails,
    icon("more"),
  );
  return el("li", {}, link, el("span", { class: "loved" }, icon("heart")), more);
}

/** A wide card, for a game that was played lately. */
export function recentCard(game: Game): HTMLElement {
  const play = el("span", { class: "go" }, icon("play"));
  return el(
    "li",
    {},
    el("a", { class: "recent", href: gamePath(game.id) }, cover(game), caption(game), play),
  );
}

function caption(game: Game): HTMLElement {
  const byline = game.vendor || game.description;
  const offer = el("small", { class: "offer-mark" }, words().offers.mark);
  return el(
    "span",
    { class: "caption" },
    el("strong", {}, game.title),
    offer,
    byline && el("small", {}, byline),
  );
}
