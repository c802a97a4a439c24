// What General MIDI messages mean. Pedals, programs and registered parameters are settled
// here, once, so that playback can begin anywhere.

import { type Message, readMidiFile } from "./midifile.ts";

export interface Note {
  kind: "note";
  time: number;
  channel: number;
  length: number;
  key: number;
  /** From 0 to 1. */
  velocity: number;
  program: number | "drums";
}

/** Gain is an amplitude, pan is from -1 to 1, and bend and vibrato are in cents. */
export type Knob = "gain" | "pan" | "bend" | "vibrato";

export interface Control {
  kind: Knob;
  time: number;
  channel: number;
  value: number;
}

export interface Score {
  /** In order of time, in seconds. Each knob that is ever turned is also set at time 0. */
  events: (Note | Control)[];
  duration: number;
}

export const restingKnobs: Record<Knob, number> = { gain: (100 / 127) ** 2, pan: 0, bend: 0, vibrato: 0 };

/** Turns of a knob that are closer than this become one. */
const knobResolution = 0.008;
const floodNotes = 64;
const floodSeconds = 0.05;
const shortestScore = 0.1;
const drumChannel = 9;
/** The banks by which General MIDI 2 and XG put drums on another channel. */
const drumBanks = [120, 127];
const noParameter = 0x3fff;

export function readScore(bytes: Uint8Array): Score | undefined {
  const file = readMidiFile(bytes);
  if (!file) return undefined;
  const score: Score = { events: [], duration: Math.max(file.duration, shortestScore) };
  const channels = Array.from({ length: 16 }, (_, number) => new Channel(number, score));
  for (const message of file.messages) channels[message.status & 15].survey(message);
  for (const message of file.messages) channels[message.status & 15].receive(message);
  score.events.sort((a, b) => a.time - b.time || Number(a.kind === "note") - Number(b.kind === "note"));
  score.events = withoutFloods(score.events);
  return score.events.some((event) => event.kind === "note") ? score : undefined;
}

/** Drops notes that come faster than any voice could take them, which a loop would go over again and again. */
function withoutFloods(events: Score["events"]): Score["events"] {
  const starts: number[] = [];
  return events.filter(({ kind, time }) => {
    if (kind !== "note") return true;
    if (starts.length >= floodNotes && time - starts[starts.length - floodNotes] < floodSeconds) return false;
    starts.push(time);
    return true;
  });
}

class Channel {
  private now = 0;
  private program: Note["program"];
  private bank = 0;
  private volume = 100;
  private expression = 127;
  private wheel = 0;
  private bendSemitones = 2;
  private bendCents = 0;
  private parameter = noParameter;
  private pedal = false;
  private readonly pedalled = new Set<Note>();
  /** The latest note of each key, and the note-offs still due for that key. */
  private readonly keys = new Map<number, { note: Note; offsDue: number }>();
  /** Where notes of one key overlap, the last note-off ends the sound, unless the file leaves some out. */
  private readonly missingOffs = new Int32Array(128);
  private readonly knobs = new Map<Knob, Control>();

  constructor(
    private readonly channel: number,
    private readonly score: Score,
  ) {
    this.program = channel === drumChannel ? "drums" : 0;
  }

  /** Sees every message before the first is received. */
  survey({ status, first, second }: Message): void {
    if (status < 0xa0) this.missingOffs[first] += status >= 0x90 && second > 0 ? 1 : -1;
  }

  receive({ time, status, first, second }: Message): void {
    this.now = time;
    switch (status & 0xf0) {
      case 0x80:
        this.keyUp(first);
        break;
      case 0x90:
        if (second > 0) this.keyDown(first, second);
        else this.keyUp(first);
        break;
      case 0xb0:
        this.controlChange(first, second);
        break;
      case 0xc0:
        this.program = this.channel === drumChannel || drumBanks.includes(this.bank) ? "drums" : first;
        break;
      case 0xe0:
        this.wheel = (second * 128 + first) / 8192 - 1;
        this.turnBend();
        break;
    }
  }

  private keyDown(key: number, velocity: number): void {
    const { now: time, channel, program } = this;
    const earlier = this.keys.get(key);
    if (earlier && this.sounds(earlier.note)) this.end(earlier.note);
    const length = this.score.duration - time;
    const note: Note = { kind: "note", time, channel, length, key, velocity: velocity / 127, program };
    this.score.events.push(note);
    this.keys.set(key, { note, offsDue: earlier && this.missingOffs[key] <= 0 ? earlier.offsDue + 1 : 1 });
  }

  private keyUp(key: number): void {
    const held = this.keys.get(key);
    if (!held || held.offsDue === 0 || --held.offsDue > 0) return;
    if (this.pedal) this.pedalled.add(held.note);
    else this.end(held.note);
  }

  private sounds(note: Note): boolean {
    return note.length > this.now - note.time;
  }

  private end(note: Note): void {
    note.length = this.now - note.time;
    this.pedalled.delete(note);
  }

  private setPedal(down: boolean): void {
    this.pedal = down;
    if (!down) for (const note of this.pedalled) this.end(note);
  }

  private controlChange(controller: number, value: number): void {
    switch (controller) {
      case 0:
        this.bank = value;
        break;
      case 1:
        this.turn("vibrato", (value / 127) * 50);
        break;
      case 6:
      case 38:
        if (this.parameter !== 0) break;
        if (controller === 6) this.bendSemitones = Math.min(value, 24);
        else this.bendCents = value;
        this.turnBend();
        break;
      case 7:
      case 11:
        if (controller === 7) this.volume = value;
        else this.expression = value;
        this.turnGain();
        break;
      case 10:
        this.turn("pan", (value - 64) / 64);
        break;
      case 64:
        this.setPedal(value >= 64);
        break;
      case 98: // Data entry now goes to a maker's own parameter.
      case 99:
        this.parameter = noParameter;
        break;
      case 100:
        this.parameter = (this.parameter & 0x3f80) | value;
        break;
      case 101:
        this.parameter = (this.parameter & 0x7f) | (value << 7);
        break;
      case 120: // All sound off.
      case 123: // All notes off.
        for (const { note } of this.keys.values()) if (this.sounds(note)) this.end(note);
        this.keys.clear();
        break;
      case 121:
        this.resetControllers();
        break;
    }
  }

  private resetControllers(): void {
    this.expression = 127;
    this.wheel = 0;
    this.parameter = noParameter;
    this.setPedal(false);
    this.turnGain();
    this.turnBend();
    this.turn("vibrato", 0);
  }

  private turnGain(): void {
    this.turn("gain", ((this.volume / 127) * (this.expression / 127)) ** 2);
  }

  private turnBend(): void {
    this.turn("bend", this.wheel * (this.bendSemitones * 100 + this.bendCents));
  }

  private turn(kind: Knob, value: number): void {
    const last = this.knobs.get(kind);
    if (value === (last?.value ?? restingKnobs[kind])) return;
    const previous = last ?? this.addControl(kind, 0, restingKnobs[kind]);
    if (this.now - previous.time < knobResolution) previous.value = value;
    else this.addControl(kind, this.now, value);
  }

  private addControl(kind: Knob, time: number, value: number): Control {
    const control = { kind, time, channel: this.channel, value };
    this.score.events.push(control);
    this.knobs.set(kind, control);
    return control;
  }
}
