// The Standard MIDI File container: tracks, running status, and ticks turned into seconds.

import { findTag, hasTag, Reader } from "./bytes.ts";

export interface Message {
  time: number;
  status: number;
  first: number;
  second: number;
}

export interface MidiFile {
  /** Channel messages, in order of time. */
  messages: Message[];
  duration: number;
}

/** Keeps the largest clip from freezing the page. */
export const maxMessages = 100_000;

const meta = 0xff;
const endOfTrack = 0x2f;
const setTempo = 0x51;

export function readMidiFile(bytes: Uint8Array): MidiFile | undefined {
  const wrapped = hasTag(bytes, 0, "RIFF") && hasTag(bytes, 8, "RMID");
  const start = wrapped ? findTag(bytes, "MThd") : 0;
  if (!hasTag(bytes, start, "MThd")) return undefined;
  const file = new Reader(bytes);
  file.position = start + 12;
  const division = file.bigEndian(2);

  // Track counts and lengths are often wrong, so tracks are found by their tags.
  const messages: Message[] = [];
  let lastTick = 0;
  for (let track = findTag(bytes, "MTrk", file.position); track >= 0; ) {
    file.position = track + 4;
    const length = file.bigEndian(4);
    const statedEnd = file.position + length;
    const next = hasTag(bytes, statedEnd, "MTrk") ? statedEnd : findTag(bytes, "MTrk", file.position);
    const body = bytes.subarray(file.position, next < 0 ? bytes.length : next);
    lastTick = Math.max(lastTick, readTrack(new Reader(body), messages));
    track = next;
  }
  messages.sort((a, b) => a.time - b.time);
  return toSeconds(messages, lastTick, division);
}

/** Appends a track's messages, timed in ticks, up to its end or first damage. Returns its last tick. */
function readTrack(track: Reader, messages: Message[]): number {
  let time = 0;
  let runningStatus = 0;
  while (messages.length < maxMessages) {
    const next = time + variableLength(track);
    if (track.left === 0) break;
    const status = track.peek() & 0x80 ? track.byte() : runningStatus;
    if (status === meta) {
      const kind = track.byte();
      if (kind === endOfTrack) return next;
      const data = track.take(variableLength(track));
      if (kind === setTempo && data.length === 3) {
        messages.push({ time: next, status: setTempo, first: new Reader(data).bigEndian(3), second: 0 });
      }
    } else if (status === 0xf0 || status === 0xf7) {
      track.take(variableLength(track));
    } else {
      const size = status >= 0xc0 && status < 0xe0 ? 1 : 2;
      if (status === 0 || status > 0xf0 || track.left < size) break;
      runningStatus = status;
      const first = Math.min(track.byte(), 127);
      messages.push({ time: next, status, first, second: size === 2 ? Math.min(track.byte(), 127) : 0 });
    }
    time = next;
  }
  return time;
}

function variableLength(track: Reader): number {
  let value = 0;
  for (let i = 0; i < 4; i++) {
    const byte = track.byte();
    value = (value << 7) | (byte & 0x7f);
    if (byte < 0x80) break;
  }
  return value;
}

function toSeconds(timed: Message[], lastTick: number, division: number): MidiFile | undefined {
  const smpte = division >= 0x8000;
  const framesPerSecond = 256 - (division >> 8);
  let tickSeconds = smpte
    ? 1 / ((framesPerSecond === 29 ? 29.97 : framesPerSecond) * (division & 0xff))
    : 0.5 / division;
  if (!Number.isFinite(tickSeconds)) return undefined;

  const messages: Message[] = [];
  let tick = 0;
  let seconds = 0;
  for (const message of timed) {
    seconds += (message.time - tick) * tickSeconds;
    tick = message.time;
    message.time = seconds;
    if (message.status !== setTempo) messages.push(message);
    else if (!smpte && message.first > 0) tickSeconds = message.first / 1e6 / division;
  }
  return { messages, duration: seconds + (lastTick - tick) * tickSeconds };
}
