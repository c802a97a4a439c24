// The checks that need a person: an ear for the sound, and two fingers for the keypad.

import { Speaker } from "../sound/speaker.ts";

const RATE = 8000;
const NOTE_SAMPLES = 2000;
const NOTES_HZ = [523, 659, 784];

/** A chime as a game would send it: an 8-bit WAV file. */
export function chime(): Uint8Array {
  const samples = NOTES_HZ.flatMap((hz) =>
    Array.from({ length: NOTE_SAMPLES }, (_, i) =>
      Math.round(128 + 90 * (1 - i / NOTE_SAMPLES) * Math.sin((2 * Math.PI * hz * i) / RATE)),
    ),
  );
  const tag = (text: string) => [...text].map((letter) => letter.charCodeAt(0));
  const number = (value: number, bytes: number) =>
    Array.from({ length: bytes }, (_, i) => (value >> (8 * i)) & 255);
  const chunk = (name: string, body: number[]) => [...tag(name), ...number(body.length, 4), ...body];
  const format = [number(1, 2), number(1, 2), number(RATE, 4), number(RATE, 4), number(1, 2), number(8, 2)];
  return new Uint8Array(
    chunk("RIFF", [...tag("WAVE"), ...chunk("fmt ", format.flat()), ...chunk("data", samples)]),
  );
}

const speaker = new Speaker();

/** Call it in a tap. It goes through the player's own speaker, silent switch and all. */
export function playChime(): void {
  const digest = new Uint8Array([1]);
  const data = chime();
  speaker.unlock();
  speaker.addClip({ digest, size: data.length, data });
  speaker.play({ digest });
}

/** Calls `changed` with the number of pads that are held, whenever it changes. */
export function watchPads(pads: HTMLElement[], changed: (held: number) => void): void {
  const pointers = new Map<number, HTMLElement>();
  const update = () => {
    const held = new Set(pointers.values());
    for (const pad of pads) pad.classList.toggle("held", held.has(pad));
    changed(held.size);
  };
  for (const pad of pads) {
    pad.addEventListener("pointerdown", (event) => {
      pad.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pad);
      update();
    });
    for (const lifted of ["pointerup", "pointercancel"] as const) {
      pad.addEventListener(lifted, (event) => pointers.delete(event.pointerId) && update());
    }
    // Without this, Safari zooms or shows its magnifier.
    pad.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }
}
