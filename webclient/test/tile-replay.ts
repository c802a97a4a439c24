// Replays the recordings that proto/tile writes, in Node or in a browser.

import { BlockCache } from "../src/tile/cache.ts";
import { Decoder, type Picture } from "../src/tile/decoder.ts";

/** Bytes are in base64. */
export interface Recording {
  /** The cache file before the stream, and its list. */
  cache?: string;
  list?: string;
  frames: { width: number; height: number; crc: number; data: string }[];
}

export function fromBase64(text = ""): Uint8Array {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let i = 0; i < 8; i++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  return crc;
});

export function crcOf({ rgba }: Picture): number {
  let crc = -1;
  for (let i = 0; i < rgba.length; i++) crc = CRC_TABLE[(crc ^ rgba[i]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** The cache that the recording was made with. */
export function cacheFor(recording: Recording): BlockCache {
  const cache = new BlockCache();
  cache.addFile(fromBase64(recording.cache));
  return cache;
}

/** Throws unless every picture is as recorded. Returns the time spent decoding, by the clock given. */
export function replay(
  recording: Recording,
  cache = cacheFor(recording),
  now = () => performance.now(),
): number {
  if (cache.list().join() !== fromBase64(recording.list).join()) throw new Error("the cache list differs");
  const decoder = new Decoder(cache);
  let milliseconds = 0;
  recording.frames.forEach(({ width, height, crc, data }, i) => {
    const bytes = fromBase64(data);
    const before = now();
    const picture = decoder.decode(bytes);
    milliseconds += now() - before;
    if (picture?.width !== width || picture.height !== height || crcOf(picture) !== crc) {
      throw new Error(`frame ${i} differs`);
    }
  });
  return milliseconds;
}
