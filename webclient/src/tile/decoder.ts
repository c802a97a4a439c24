import type { BlockCache } from "./cache.ts";

export interface Picture {
  width: number;
  height: number;
  rgba: Uint8ClampedArray<ArrayBuffer>;
}

function crc32(data: Uint8Array): number {
  let crc = -1;
  for (const byte of data) {
    crc ^= byte;
    for (let i = 0; i < 8; i++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc >>> 0;
}

export class Decoder {
  private last: Picture | null = null;

  constructor(readonly cache?: BlockCache) {}

  /** Throws on a damaged stream, and then gives null until a frame starts a stream. */
  decode(data: Uint8Array): Picture | null {
    let picture = this.last;
    this.last = null;
    const view = new DataView(data.buffer, data.byteOffset, data.length);
    let at = 1;
    if (data[0] === 0xff) {
      const [width, height] = [view.getUint16(1, true), view.getUint16(3, true)];
      if (width * height > 640 * 480) throw new Error("the picture is too large");
      picture = { width, height, rgba: new Uint8ClampedArray(width * height * 4) };
      new Uint32Array(picture.rgba.buffer).fill(0xff000000);
      at = 5;
    }
    if (!picture) return null;
    const end = data.length - 4;
    if (crc32(data.subarray(0, end)) !== view.getUint32(end, true)) throw new Error("wrong checksum");
    const pixels = new Uint32Array(picture.rgba.buffer);
    for (let i = 0; at < end; ) {
      let run = 0;
      for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
        byte = data[at++];
        run |= (byte & 127) << shift;
      }
      if (run & 1)
        pixels.fill(0xff000000 | data[at++] | (data[at++] << 8) | (data[at++] << 16), i, i + (run >> 1));
      i += run >> 1;
    }
    this.last = picture;
    return picture;
  }
}
