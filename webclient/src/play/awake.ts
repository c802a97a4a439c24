import type { Scope } from "../ui/scope.ts";

/** Keeps the screen lit through cutscenes, where the browser allows it. */
export function keepAwake(scope: Scope): void {
  let lock: Promise<WakeLockSentinel | undefined> | undefined;
  // Hiding the page lets the lock go.
  const request = () => {
    if (!document.hidden) lock = navigator.wakeLock?.request("screen").catch(() => undefined);
  };
  request();
  scope.on(document, "visibilitychange", request);
  scope.defer(() => void lock?.then((held) => held?.release()));
}
