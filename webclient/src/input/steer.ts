// Works the page's own controls with a gamepad: the arrows move the focus, A presses and B goes back.

import { type Box, neighbour } from "../play/geometry.ts";
import { escapeTopDialog, topSheet } from "../ui/dialog.ts";
import { LongPress } from "../ui/guard.ts";
import { words } from "../words/words.ts";
import { PAD_ARROWS, type PadEvent } from "./gamepad.ts";
import type { Control } from "./schemes.ts";

/** In the order of PAD_ARROWS. */
const WAYS: [x: number, y: number][] = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
];

const longPress = new LongPress();
/** The guarded button on which A went down. */
let holding: HTMLElement | undefined;

export function steer(control: Control): void {
  const area = topSheet() ?? document.querySelector(".status") ?? document.body;
  // A status pane comes while the thumbs are busy, and they must not follow its link out of the game.
  const kinds = area.matches(".status") ? "button" : "a, button, input, textarea";
  const controls = [...area.querySelectorAll<HTMLElement>(kinds)].filter((element) => element.offsetParent);
  const focused = controls.find((element) => element === document.activeElement);
  const way = WAYS[PAD_ARROWS.indexOf(control)];
  showFocus();
  holding = undefined;
  for (const guarded of controls.filter(isGuarded)) guarded.dataset.hint = words().holdToPress;
  if (control === "Pad1") escapeTopDialog();
  else if (!way && control !== "Pad0") return;
  else if (!focused) (area.querySelector<HTMLElement>(".card") ?? controls[0])?.focus();
  else if (!way && isGuarded(focused)) holding = focused;
  else if (!way) focused.click();
  else controls[neighbour(boxOf(focused), controls.map(boxOf), ...way)]?.focus();
}

/** Takes every reading of the pad, and presses a guarded button once A has been held on it. */
export function followHold(event: Event): void {
  const isDue = longPress.read((event as PadEvent).detail, performance.now());
  if (isDue && holding === document.activeElement) holding?.click();
}

function isGuarded(element: Element): boolean {
  return element.hasAttribute("aria-disabled");
}

function boxOf(element: Element): Box {
  return element.getBoundingClientRect();
}

/** A browser draws the focus only for a keyboard. */
export function showFocus(): void {
  document.documentElement.classList.add("steered");
  addEventListener("pointerdown", hideFocus, { once: true });
}

function hideFocus(): void {
  document.documentElement.classList.remove("steered");
}
