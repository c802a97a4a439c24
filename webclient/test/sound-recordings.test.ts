import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { findMp3Frames, maxSamples } from "../src/sound/mp3.ts";
import { Resampler } from "../src/sound/resample.ts";
import { readWav } from "../src/sound/wav.ts";
import { ascii, littleEndian, mutations, sine, wavFile } from "./sound-files.ts";

const folder = new URL("sound-tones/", import.meta.url);
const tone = (name: string) => new Uint8Array(readFileSync(new URL(name, folder)));

/** How far the wave stands above the samples' error, in dB. The encoders' first and last moments are left out. */
function fidelity(samples: Float32Array, rate: number, wave: (time: number) => number): number {
  let signal = 0;
  let error = 0;
  for (let i = Math.round(0.02 * rate); i < 0.18 * rate; i++) {
    signal += wave(i / rate) ** 2;
    error += (samples[i] - wave(i / rate)) ** 2;
  }
  return 10 * Math.log10(signal / error);
}

const leastFidelity = {
  pcm8: 38,
  pcm16: 80,
  pcm24: 80,
  float: 100,
  alaw: 35,
  mulaw: 35,
  ima: 22,
  microsoft: 22,
};
for (const [coding, least] of Object.entries(leastFidelity)) {
  for (const name of readdirSync(folder).filter((name) => name.startsWith(coding))) {
    test(`${name} decodes to its tone`, () => {
      const recording = readWav(tone(name));
      assert.ok(recording);
      assert.equal(recording.channels.length, name.includes("stereo") ? 2 : 1);
      recording.channels.forEach((samples, side) => {
        const decibels = fidelity(samples, recording.rate, sine([440, 660][side]));
        assert.ok(decibels > least, `${decibels} dB`);
      });
    });

    test(`${name}, damaged, gives sound within full scale or none`, () => {
      let read = 0;
      for (const damaged of mutations(tone(name), 400)) {
        const channels = readWav(damaged)?.channels ?? [];
        if (channels.length > 0) read++;
        for (const samples of channels) {
          assert.ok(samples.length === channels[0].length && samples.length <= 2 * damaged.length);
          assert.ok(samples.length > 0 && samples.every((sample) => Math.abs(sample) <= 1));
        }
      }
      assert.ok(read > 100, `only ${read} were read`);
    });
  }
}

test("wrong lengths in a WAV file lose nothing", () => {
  for (const [position, length] of [
    [4, 0],
    [16, 99],
    [40, 0],
    [40, 0xffffffff],
  ]) {
    const file = wavFile(8000, 0.1, sine(440));
    file.set(littleEndian(length, 4), position);
    assert.equal(readWav(file)?.channels[0].length, 800);
  }
});

test("chunks around the data are not played", () => {
  const file = wavFile(8000, 0.1, sine(440));
  const odd = ascii("LIST\x05\0\0\0data!\0");
  const wrapped = Uint8Array.from([...file.subarray(0, 36), ...odd, ...file.subarray(36), ...odd]);
  assert.deepEqual(readWav(wrapped), readWav(file));
});

test("the padding of the last ADPCM block is dropped", () => {
  const file = tone("ima.wav");
  file.set(littleEndian(1600, 4), Buffer.from(file).indexOf("fact") + 8);
  assert.equal(readWav(file)?.channels[0].length, 1600);
});

test("resampling keeps a tone pure, up or down", () => {
  for (const rate of [8000, 22_255, 48_000, 96_000]) {
    const source = new Float32Array(rate / 5).map((_, i) => sine(2500)(i / rate));
    const output = new Float32Array(9600);
    const resampler = new Resampler(rate / 48_000);
    resampler.fill(output.subarray(0, 4001), 0, source, false);
    resampler.fill(output.subarray(4001), 4001, source, false);
    const decibels = fidelity(output, 48_000, sine(2500));
    assert.ok(decibels > 50, `${decibels} dB from ${rate} Hz`);
  }
});

test("resampling removes what the lower rate cannot hold", () => {
  const source = new Float32Array(9600).map((_, i) => sine(35_000)(i / 96_000));
  const output = new Float32Array(4000);
  new Resampler(2).fill(output, 100, source, false);
  assert.ok(Math.max(...output) < 0.001);
});

test("MP3 frames are found among junk, and a torn one is dropped", () => {
  const clean = findMp3Frames(tone("mpeg25.mp3"));
  assert.equal(clean?.rate, 8000);
  const frames = new Uint8Array(clean.frames);
  const sloppy = Uint8Array.from([1, 0xff, 0xfb, 0x10, ...frames, ...frames.subarray(0, 50)]);
  assert.deepEqual(findMp3Frames(sloppy), clean);
  assert.equal(findMp3Frames(tone("pcm8.wav")), undefined);
});

test("an MP3 file is cut where it would fill memory", () => {
  // The smallest frame there is: 576 samples in 24 bytes.
  const file = new Uint8Array(2 << 20).map((_, i) => [0xff, 0xf3, 0x14, 0xc0][i % 24] ?? 0);
  assert.equal(findMp3Frames(file)?.frames.byteLength, 24 * Math.floor(maxSamples / 576));
});

test("damaged MP3 files give whole frames or none", () => {
  for (const damaged of mutations(tone("mpeg1-stereo.mp3"), 1000)) {
    const found = findMp3Frames(damaged);
    if (found) assert.deepEqual(findMp3Frames(new Uint8Array(found.frames)), found);
  }
});
