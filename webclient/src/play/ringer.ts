// Before iOS 16.4 the silent switch mutes Web Audio, unless a media element is playing beside it.

import type { Scope } from "../ui/scope.ts";

const RATE = 44_100;

/** Returns what to call when `wanted` may have changed. Other browsers need nothing. */
export function playPastSilentSwitch(scope: Scope, wanted: () => boolean): () => void {
  // Only Safari on iOS has `standalone`.
  if ("audioSession" in navigator || !("standalone" in navigator)) return () => {};
  const url = URL.createObjectURL(silence());
  const audio = Object.assign(new Audio(url), { loop: true, disableRemotePlayback: true });
  const update = () => {
    // A refusal is no error: the next tap tries again.
    if (wanted() && !document.hidden) audio.play().catch(() => {});
    else audio.pause();
  };
  scope.on(window, "touchend", update);
  scope.on(document, "visibilitychange", update);
  scope.defer(() => {
    // Without its source it also leaves the lock screen.
    audio.removeAttribute("src");
    audio.load();
    URL.revokeObjectURL(url);
  });
  return update;
}

/** A second of 16-bit mono WAV. */
function silence(): Blob {
  const samples = new Int16Array(RATE);
  const words = (...values: number[]) => new Uint32Array(values);
  const halves = (...values: number[]) => new Uint16Array(values);
  const format = ["fmt ", words(16), halves(1, 1), words(RATE, 2 * RATE), halves(2, 16)];
  const data = ["data", words(samples.byteLength), samples];
  return new Blob(["RIFF", words(36 + samples.byteLength), "WAVE", ...format, ...data], {
    type: "audio/wav",
  });
}
