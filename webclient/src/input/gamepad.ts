import { Key } from "../gen/play.ts";
import type { Scope } from "../ui/scope.ts";
import type { Bindings, Control } from "./bindings.ts";
import { direction } from "./direction.ts";
import type { HeldKeys } from "./held.ts";

const STICK_DEAD_ZONE = 0.5;

// The stick does whatever the direction pad does.
const BUTTON_FOR_STICK = new Map<Key | undefined, Control>([
  [Key.KEY_UP, "Pad12"],
  [Key.KEY_DOWN, "Pad13"],
  [Key.KEY_LEFT, "Pad14"],
  [Key.KEY_RIGHT, "Pad15"],
]);

export interface Pad {
  readonly buttons: readonly { pressed: boolean }[];
  readonly axes: readonly number[];
}

export function connectedPad(): Pad | undefined {
  return [...(navigator.getGamepads?.() ?? [])].find((pad) => pad?.connected) ?? undefined;
}

export class PadReader {
  private stick?: Key;

  constructor(private readonly held: HeldKeys) {}

  /** Holds the keys that a pad holds. No pad holds none. */
  read(pad: Pad | undefined, bound: Map<Control, Key>): void {
    const [x = 0, y = 0] = pad?.axes ?? [];
    this.stick = direction(x, y, STICK_DEAD_ZONE, this.stick);
    for (const [control, key] of bound) {
      if (!control.startsWith("Pad")) continue;
      const pressed = pad?.buttons[Number(control.slice("Pad".length))]?.pressed;
      this.held.hold(control, pressed || BUTTON_FOR_STICK.get(this.stick) === control ? key : undefined);
    }
  }
}

/** Pads have no events for their buttons, so they are polled while one is plugged in. */
export function listenToGamepad(
  scope: Scope,
  held: HeldKeys,
  bindings: Bindings,
  active: () => boolean,
): void {
  const reader = new PadReader(held);
  let frame = 0;
  const poll = () => {
    const pad = connectedPad();
    reader.read(active() && document.hasFocus() ? pad : undefined, bindings.all());
    cancelAnimationFrame(frame);
    if (pad) frame = requestAnimationFrame(poll);
  };
  scope.on(window, "gamepadconnected", poll);
  scope.on(window, "gamepaddisconnected", poll);
  scope.defer(() => cancelAnimationFrame(frame));
  poll();
}
