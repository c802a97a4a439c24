import { type Cue, createGain, type Playback } from "./playback.ts";
import { Resampler } from "./resample.ts";
import type { Recording } from "./wav.ts";

const pieceSeconds = 0.2;
/** Takes the click out of a recording that begins or ends away from zero. */
const edgeSeconds = 0.002;

/** A game uses one or two rates, and a filter is slow to make. */
const resamplers = new Map<number, Resampler>();

function resamplerFor(step: number): Resampler {
  if (resamplers.size > 8) resamplers.clear();
  const resampler = resamplers.get(step) ?? new Resampler(step);
  resamplers.set(step, resampler);
  return resampler;
}

/** Plays a recording as short buffers at the context's rate, so a long one costs no more at once. */
export class Sampler implements Playback {
  readonly end: number;
  private readonly edges: GainNode;
  private readonly resampler: Resampler;
  private readonly sources = new Set<AudioBufferSourceNode>();
  /** On the context's clock. Pieces join exactly only when they start on whole frames. */
  private readonly originFrame: number;
  private readonly frames: number;
  private nextFrame = 0;

  constructor(
    private readonly recording: Recording,
    private readonly cue: Cue,
  ) {
    const { context } = cue.output;
    this.resampler = resamplerFor(recording.rate / context.sampleRate);
    this.originFrame = Math.round(cue.origin * context.sampleRate);
    this.frames = cue.loop ? Infinity : Math.ceil(recording.channels[0].length / this.resampler.step);
    this.end = (this.originFrame + this.frames) / context.sampleRate;
    this.edges = createGain(context, 0);
    this.edges.connect(cue.output);
  }

  schedule(from: number, until: number): void {
    const rate = this.edges.context.sampleRate;
    const dueFrame = Math.round(from * rate) - this.originFrame;
    if (this.nextFrame === 0 && from < this.end - 2 * edgeSeconds) this.fadeEdges(from);
    this.nextFrame = Math.max(this.nextFrame, dueFrame);
    while (this.nextFrame < Math.min(this.frames, until * rate - this.originFrame)) {
      this.addPiece(Math.min(Math.round(pieceSeconds * rate), this.frames - this.nextFrame));
    }
  }

  dispose(): void {
    for (const source of this.sources) source.stop();
  }

  private fadeEdges(start: number): void {
    const { gain } = this.edges;
    gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + edgeSeconds);
    if (!this.cue.loop) gain.setValueAtTime(1, this.end - edgeSeconds).linearRampToValueAtTime(0, this.end);
  }

  private addPiece(length: number): void {
    const { context } = this.edges;
    const { channels } = this.recording;
    const buffer = context.createBuffer(channels.length, length, context.sampleRate);
    channels.forEach((samples, i) => {
      this.resampler.fill(buffer.getChannelData(i), this.nextFrame, samples, this.cue.loop);
    });
    const source = context.createBufferSource();
    source.buffer = buffer;
    source.connect(this.edges);
    source.onended = () => {
      source.disconnect();
      this.sources.delete(source);
    };
    source.start((this.originFrame + this.nextFrame) / context.sampleRate);
    this.sources.add(source);
    this.nextFrame += length;
  }
}
