// What keys and controls are called.

import { Key } from "../gen/play.ts";
import { el } from "../ui/dom.ts";
import { words } from "../words/words.ts";
import { DIAL_KEYS, PHONE_KEYS } from "./keys.ts";
import type { Control } from "./schemes.ts";

const PAD_NAMES = "A B X Y LB RB LT RT Back Start L3 R3 ↑ ↓ ← →".split(" ");
const SIGNS = new Map(
  Object.entries({ ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", ShiftRight: "R Shift" }),
);

export function nameOf(key: Key): string {
  if (key === Key.KEY_PAD_START) return "Start";
  if (key === Key.KEY_PAD_SELECT) return "Select";
  const { up, down, left, right, select, softLeft, softRight } = words().keys;
  const phone = [up, down, left, right, select, softLeft, softRight, ...DIAL_KEYS.map(({ label }) => label)];
  return phone[PHONE_KEYS.indexOf(key)] ?? key.replace("KEY_PAD_", "");
}

export function keycap(control: Control): HTMLElement {
  const index = /^Pad(\d+)$/.exec(control)?.[1];
  if (index) return el("kbd", { class: "pad" }, PAD_NAMES[Number(index)] ?? index);
  return el("kbd", {}, SIGNS.get(control) ?? control.replace(/^(Key|Digit)/, "").replace("Numpad", "Num "));
}
