import assert from "node:assert/strict";
import { test } from "node:test";
import { Clips } from "../src/sound/clips.ts";
import { note, sine, song, wavFile } from "./sound-files.ts";

const tune = song(note(0, 100, 60));
const digest = (number: number) => Uint8Array.of(number);
const part = (number: number, from: number, to?: number) => ({
  digest: digest(number),
  size: tune.length,
  data: tune.subarray(from, to),
});

test("clips are put together from parts that interleave", async () => {
  const clips = new Clips();
  clips.add(part(1, 0, 10));
  clips.add(part(2, 0, 20));
  clips.add(part(1, 10));
  assert.ok(await clips.open(digest(1)));
  assert.equal(await clips.open(digest(2)), undefined);
  clips.add(part(2, 20));
  assert.equal((await clips.open(digest(2)))?.bytes, (await clips.open(digest(1)))?.bytes);
});

test("after a lost connection a clip can come again from its start", async () => {
  const clips = new Clips();
  clips.add(part(1, 0, 10));
  clips.dropUnfinished();
  clips.add(part(1, 0));
  assert.ok(await clips.open(digest(1)));
});

test("clips past the limit, or longer than they say, are refused", async () => {
  const clips = new Clips();
  const large = new Uint8Array((2 << 20) + 1);
  large.set(tune);
  clips.add({ digest: digest(1), size: large.length, data: large });
  clips.add({ digest: digest(2), size: 5, data: tune });
  assert.equal(await clips.open(digest(1)), undefined);
  assert.equal(await clips.open(digest(2)), undefined);
});

test("a connection's 16 MB stay playable while decoded forms and older clips go", async () => {
  const data = new Uint8Array(2 << 20);
  data.set(wavFile(8000, 0, sine(440)));
  data[34] = 8;
  const clips = new Clips();
  const add = (number: number) => clips.add({ digest: digest(number), size: data.length, data });
  for (let number = 0; number < 8; number++) add(number);
  const first = await clips.open(digest(0));
  assert.ok(first === (await clips.open(digest(0))));
  for (let number = 1; number < 8; number++) assert.ok(await clips.open(digest(number)));
  const again = await clips.open(digest(0));
  assert.ok(again && again !== first);

  add(8);
  assert.equal(await clips.open(digest(0)), undefined);
  assert.ok(await clips.open(digest(1)));
});
