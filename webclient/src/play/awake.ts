import type { Scope } from "../ui/scope.ts";

/**
 * Keeps the screen lit through cutscenes, where the browser allows it.
 * Returns what to call when `wanted` may have changed.
 */
export function keepAwake(scope: Scope, wanted: () => boolean): () => void {
  let lock: Promise<WakeLockSentinel | undefined> | undefined;
  const release = () => {
    void lock?.then((held) => held?.release());
    lock = undefined;
  };
  const request = () => {
    const asked: typeof lock = navigator.wakeLock?.request("screen").catch(() => {
      if (lock === asked) lock = undefined;
      return undefined;
    });
    lock = asked;
  };
  const update = () => {
    if (document.hidden || !wanted()) release();
    else if (!lock) request();
  };
  // Safari grants a page its first lock only within a tap, which a game opened by its link has not had.
  for (const type of ["visibilitychange", "pointerup", "touchend", "keydown"])
    scope.on(document, type, update, true);
  scope.defer(release);
  return update;
}
