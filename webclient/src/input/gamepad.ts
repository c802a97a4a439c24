import { Key } from "../gen/play.ts";
import type { Scope } from "../ui/scope.ts";
import { direction } from "./direction.ts";
import type { HeldKeys } from "./held.ts";

const STICK_DEAD_ZONE = 0.5;

// Indexes are those of the standard gamepad layout.
const BUTTONS = new Map<number, Key>([
  [0, Key.KEY_SELECT],
  [1, Key.KEY_5],
  [2, Key.KEY_0],
  [3, Key.KEY_1],
  [4, Key.KEY_SOFT_LEFT],
  [5, Key.KEY_SOFT_RIGHT],
  [6, Key.KEY_STAR],
  [7, Key.KEY_POUND],
  [12, Key.KEY_UP],
  [13, Key.KEY_DOWN],
  [14, Key.KEY_LEFT],
  [15, Key.KEY_RIGHT],
]);

export interface Pad {
  readonly buttons: readonly { pressed: boolean }[];
  readonly axes: readonly number[];
}

/** Holds the keys that a pad holds. No pad holds none. */
export function readPad(pad: Pad | undefined, held: HeldKeys): void {
  for (const [index, key] of BUTTONS) {
    held.hold(`pad ${index}`, pad?.buttons[index]?.pressed ? key : undefined);
  }
  const [x = 0, y = 0] = pad?.axes ?? [];
  held.hold("stick", direction(x, y, STICK_DEAD_ZONE, held.heldBy("stick")));
}

/** Pads have no events for their buttons, so they are polled while one is plugged in. */
export function listenToGamepad(scope: Scope, held: HeldKeys, active: () => boolean): void {
  let frame = 0;
  const poll = () => {
    const pad = [...(navigator.getGamepads?.() ?? [])].find((pad) => pad?.connected) ?? undefined;
    readPad(active() && document.hasFocus() ? pad : undefined, held);
    cancelAnimationFrame(frame);
    if (pad) frame = requestAnimationFrame(poll);
  };
  scope.on(window, "gamepadconnected", poll);
  scope.defer(() => cancelAnimationFrame(frame));
  poll();
}
