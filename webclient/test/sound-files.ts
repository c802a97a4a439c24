// Writes the sound files of the tests, in Node and in the browser.

/** A tick, counted from the start, and the bytes of an event. */
export type Timed = [tick: number, ...bytes: number[]];

export const ascii = (text: string) => Array.from(text, (letter) => letter.charCodeAt(0));
const bigEndian = (value: number, size: number) =>
  Array.from({ length: size }, (_, i) => (value >>> (8 * (size - 1 - i))) & 0xff);
export const littleEndian = (value: number, size: number) => bigEndian(value, size).reverse();

function variableLength(value: number, more = 0): number[] {
  return [...(value > 127 ? variableLength(value >> 7, 0x80) : []), (value & 127) | more];
}

export function track(events: Timed[]): number[] {
  const body = [...events]
    .sort((a, b) => a[0] - b[0])
    .flatMap(([tick, ...bytes], i, all) => [...variableLength(tick - (all[i - 1]?.[0] ?? 0)), ...bytes]);
  return [...ascii("MTrk"), ...bigEndian(body.length, 4), ...body];
}

/** At the usual division and the default tempo, a tick is a millisecond. */
export function midiFile(tracks: number[][], division = 500): Uint8Array {
  const fields = [0, 6, tracks.length > 1 ? 1 : 0, tracks.length, division].flatMap((n) => bigEndian(n, 2));
  return Uint8Array.from([...ascii("MThd"), ...fields, ...tracks.flat()]);
}

export const song = (...parts: Timed[][]) => midiFile([track(parts.flat())]);

export const note = (tick: number, length: number, key: number, channel = 0, velocity = 100): Timed[] => [
  [tick, 0x90 | channel, key, velocity],
  [tick + length, 0x80 | channel, key, 0],
];
export const program = (tick: number, number: number, channel = 0): Timed[] => [
  [tick, 0xc0 | channel, number],
];
export const control = (tick: number, number: number, value: number): Timed[] => [
  [tick, 0xb0, number, value],
];
export const bendRange = (tick: number, semitones: number): Timed[] =>
  [control(tick, 101, 0), control(tick, 100, 0), control(tick, 6, semitones)].flat();
/** The wheel runs from -8192 to 8191. */
export const bend = (tick: number, wheel: number): Timed[] => [
  [tick, 0xe0, wheel & 127, (wheel + 8192) >> 7],
];
export const tempo = (tick: number, beatsPerMinute: number): Timed[] => [
  [tick, 0xff, 0x51, 3, ...bigEndian(60e6 / beatsPerMinute, 3)],
];
export const end = (tick: number): Timed[] => [[tick, 0xff, 0x2f, 0]];

/** A mono, 16-bit WAV file of a wave given as a function of time. */
export function wavFile(rate: number, seconds: number, wave: (time: number) => number): Uint8Array {
  const frames = Math.round(rate * seconds);
  const words = (...values: number[]) => values.flatMap((value) => littleEndian(value, 4));
  const samples = Array.from({ length: frames }, (_, i) =>
    littleEndian(Math.round(32767 * wave(i / rate)), 2),
  );
  return Uint8Array.from([
    ...[...ascii("RIFF"), ...words(36 + 2 * frames), ...ascii("WAVE")],
    ...[...ascii("fmt "), ...words(16, 0x1_0001, rate, 2 * rate, 0x10_0002)],
    ...[...ascii("data"), ...words(2 * frames), ...samples.flat()],
  ]);
}

export const sine = (hertz: number) => (time: number) => 0.5 * Math.sin(2 * Math.PI * hertz * time);

/** Damaged copies of a file, the same on every run: bytes changed, mostly near the start, and ends cut off. */
export function* mutations(file: Uint8Array, count: number): Generator<Uint8Array> {
  let state = file.length;
  const below = (limit: number) => {
    state = (state * 48271) % 0x7fffffff;
    return state % limit;
  };
  for (let i = 0; i < count; i++) {
    const copy = file.slice(0, below(4) === 0 ? below(file.length) : file.length);
    for (let changes = 1 + below(5); changes > 0; changes--) {
      copy[below(below(2) ? 64 : file.length)] = [0, 0x7f, 0x80, 0xff, below(256), below(256)][below(6)];
    }
    yield copy;
  }
}
