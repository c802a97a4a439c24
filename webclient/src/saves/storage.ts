// Where a player whose storage is full makes room.

import type { SavesSummary } from "../gen/api.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { playedGames } from "./api.ts";
import { SaveFiles } from "./files.ts";
import { label } from "./kept.ts";
import { savedAt } from "./time.ts";
import { savesWords } from "./words.ts";

export function openStorage(scope: Scope): void {
  const text = savesWords();
  const list = el("div", {}, el("div", { class: "spinner" }));
  const outcome = new Outcome();
  const row = ({ game, played_at }: SavesSummary) => {
    const open = () => openSheet(scope, "details", game.title, new SaveFiles(scope, game.id, load).element);
    const name = label(game.title, played_at && savedAt(played_at));
    return button({ class: "row", value: game.id }, open, name, icon("right"));
  };
  const load = () =>
    void outcome.of(async () => {
      const games = await playedGames().finally(() => list.replaceChildren());
      list.append(...games.reverse().map(row));
    });
  openSheet(
    scope,
    "storage",
    words().makeRoom,
    el("p", { class: "hint" }, text.howToMakeRoom),
    list,
    outcome.element,
  );
  load();
}
