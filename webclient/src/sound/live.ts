// A game's continuous sound: an Opus track, which the browser times, or ADPCM, which is timed here.

import type { Samples } from "../gen/play.ts";
import { imaAdpcm } from "./adpcm.ts";
import { clamp, Reader } from "./bytes.ts";
import { createGain, quickFade } from "./playback.ts";
import { Resampler } from "./resample.ts";

/** How long before its time the latest packet of each review should come. Times are in seconds. */
const margin = 0.04;
const reviewEvery = 2;
/** A run begins with room for packets that come later than its first. */
const firstLead = 0.07;
/** A packet with less lead than this would miss the audio thread, and one with more has waited in a queue. */
const leastLead = 0.005;
const mostLead = 0.3;
/** Up to this much needless delay is worked off by playing faster. More is cut out. */
const mostExcess = 0.06;
const maxBend = 0.005;
const catchUp = 8;

/** Sound with no gap in it. */
interface Run {
  fader: GainNode;
  /** Where the next packet goes, in the context's frames. */
  frame: number;
  /** The time that the next packet should bear. */
  nextMs: number;
  rate: number;
  /** Samples that the resampler still needs, and its place among them. */
  kept: Float32Array;
  position: number;
  bend: number;
  reviewAt: number;
  leastLead: number;
}

/** Plays packets back to back, at a delay that stays put however the two ends' clocks differ. */
export class SamplePlayer {
  private run?: Run;
  private resampler?: Resampler;

  constructor(private readonly output: AudioNode) {}

  add({ adpcm, rate = 0, time_ms = 0 }: Samples): void {
    if (!adpcm || rate < 4000 || rate > 48_000) return;
    const { context } = this.output;
    const run = this.runFor(rate, time_ms);
    const samples = [...run.kept];
    imaAdpcm(new Reader(adpcm), 1, (_, sample) => samples.push(sample / 32768));
    // The header's sample belongs to the packet before.
    samples.splice(run.kept.length, 1);
    run.nextMs = time_ms + (1000 * (samples.length - run.kept.length)) / rate;

    const plainStep = rate / context.sampleRate;
    if (this.resampler?.step !== plainStep) this.resampler = new Resampler(plainStep);
    const { reach } = this.resampler;
    const step = plainStep * (1 + run.bend);
    const source = Float32Array.from(samples);
    const frames = Math.floor((source.length - reach - run.position) / step);
    if (frames > 0) {
      const buffer = context.createBuffer(1, frames, context.sampleRate);
      this.resampler.fill(buffer.getChannelData(0), run.position / step, source, false, step);
      const node = context.createBufferSource();
      node.buffer = buffer;
      node.connect(run.fader);
      node.start(run.frame / context.sampleRate);
      run.frame += frames;
      run.position += frames * step;
    }
    const spent = Math.max(0, Math.floor(run.position) - reach);
    run.kept = source.subarray(spent);
    run.position -= spent;
  }

  /** Drops what has not been heard yet. */
  stop(): void {
    const fader = this.run?.fader;
    this.run = undefined;
    fader?.gain.setTargetAtTime(0, fader.context.currentTime, quickFade);
    setTimeout(() => fader?.disconnect(), 100);
  }

  private runFor(rate: number, timeMs: number): Run {
    const { context } = this.output;
    const now = context.currentTime;
    const { run } = this;
    const lead = run ? run.frame / context.sampleRate - now : 0;
    const onTime = run && lead >= leastLead && lead <= mostLead;
    if (onTime && run.rate === rate && Math.abs(timeMs - run.nextMs) < 2 && review(run, lead, now))
      return run;

    this.stop();
    const fader = createGain(context, 1);
    fader.connect(this.output);
    this.run = {
      fader,
      frame: Math.round((now + firstLead) * context.sampleRate),
      nextMs: timeMs,
      rate,
      kept: new Float32Array(0),
      position: 0,
      bend: 0,
      reviewAt: now + reviewEvery,
      leastLead: firstLead,
    };
    return this.run;
  }
}

/** Steers the run's speed by how early its packets come. Returns false if it lags too far for that. */
function review(run: Run, lead: number, now: number): boolean {
  run.leastLead = Math.min(run.leastLead, lead);
  if (now < run.reviewAt) return true;
  const excess = run.leastLead - margin;
  run.bend = clamp(excess / catchUp, -maxBend, maxBend);
  run.reviewAt = now + reviewEvery;
  run.leastLead = lead;
  return excess <= mostExcess;
}

/** Plays a track from WebRTC, and returns the function that stops it. */
export function playTrack(track: MediaStream, output: AudioNode): () => void {
  // Chromium decodes a track only while an element plays it. The element itself
  // must stay silent, as an iPhone does not let a page set its volume.
  const element = new Audio();
  element.muted = true;
  element.srcObject = track;
  element.play().catch(() => {});
  const source = (output.context as AudioContext).createMediaStreamSource(track);
  source.connect(output);
  return () => {
    source.disconnect();
    element.srcObject = null;
  };
}
