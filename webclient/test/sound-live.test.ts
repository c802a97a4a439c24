import assert from "node:assert/strict";
import { test } from "node:test";
import { SamplePlayer } from "../src/sound/live.ts";
import { noiseSource } from "../src/sound/playback.ts";

const RATE = 8000;
const PACKET_MS = 40;

/** A triangle wave of 250 Hz: sixteen equal steps up, and sixteen down. Each code keeps the least step's size. */
const triangle = new Uint8Array(4 + (RATE * PACKET_MS) / 2000).map((_, i) => {
  if (i < 4) return 0;
  return (i - 4) % 16 < 8 ? 0x33 : 0xbb;
});

/** As much of Web Audio as the player uses. It notes what is scheduled. */
class Context {
  currentTime = 0;
  readonly sampleRate = 11_025;
  runs = 0;
  readonly scheduled: { start: number; lead: number; samples: Float32Array }[] = [];

  createGain() {
    this.runs++;
    return { context: this, gain: { setTargetAtTime() {} }, connect() {}, disconnect() {} };
  }

  createBuffer(_channels: number, frames: number) {
    const samples = new Float32Array(frames);
    return { getChannelData: () => samples };
  }

  createBufferSource() {
    const node = {
      buffer: this.createBuffer(1, 0),
      connect() {},
      start: (start: number) =>
        this.scheduled.push({ start, lead: start - this.currentTime, samples: node.buffer.getChannelData() }),
    };
    return node;
  }
}

/** Plays so many seconds of packets. Arrival gives the context's time for each packet's own. */
function play(seconds: number, arrival: (sent: number) => number): Context {
  const context = new Context();
  const player = new SamplePlayer({ context } as unknown as AudioNode);
  for (let time_ms = 0; time_ms < 1000 * seconds; time_ms += PACKET_MS) {
    context.currentTime = Math.max(context.currentTime, arrival(time_ms / 1000));
    player.add({ adpcm: triangle, rate: RATE, time_ms });
  }
  return context;
}

test("packets join with no gap and no click, at their pitch", () => {
  const { scheduled, sampleRate } = play(5, (sent) => sent);
  let frame = scheduled[0].start * sampleRate;
  for (const { start, samples } of scheduled) {
    assert.ok(Math.abs(start * sampleRate - frame) < 1e-6);
    frame += samples.length;
  }
  const wave = scheduled.flatMap(({ samples }) => [...samples]).map((sample) => sample * 32768);
  const steepest = wave.reduce(
    (most, sample, i) => Math.max(most, Math.abs(sample - (wave[i - 1] ?? sample))),
    0,
  );
  assert.ok(steepest < 4, `a step of ${steepest}`);
  const rises = wave.filter((sample, i) => sample >= 32 && wave[i - 1] < 32).length;
  assert.ok(Math.abs((rises * sampleRate) / wave.length - 250) < 1.5, `${rises} periods`);
});

// Left alone, these clocks would be 600 ms off by the end.
for (const speed of [0.998, 1.002]) {
  test(`the delay stays put for five minutes on a sound card of speed ${speed}`, () => {
    const jitter = noiseSource(1);
    const { scheduled, runs } = play(300, (sent) => speed * sent + 0.01 * jitter());
    assert.equal(runs, 1);
    assert.ok(scheduled.every(({ lead }) => lead > 0.01 && lead < 0.1));
  });
}

for (const stall of [0.1, 0.25, 0.6, 3]) {
  test(`sound that a stall of ${stall} s has held up is not queued`, () => {
    const { scheduled } = play(stall + 7, (sent) => (sent > 2 ? Math.max(sent, 2 + stall) : sent));
    assert.ok(scheduled.every(({ lead }) => lead > 0 && lead <= 0.3));
    assert.ok(scheduled.slice(-10).every(({ lead }) => lead < 0.1));
  });
}

test("samples that make no sense are not played", () => {
  const context = new Context();
  const player = new SamplePlayer({ context } as unknown as AudioNode);
  for (const samples of [
    {},
    { adpcm: triangle },
    { adpcm: triangle, rate: 1e9 },
    { adpcm: Uint8Array.of(1), rate: RATE },
  ]) {
    player.add(samples);
  }
  assert.deepEqual(context.scheduled, []);
});
