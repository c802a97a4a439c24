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
  const update = () => {
    if (document.hidden || !wanted()) release();
    else lock ??= navigator.wakeLock?.request("screen").catch(() => undefined);
  };
  scope.on(document, "visibilitychange", update);
  scope.defer(release);
  return update;
}
