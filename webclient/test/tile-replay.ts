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

/** Returns a function that decodes the recording and does nothing else, to be timed. */
export function prepare(recording: Recording): () => void {
  const cache = cacheFor(recording);
  cache.list();
  const frames = recording.frames.map(({ data }) => fromBase64(data));
  return () => {
    const decoder = new Decoder(cache);
    for (const data of frames) decoder.decode(data);
  };
}

/** Throws unless every picture is as recorded. */
export function replay(recording: Recording, cache = cacheFor(recording)): void {
  if (cache.list().join() !== fromBase64(recording.list).join()) throw new Error("the cache list differs");
  const decoder = new Decoder(cache);
  recording.frames.forEach(({ width, height, crc, data }, i) => {
    const picture = decoder.decode(fromBase64(data));
    if (picture?.width !== width || picture.height !== height || crcOf(picture) !== crc) {
      throw new Error(`frame ${i} differs`);
    }
  });
}
