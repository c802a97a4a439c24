// The sheet on which a player gives a game's keys turbo.

import type { Key } from "../gen/play.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { lazyWords } from "../words/lazy.ts";
import { words } from "../words/words.ts";
import type { Bindings } from "./bindings.ts";
import { ARROWS } from "./keys.ts";
import { nameOf } from "./names.ts";

export function openTurbo(scope: Scope, bindings: Bindings): void {
  const outcome = new Outcome();
  const choice = (key: Key) => {
    const mark = () => element.setAttribute("aria-pressed", `${bindings.hasTurbo(key)}`);
    const flip = () => {
      outcome.say("");
      bindings.setTurbo(key, !bindings.hasTurbo(key)).then(mark, (error) => outcome.fail(error));
    };
    const element = button({ value: key }, flip, nameOf(key));
    mark();
    return element;
  };
  // The keys that fire come first.
  const keys = [...bindings.scheme.keys.filter((key) => !ARROWS.includes(key)), ...ARROWS];
  const hint = el("p", { class: "hint" }, lazyWords().turbo);
  const choices = el("div", { class: "turbo-keys" }, ...keys.map(choice));
  openSheet(scope, "turbo-sheet", words().menu.turbo, hint, choices, outcome.element);
}
