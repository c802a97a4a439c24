import { createGain, noiseSource, type Playable, type Playback, quickFade } from "./playback.ts";

/** Outlasts a stalled page, and the one timer a second of a background tab. */
const lookahead = 1.2;
/** Time for the first nodes to reach the audio thread. */
const lead = 0.03;
const fadeSeconds = 10 * quickFade;
const musicLevel = 0.25;
const recordingLevel = 0.7;
const roomLevel = 0.13;
const roomSeconds = 0.8;

interface Track {
  playback: Playback;
  fader: GainNode;
  end: number;
}

/** All that sounds in one context: clips, a room for the music, a limiter and the volume. */
export class Mixer {
  /** Where continuous sound goes in. */
  readonly input: AudioNode;
  private readonly volume: GainNode;
  private readonly tracks = new Set<Track>();
  private music?: AudioNode;

  constructor(
    private readonly context: BaseAudioContext,
    volume: number,
  ) {
    this.volume = createGain(context, volume);
    this.volume.connect(context.destination);
    this.input = createLimiter(this.volume);
  }

  setVolume(volume: number): void {
    this.volume.gain.setTargetAtTime(volume, this.context.currentTime, 3 * quickFade);
  }

  /** Starts a clip so many seconds in, and returns the function that stops it. */
  play(clip: Playable, loop: boolean, offset: number): () => void {
    const { context } = this;
    const { isMusic } = clip;
    const fader = createGain(context, isMusic ? musicLevel : recordingLevel);
    fader.connect(isMusic ? this.musicInput() : this.input);
    const start = context.currentTime + lead;
    const cue = { output: fader, origin: start - offset, loop };
    const playback = clip.start(cue);
    const track = { playback, fader, end: playback.end };
    this.tracks.add(track);
    // Games replace a sound many times a second, so little is made before the next tick.
    playback.schedule(start, start + lookahead / 2);
    return () => {
      fader.gain.setTargetAtTime(0, context.currentTime, quickFade);
      track.end = Math.min(track.end, context.currentTime + fadeSeconds);
    };
  }

  /** Must be called several times a second. */
  tick(): void {
    const now = this.context.currentTime;
    for (const track of this.tracks) {
      if (now < track.end) {
        track.playback.schedule(now + lead, Math.min(now + lookahead, track.end));
      } else {
        track.playback.dispose();
        track.fader.disconnect();
        this.tracks.delete(track);
      }
    }
  }

  private musicInput(): AudioNode {
    if (!this.music) {
      this.music = createGain(this.context, 1);
      this.music.connect(this.input);
      this.music.connect(createRoom(this.context)).connect(this.input);
    }
    return this.music;
  }
}

/** Reverberation from a burst of dull, dying noise. */
function createRoom(context: BaseAudioContext): AudioNode {
  const rate = context.sampleRate;
  const buffer = context.createBuffer(2, Math.round(roomSeconds * rate), rate);
  const noise = noiseSource(7);
  const fall = 0.001 ** (1 / buffer.length);
  for (const side of [0, 1]) {
    const samples = buffer.getChannelData(side);
    let smooth = 0;
    let amplitude = 1;
    let energy = 0;
    for (let i = Math.round(0.015 * rate); i < samples.length; i++) {
      smooth += 0.5 * (noise() - smooth);
      amplitude *= fall;
      samples[i] = smooth * amplitude;
      energy += samples[i] ** 2;
    }
    const scale = roomLevel / Math.sqrt(energy);
    for (let i = 0; i < samples.length; i++) samples[i] *= scale;
  }
  return new ConvolverNode(context, { buffer, disableNormalization: true });
}

/** Leaves quiet sound alone and keeps any sound under full scale. Returns its input. */
function createLimiter(output: AudioNode): AudioNode {
  const { context } = output;
  const threshold = -3;
  const ratio = 20;
  const compressor = new DynamicsCompressorNode(context, {
    threshold,
    ratio,
    knee: 0,
    attack: 0.002,
    release: 0.15,
  });
  // The Web Audio standard makes a compressor amplify by this much.
  const makeup = 10 ** ((-0.6 * threshold * (1 - 1 / ratio)) / 20);

  // What the compressor is too slow for is rounded off. The curve spans twice full scale.
  const knee = 0.8;
  const curve = new Float32Array(1025).map((_, i) => {
    const level = (i - 512) / 256;
    const excess = Math.abs(level) - knee;
    return excess > 0 ? Math.sign(level) * (knee + 0.18 * Math.tanh(excess / 0.18)) : level;
  });
  compressor
    .connect(createGain(context, 0.5 / makeup))
    .connect(new WaveShaperNode(context, { curve }))
    .connect(output);
  return compressor;
}
