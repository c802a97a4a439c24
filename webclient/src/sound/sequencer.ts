import { chokes } from "./drums.ts";
import { type Cue, createGain, type Playback, quickFade } from "./playback.ts";
import { type Control, type Knob, type Note, restingKnobs, type Score } from "./score.ts";
import { type Bank, type Outlet, Voice } from "./voices.ts";

const maxVoices = 40;
/** A voice is not taken from a note younger than this, which also bounds the notes in a second. */
const protectedAge = 0.08;
/** How long the last notes can ring after the score's end. */
const longestTail = 3;
const vibratoHertz = 5.5;

/** Plays a score. A loop is one unbroken timeline, so notes ring across its seam. */
export class Sequencer implements Playback {
  readonly end: number;
  private readonly strips: Strip[] = [];
  private voices: Voice[] = [];
  private pass = 0;
  private next = 0;

  constructor(
    private readonly score: Score,
    private readonly cue: Cue,
    private readonly bank: Bank,
  ) {
    this.end = cue.loop ? Infinity : cue.origin + score.duration + longestTail;
  }

  schedule(due: number, until: number): void {
    const from = this.onFrame(due);
    const { events, duration } = this.score;
    const { origin, loop } = this.cue;
    const duePass = loop ? Math.floor((from - origin) / duration) : 0;
    if (duePass > this.pass) {
      this.pass = duePass;
      this.next = 0;
    }
    this.voices = this.voices.filter((voice) => voice.end > this.bank.context.currentTime);

    const missed = new Map<string, Control>();
    const catchUp = () => {
      for (const control of missed.values()) this.strip(control.channel).turn(control, from);
      missed.clear();
    };
    while (this.next < events.length) {
      const event = events[this.next];
      const time = this.onFrame(origin + this.pass * duration + event.time);
      if (time >= until) break;
      if (time > from) catchUp();
      if (event.kind === "note") this.play(event, Math.max(time, from), Math.max(0, from - time));
      else if (time > from) this.strip(event.channel).turn(event, time);
      else missed.set(event.kind + event.channel, event);
      if (++this.next === events.length && loop) {
        this.pass++;
        this.next = 0;
      }
    }
    catchUp();
  }

  dispose(): void {
    for (const voice of this.voices) voice.cut(this.bank.context.currentTime);
    for (const strip of this.strips) strip?.dispose();
  }

  /** A drum that starts between two frames is interpolated, and loses its treble. */
  private onFrame(time: number): number {
    const rate = this.bank.context.sampleRate;
    return Math.round(time * rate) / rate;
  }

  private play(note: Note, start: number, age: number): void {
    if (age > note.length + 0.02) return;
    const sounding = this.voices.filter((voice) => voice.end > start && !voice.wasCut);
    if (sounding.length >= maxVoices) {
      const victim = leastMissed(sounding, start);
      if (!victim) return;
      victim.cut(start);
    }
    if (note.program === "drums") {
      for (const voice of sounding) {
        const choked = voice.note.program === "drums" && chokes(note.key, voice.note.key);
        if (choked && voice.start < start - 0.02) voice.cut(start);
      }
    }
    const voice = new Voice(note, start, age, this.strip(note.channel), this.bank);
    if (voice.end > start) this.voices.push(voice);
  }

  private strip(channel: number): Strip {
    this.strips[channel] ??= new Strip(this.cue.output, (knob) =>
      this.score.events.some((event) => event.kind === knob && event.channel === channel),
    );
    return this.strips[channel];
  }
}

/** The oldest voice whose key is up, or else the oldest of all. */
function leastMissed(voices: Voice[], now: number): Voice | undefined {
  const old = voices.filter((voice) => voice.start <= now - protectedAge);
  return old.find((voice) => voice.start + voice.note.length <= now) ?? old[0];
}

/** A MIDI channel's knobs. */
class Strip implements Outlet {
  readonly input: GainNode;
  readonly bend?: AudioNode;
  private readonly knobs: Partial<Record<Knob, AudioParam>>;
  private readonly turned = new Set<Knob>();
  private readonly sources: AudioScheduledSourceNode[] = [];

  constructor(output: AudioNode, uses: (knob: Knob) => boolean) {
    const { context } = output;
    const panner = context.createStereoPanner();
    this.input = createGain(context, restingKnobs.gain);
    this.input.connect(panner).connect(output);
    this.knobs = { gain: this.input.gain, pan: panner.pan };

    // An oscillator whose pitch can move costs several times more.
    if (!uses("bend") && !uses("vibrato")) return;
    const wheel = new ConstantSourceNode(context, { offset: 0 });
    const wobble = new OscillatorNode(context, { frequency: vibratoHertz });
    const depth = createGain(context, 0);
    wobble.connect(depth).connect(wheel.offset);
    this.bend = wheel;
    this.knobs.bend = wheel.offset;
    this.knobs.vibrato = depth.gain;
    this.sources = [wheel, wobble];
    for (const source of this.sources) source.start();
  }

  turn({ kind, value }: Control, time: number): void {
    // A jump in level clicks, though not before the first note. A jump in pitch never does.
    if (kind === "bend" || !this.turned.has(kind)) this.knobs[kind]?.setValueAtTime(value, time);
    else this.knobs[kind]?.setTargetAtTime(value, time, quickFade);
    this.turned.add(kind);
  }

  dispose(): void {
    for (const source of this.sources) source.stop();
  }
}
