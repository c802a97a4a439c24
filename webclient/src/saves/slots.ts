// The slots, in which a player keeps a moment of a game to come back to.

import { button, el } from "../ui/dom.ts";
import { askingButton, Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { getSaves } from "./api.ts";
import { savedAt } from "./time.ts";

export interface SlotListener {
  save(slot: number): void;
  load(slot: number): void;
}

export function openSlots(scope: Scope, game: string, count: number, listener: SlotListener): void {
  const rows = el("div", {}, el("div", { class: "spinner" }));
  const outcome = new Outcome();
  openSheet(scope, "slots", words().menu.slots, rows, outcome.element);
  void outcome.of(async () => {
    const { slots } = await getSaves(game).finally(() => rows.replaceChildren());
    for (let number = 1; number <= count; number++) {
      rows.append(slotRow(number, slots.find(({ slot }) => slot === number)?.saved_at, listener));
    }
  });
}

function slotRow(number: number, time: string | undefined, listener: SlotListener): HTMLElement {
  const text = words().saves;
  const named = (name: string) => ({ class: "pill", name, value: number });
  const save = () => listener.save(number);
  return el(
    "div",
    { class: "row", role: "group", "aria-label": text.slot(number) },
    el("span", {}, text.slot(number), el("small", {}, time ? savedAt(time) : text.empty)),
    time && button(named("load"), () => listener.load(number), text.load),
    time
      ? askingButton(named("save"), text.replace, save, text.save)
      : button(named("save"), save, text.save),
  );
}
