// Keeps a button from being pressed by accident.

import { PAD_EVENT, type PadEvent, type PadState } from "../input/gamepad.ts";
import { Scope } from "./scope.ts";

/** Longer than the gap in a slow double tap. */
const PAUSE_MS = 800;
const HOLD_MS = 1500;

/**
 * The button works only once fingers, keys and gamepad have been still for a moment,
 * so no run of presses that began before it appeared can reach it, however long.
 */
export function guarded(element: HTMLButtonElement): HTMLButtonElement {
  const waiting = new Scope();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stop = () => clearTimeout(timer);
  const restart = () => {
    stop();
    timer = setTimeout(() => waiting.close(), PAUSE_MS);
  };
  const refuse = (event: Event) => {
    if (!element.contains(event.target as Node)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  element.setAttribute("aria-disabled", "true");
  waiting.defer(() => element.setAttribute("aria-disabled", "false"));
  waiting.on(window, "click", refuse, true);
  waiting.on(window, "pointerdown", stop, true);
  for (const type of ["pointerup", "pointercancel", "keydown"]) waiting.on(window, type, restart, true);
  waiting.on(window, PAD_EVENT, (event: PadEvent) => event.detail.down.length > 0 && restart(), true);
  restart();
  return element;
}

/** How a gamepad presses a guarded button, since a tap on A is also a game's: A alone, held, after a pause. */
export class LongPress {
  private busyAt = -Infinity;
  private dueAt = Infinity;

  /** Gives true once for each such press. */
  read({ down, fresh }: PadState, now: number): boolean {
    if (down.join() !== "Pad0") this.dueAt = Infinity;
    else if (fresh.length > 0 && now - this.busyAt >= PAUSE_MS) this.dueAt = now + HOLD_MS;
    if (down.length > 0) this.busyAt = now;
    if (now < this.dueAt) return false;
    this.dueAt = Infinity;
    return true;
  }
}
