import assert from "node:assert/strict";
import { test } from "node:test";
import { Block } from "../src/tile/block.ts";
import { BlockCache, openCache } from "../src/tile/cache.ts";
import { readCacheFile } from "../src/tile/cachefile.ts";
import { Decoder } from "../src/tile/decoder.ts";
import { StreamError } from "../src/tile/format.ts";
import { golden } from "./tile-golden.ts";
import { cacheFor, crcOf, fromBase64, replay } from "./tile-replay.ts";

const FULL = 2048;
const second = golden("second-visit");
const firstFrame = fromBase64(second.frames[0].data);

function plainBlock(n: number): Block {
  const pixels = new Uint8Array(512);
  pixels.set([n, n >> 8]);
  return new Block(2, pixels);
}

const blocksOf = (cache: BlockCache) => readCacheFile(cache.toFile(), Number.POSITIVE_INFINITY);
const listed = (cache: BlockCache) =>
  cache
    .list()
    .subarray(1, 3)
    .reduce((n, byte, i) => n + (byte << (8 * i)), 0);

function nextVisit(cache: BlockCache): BlockCache {
  const next = new BlockCache();
  next.addFile(cache.toFile());
  return next;
}

test("a first session leaves the same file as in Go", () => {
  const cache = new BlockCache();
  replay(golden("title"), cache);
  assert.deepEqual(cache.toFile(), fromBase64(second.cache));
  replay(second, nextVisit(cache));
});

test("the last picture is listed, but not stored", () => {
  const cache = new BlockCache();
  replay(golden("sizes"), cache);
  assert.ok(listed(cache) > listed(nextVisit(cache)));
});

test("listed blocks outlive their eviction", () => {
  const cache = cacheFor(second);
  cache.list();
  for (let n = 0; n < FULL; n++) cache.keep(plainBlock(n));
  assert.equal(listed(cache), FULL);
  const picture = new Decoder(cache).decode(firstFrame);
  assert.equal(picture && crcOf(picture), second.frames[0].crc);
});

test("a full cache drops the oldest session's last blocks, and never this session's", () => {
  const held = (cache: BlockCache, ...wanted: number[]) => {
    const names = blocksOf(cache).map(({ name }) => name);
    return wanted.filter((n) => names.includes(plainBlock(n).name));
  };
  let cache = new BlockCache();
  for (let n = 0; n <= FULL; n++) cache.keep(plainBlock(n));
  assert.deepEqual(held(cache, 0, 2047, 2048), [0, 2047]);
  cache = nextVisit(cache);
  cache.keep(plainBlock(2047));
  cache.keep(plainBlock(5000));
  cache = nextVisit(cache);
  cache.keep(plainBlock(5001));
  assert.deepEqual(held(cache, 0, 2044, 2045, 2046, 2047, 5000, 5001), [0, 2044, 2047, 5000, 5001]);
});

test("a wrong block is detected, and left out of the next list", () => {
  const cache = new BlockCache();
  const blocks = blocksOf(cacheFor(second));
  for (const block of blocks) cache.keep(block);
  // This stands for two blocks whose digests collide.
  blocks[10].pixels[200] ^= 1;
  cache.list();
  assert.throws(() => new Decoder(cache).decode(firstFrame), StreamError);
  blocks[10].pixels[200] ^= 1;
  assert.ok(!blocksOf(cache).some(({ name }) => name === blocks[10].name));
});

test("a stream made for another list is rejected", () => {
  for (const cache of [undefined, new BlockCache()]) {
    assert.throws(() => new Decoder(cache).decode(firstFrame), /unknown cache list/);
  }
});

test("a damaged file keeps its sound blocks", () => {
  const file = fromBase64(second.cache);
  const all = readCacheFile(file, FULL).length;
  const changed = (at: number) => file.map((byte, i) => (i === at ? byte ^ 4 : byte));
  const cases: [Uint8Array, number][] = [
    [changed(100), all - 1],
    [changed(8), all - 1],
    [file.slice(0, -1), all - 1],
    [changed(4), 0],
    [changed(5), 0],
    [file.slice(0, 3), 0],
  ];
  for (const [damaged, want] of cases) assert.equal(readCacheFile(damaged, FULL).length, want);
});

test("without IndexedDB, the cache opens empty and still works", async () => {
  const cache = await openCache("demo");
  replay(golden("title"), cache);
  assert.ok(listed(cache) > 0);
});
