// The slots, in which a player keeps a moment of a game to come back to.

import type { Saves } from "../gen/api.ts";
import { confirm } from "../ui/confirm.ts";
import { button } from "../ui/dom.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { getSaves, slotTime } from "./api.ts";
import { SavesEditor } from "./editor.ts";
import { purchaseWarning } from "./kept.ts";
import { savesWords } from "./words.ts";

export interface SlotListener {
  /** `before` is how the saves stood when the player chose. */
  request(kind: "save" | "load", slot: number, before: Saves): void;
  changed(): void;
}

export function openSlots(scope: Scope, game: string, count: number, listener: SlotListener): void {
  const text = savesWords();
  const row = (saves: Saves, slot: number) => {
    const full = slotTime(saves, slot) !== undefined;
    const pill = (kind: "save" | "load") => {
      const send = () => listener.request(kind, slot, saves);
      const warning =
        kind === "load" ? purchaseWarning(saves.slots.find((one) => one.slot === slot)) : undefined;
      const ask = () => confirm(scope, { ...text.ask[kind](slot), warning, undo: text.ask.undo }, send);
      return button({ class: "pill", name: kind, value: slot }, full ? ask : send, text[kind]);
    };
    return editor.slotRow(saves, slot, full && pill("load"), pill("save"));
  };
  const draw = (saves: Saves) => Array.from({ length: count }, (_, index) => row(saves, index + 1));
  const editor: SavesEditor = new SavesEditor(scope, game, {
    load: getSaves,
    draw,
    changed: listener.changed,
  });
  openSheet(scope, "slots", words().menu.slots, editor.element);
}
