// Gamepads have no events for their buttons, so one that is plugged in is polled, and events are made.

import type { Key } from "../gen/play.ts";
import { eightWays, fourWays } from "./direction.ts";
import type { HeldKeys } from "./held.ts";
import { ARROWS } from "./keys.ts";
import type { Control } from "./schemes.ts";

const STICK_DEAD_ZONE = 0.5;
/** The direction pad's buttons, in the order of ARROWS. */
export const PAD_ARROWS = ["Pad12", "Pad13", "Pad14", "Pad15"];

export interface Pad {
  readonly buttons: readonly { pressed: boolean }[];
  readonly axes: readonly number[];
}

export interface PadState {
  down: Control[];
  /** Those that were not down at the last reading. */
  fresh: Control[];
}

/** Sent to the document at each reading. Whoever has a use for the fresh presses cancels it. */
export type PadEvent = CustomEvent<PadState>;
export const PAD_EVENT = "pad";

export class PadReader {
  /** Whether the stick can press two arrows. */
  diagonals = false;
  private stick: Key[] = [];
  private down: Control[] = [];

  /** The stick does whatever the direction pad does. No pad presses nothing. */
  read(pad: Pad | undefined): PadState {
    const [x = 0, y = 0] = pad?.axes ?? [];
    this.stick = (this.diagonals ? eightWays : fourWays)(x, y, STICK_DEAD_ZONE, this.stick);
    const buttons = pad?.buttons.flatMap(({ pressed }, index) => (pressed ? `Pad${index}` : [])) ?? [];
    const down = [...new Set([...buttons, ...this.stick.map((key) => PAD_ARROWS[ARROWS.indexOf(key)])])];
    const fresh = down.filter((control) => !this.down.includes(control));
    this.down = down;
    return { down, fresh };
  }
}

/** Polls for as long as the page lasts. `unclaimed` is given the presses that no listener had a use for. */
export function watchGamepad(reader: PadReader, unclaimed: (control: Control) => void): void {
  let frame = 0;
  const poll = () => {
    const pad = [...(navigator.getGamepads?.() ?? [])].find((pad) => pad?.connected) ?? undefined;
    cancelAnimationFrame(frame);
    if (pad) frame = requestAnimationFrame(poll);
    const detail = reader.read(document.hasFocus() ? pad : undefined);
    const free = document.dispatchEvent(new CustomEvent(PAD_EVENT, { detail, cancelable: true }));
    if (free && detail.fresh.length > 0) unclaimed(detail.fresh[0]);
  };
  addEventListener("gamepadconnected", poll);
  addEventListener("gamepaddisconnected", poll);
  poll();
}

/** Holds the game's keys for a pad. A button that went down in a dialog is not the game's until it is pressed again. */
export class PadKeys {
  private taken: Control[] = [];

  constructor(private readonly held: HeldKeys) {}

  follow({ down, fresh }: PadState, bound: ReadonlyMap<Control, Key>): void {
    this.taken = down.filter((control) => fresh.includes(control) || this.taken.includes(control));
    this.held.hold("gamepad", ...new Set(this.taken.flatMap((control) => bound.get(control) ?? [])));
  }

  release(): void {
    this.taken = [];
    this.held.hold("gamepad");
  }
}

/** Back with Start and nothing else; or the middle button or Start, unless the game has a use for it. */
export function asksForMenu({ down, fresh }: PadState, bound: ReadonlyMap<Control, Key>): boolean {
  const chord = fresh.length > 0 && down.join() === "Pad8,Pad9";
  return chord || ["Pad9", "Pad16"].some((control) => fresh.includes(control) && !bound.has(control));
}
