// One note as Web Audio nodes. The browser's audio thread does all the work on samples.

import { clamp } from "./bytes.ts";
import { bandPass, renderDrum } from "./drums.ts";
import { instrumentFor, type Layer, waves } from "./instruments.ts";
import { createGain, noiseSource, quickFade } from "./playback.ts";
import type { Note } from "./score.ts";

/** A fall has reached -52 dB after this many time constants. */
const inaudibleAfter = 6;
const shortestNote = 0.03;
const drumLevel = 2.2;
const noiseHertz = 1000;

/** Where a note goes, and what bends its pitch, in cents. */
export interface Outlet {
  input: AudioNode;
  bend?: AudioNode;
}

export class Voice {
  end = 0;
  wasCut = false;
  private readonly parts: { source: AudioScheduledSourceNode; envelope: AudioParam; end: number }[] = [];

  /** Age is how much of the note has been missed by its start. */
  constructor(
    readonly note: Note,
    readonly start: number,
    private readonly age: number,
    private readonly outlet: Outlet,
    private readonly bank: Bank,
  ) {
    if (note.program === "drums") {
      this.addDrum();
      return;
    }
    const { layers, release } = instrumentFor(note.program);
    layers.forEach((layer, i) => {
      this.addLayer(layer, layer.level * note.velocity ** (i === 0 ? 1.7 : 2.3), release);
    });
  }

  /** Fades the note out early. */
  cut(time: number): void {
    this.wasCut = true;
    this.end = Math.min(this.end, time + inaudibleAfter * quickFade);
    for (const { source, envelope, end } of this.parts) {
      if (end <= this.end) continue;
      envelope.cancelScheduledValues(time).setTargetAtTime(0, time, quickFade);
      source.stop(this.end);
    }
  }

  private addDrum(): void {
    const { start, age, note } = this;
    const buffer = this.bank.drum(note.key);
    if (!buffer || age >= buffer.duration) return;
    const source = this.bank.context.createBufferSource();
    source.buffer = buffer;
    source.start(start, age);
    const level = drumLevel * note.velocity ** 1.7;
    const envelope = this.attach(source, start + buffer.duration - age);
    if (age > 0) envelope.setTargetAtTime(level, start, quickFade);
    else envelope.value = level;
  }

  private addLayer(layer: Layer, level: number, release: number): void {
    const { start, age, note } = this;
    const hertz = 440 * 2 ** ((note.key - 69) / 12) * layer.ratio;
    // High notes die away sooner.
    const decay = layer.decay * clamp(2 ** ((60 - note.key) / 30), 0.4, 1.8);
    const length = Math.max(note.length, shortestNote);
    const ringing = layer.sustain > 0 ? Infinity : layer.attack + inaudibleAfter * decay;
    const left = Math.min(length + inaudibleAfter * release, ringing) - age;
    const source = left > 0 && this.bank.source(layer.wave, hertz);
    if (!source) return;
    source.start(start);
    const envelope = this.attach(source, start + left, source.detune);

    const attack = age > 0 ? Math.max(layer.attack - age, 3 * quickFade) : layer.attack;
    const fallen = Math.exp(-Math.max(0, age - layer.attack) / decay);
    envelope.setTargetAtTime(level * (layer.sustain + (1 - layer.sustain) * fallen), start, attack / 3);
    if (attack < length - age) envelope.setTargetAtTime(level * layer.sustain, start + attack, decay);
    // Letting go must not make a quick layer ring longer.
    envelope.setTargetAtTime(0, start + Math.max(0, length - age), Math.min(release, decay));
  }

  /** Wires a started source to the outlet until its end, and returns its envelope, at 0. */
  private attach(source: AudioScheduledSourceNode, end: number, detune?: AudioParam): AudioParam {
    const { input, bend } = this.outlet;
    const amplifier = createGain(input.context, 0);
    source.connect(amplifier).connect(input);
    if (detune) bend?.connect(detune);
    source.onended = () => {
      amplifier.disconnect();
      if (detune) bend?.disconnect(detune);
    };
    source.stop(end);
    this.parts.push({ source, envelope: amplifier.gain, end });
    this.end = Math.max(this.end, end);
    return amplifier.gain;
  }
}

/** A context's wavetables and drums, each made on first use. */
export class Bank {
  private readonly waves: Partial<Record<keyof typeof waves, PeriodicWave>> = {};
  private readonly drums: (AudioBuffer | undefined)[] = [];
  private noise?: AudioBuffer;

  constructor(readonly context: BaseAudioContext) {}

  drum(key: number): AudioBuffer | undefined {
    this.drums[key] ??= renderDrum(this.context, key);
    return this.drums[key];
  }

  /** Gives nothing for a pitch too high to play. */
  source(wave: Layer["wave"], hertz: number): OscillatorNode | AudioBufferSourceNode | undefined {
    const { context } = this;
    if (hertz > 0.45 * context.sampleRate) return undefined;
    if (wave === "noise") {
      this.noise ??= this.createNoise();
      return new AudioBufferSourceNode(context, {
        buffer: this.noise,
        loop: true,
        playbackRate: hertz / noiseHertz,
      });
    }
    this.waves[wave] ??= this.createWave(waves[wave]);
    return new OscillatorNode(context, { periodicWave: this.waves[wave], frequency: hertz });
  }

  /** Every wave has the power of a sine of amplitude 1, so that instruments are equally loud. */
  private createWave(harmonics: number[]): PeriodicWave {
    const scale = 1 / Math.hypot(...harmonics);
    // Spreading the phases lowers the peak, and leaves the timbre alone.
    const component = (trig: (angle: number) => number) =>
      Float32Array.from([0, ...harmonics.map((strength, i) => scale * strength * trig(0.35 * i * i))]);
    return this.context.createPeriodicWave(component(Math.sin), component(Math.cos), {
      disableNormalization: true,
    });
  }

  private createNoise(): AudioBuffer {
    const rate = this.context.sampleRate;
    const buffer = this.context.createBuffer(1, 2 * rate, rate);
    const noise = noiseSource(1);
    const filter = bandPass(noiseHertz / rate, 1.2);
    const samples = buffer.getChannelData(0);
    for (let i = 0; i < samples.length; i++) samples[i] = filter(noise());
    return buffer;
  }
}
