import { PAD_EVENT, type PadEvent } from "../input/gamepad.ts";
import type { Scope } from "../ui/scope.ts";

const AT_MOST_EVERY_MS = 1000;

/** Calls `report` while the player types or taps in a dialog, where the game gets no input to show that they are there. */
export function watchActivity(scope: Scope, inDialog: () => boolean, report: () => void): void {
  let reportedAt = -Infinity;
  const note = () => {
    if (!inDialog() || performance.now() - reportedAt < AT_MOST_EVERY_MS) return;
    reportedAt = performance.now();
    report();
  };
  for (const type of ["input", "keydown", "pointerdown", "wheel"]) scope.on(window, type, note, true);
  scope.on(window, PAD_EVENT, (event: PadEvent) => event.detail.fresh.length > 0 && note(), true);
}
