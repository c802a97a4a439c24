import assert from "node:assert/strict";
import { test } from "node:test";
import { Decoder } from "../src/tile/decoder.ts";
import { StreamError } from "../src/tile/format.ts";
import { GOLDEN_NAMES, golden } from "./tile-golden.ts";
import { cacheFor, crcOf, fromBase64, replay } from "./tile-replay.ts";

const framesOf = (name: string) => golden(name).frames.map(({ data }) => fromBase64(data));

test("the golden streams give their pictures", async (t) => {
  assert.ok(GOLDEN_NAMES.length > 10);
  for (const name of GOLDEN_NAMES) await t.test(name, () => replay(golden(name)));
});

test("a damaged frame is rejected at once", () => {
  let seed = 1;
  const random = (limit: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
  const flip = (data: Uint8Array, at: number) =>
    data.map((byte, i) => (i === at ? byte ^ (1 << random(8)) : byte));
  const damages: ((data: Uint8Array) => Uint8Array)[] = [
    (data) => flip(data, random(data.length)),
    (data) => flip(data, data.length - 1),
    (data) => data.slice(0, random(data.length)),
    (data) => Uint8Array.of(...data, random(2)),
    (data) => data.map((byte, i) => (i < data.length / 2 ? byte : byte ^ (1 + random(255)))),
  ];
  for (const name of ["scroller-24", "leaps", "second-visit-24"]) {
    const frames = framesOf(name);
    for (let round = 0; round < 60; round++) {
      const cache = cacheFor(golden(name));
      cache.list();
      const decoder = new Decoder(cache);
      const bad = random(frames.length);
      for (const data of frames.slice(0, bad)) decoder.decode(data);
      const damaged = damages[round % damages.length](frames[bad]);
      if (bad === 0 && damaged[0] !== 0xff) assert.equal(decoder.decode(damaged), null);
      else assert.throws(() => decoder.decode(damaged), StreamError, `${name}, round ${round}`);
    }
  }
});

test("a lost or repeated frame is rejected", () => {
  const frames = framesOf("title");
  for (const wrong of [frames[1], frames[3]]) {
    const decoder = new Decoder();
    decoder.decode(frames[0]);
    decoder.decode(frames[1]);
    assert.throws(() => decoder.decode(wrong), StreamError);
  }
});

test("frames give null until one starts a stream", () => {
  const frames = framesOf("title");
  const decoder = new Decoder();
  for (let round = 0; round < 2; round++) {
    for (const data of [frames[1], frames[2], new Uint8Array(0)]) assert.equal(decoder.decode(data), null);
    const picture = decoder.decode(frames[0]);
    assert.equal(picture && crcOf(picture), golden("title").frames[0].crc);
    assert.throws(() => decoder.decode(new Uint8Array(0)), /no picture/);
  }
});

test("a bad header names its fault", () => {
  const header = (width: number, height: number, format = 2, history = 1, list = 0) =>
    Uint8Array.of(0xff, 2, width, width >> 8, height, height >> 8, format, history, list, 0, 0, 0);
  const cases: [Uint8Array, RegExp, string?][] = [
    [Uint8Array.of(0xff, 1), /version 1/, "version"],
    [Uint8Array.of(0xff), /header is cut/],
    [header(8, 8), /no picture/],
    [header(0, 8), /0x8/],
    [header(640, 640), /640x640/],
    [header(8, 65535), /8x65535/],
    [header(8, 8, 4), /pixel format 4/],
    [header(8, 8, 2, 0), /history of 0/],
    [header(640, 480, 3, 28), /history of 28/],
    [header(8, 8, 2, 1, 77), /unknown cache list/],
  ];
  for (const [data, message, kind = "damaged"] of cases) {
    assert.throws(() => new Decoder().decode(data), { message, kind });
  }
});
