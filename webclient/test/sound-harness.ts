// What the Go tests call in the browser.

import { decode } from "../src/sound/lazy.ts";
import { Mixer } from "../src/sound/mixer.ts";
import { Speaker } from "../src/sound/speaker.ts";

export * from "./sound-files.ts";

interface Options {
  seconds?: number;
  loop?: boolean;
  offset?: number;
  volume?: number;
  stopAt?: number;
  /** The page is frozen between these times. */
  stall?: [number, number];
}

const rate = 48_000;
/** Silence first, for the limiter to settle. It is a whole number of Web Audio's blocks. */
const runUp = 0.4;

export const fromBase64 = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function toBase64(samples: Float32Array): string {
  const bytes = new Uint8Array(samples.slice().buffer);
  let text = "";
  for (let i = 0; i < bytes.length; i += 8192) text += String.fromCharCode(...bytes.subarray(i, i + 8192));
  return btoa(text);
}

/** Plays a file offline, with ticks as in the page. Returns each side's samples, from the call of play on. */
export async function render(file: Uint8Array, options: Options = {}): Promise<string[]> {
  const { seconds = 1, loop = false, offset = 0, volume = 1, stopAt = Infinity, stall = [0, 0] } = options;
  const context = new OfflineAudioContext(2, Math.round((runUp + seconds) * rate), rate);
  const mixer = new Mixer(context, volume);
  const clip = await decode(file);
  let stop: (() => void) | undefined;
  for (let tick = 0; clip && tick / 5 < seconds - 0.01; tick++) {
    const time = tick / 5;
    void context.suspend(runUp + time).then(() => {
      stop ??= mixer.play(clip, loop, offset);
      if (time === stopAt) stop();
      if (time <= stall[0] || time >= stall[1]) mixer.tick();
      return context.resume();
    });
  }
  const buffer = await context.startRendering();
  return [0, 1].map((side) => toBase64(buffer.getChannelData(side).subarray(runUp * rate)));
}

/** The most oscillators that play at once, and how many there are in all, while a file is rendered. */
export async function countOscillators(file: Uint8Array): Promise<{ most: number; all: number }> {
  const spans = new Map<OscillatorNode, number[]>();
  const { start, stop } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (time = 0) {
    spans.set(this, [time]);
    start.call(this, time);
  };
  OscillatorNode.prototype.stop = function (time = 0) {
    spans.get(this)?.splice(1, 1, time);
    stop.call(this, time);
  };
  await render(file);
  Object.assign(OscillatorNode.prototype, { start, stop });
  const all = [...spans.values()];
  const most = Math.max(...all.map(([time]) => all.filter(([from, to]) => from <= time && time < to).length));
  return { most, all: all.length };
}

/** A Speaker that a click on the page unlocks, and an ear on all that it sends to the sound card. */
export class Listener {
  audible = false;
  readonly speaker = new Speaker((audible) => {
    this.audible = audible;
  });
  readonly contexts: AudioContext[] = [];
  private ear?: AnalyserNode;

  constructor() {
    document.body.innerHTML = "<button>Play</button>";
    document.body.addEventListener("click", () => this.speaker.unlock(), { once: true });
    const listener = this;
    const connect = GainNode.prototype.connect as (this: GainNode, to: AudioNode) => AudioNode;
    Object.assign(GainNode.prototype, {
      connect(this: GainNode, to: AudioNode) {
        if (to instanceof AudioDestinationNode) {
          listener.contexts.push(to.context as AudioContext);
          listener.ear = new AnalyserNode(to.context, { fftSize: 4096, smoothingTimeConstant: 0 });
          connect.call(this, listener.ear);
        }
        return connect.call(this, to);
      },
    });
  }

  send(name: number, file: Uint8Array): void {
    this.speaker.addClip({ digest: Uint8Array.of(name), size: file.length, data: file });
  }

  play(channel: number, name: number, offset_ms = 0): void {
    this.speaker.play({ channel, digest: Uint8Array.of(name), loop: true, offset_ms });
  }

  hears(hertz: number): boolean {
    const { ear } = this;
    if (ear?.context.state !== "running") return false;
    const decibels = new Float32Array(ear.frequencyBinCount);
    ear.getFloatFrequencyData(decibels);
    return decibels[Math.round((hertz * ear.fftSize) / ear.context.sampleRate)] > -60;
  }
}
