import { type Plane, RGB888, stir, TILE_SIZE } from "./format.ts";

export const BLOCK_SIZE = 2 * TILE_SIZE;
export const BLOCK_PIXELS = BLOCK_SIZE * BLOCK_SIZE;

/** A square of four tiles, as the cache keeps it. It never changes. */
export class Block {
  /** The halves of the digest, unsigned. */
  readonly high: number;
  readonly low: number;
  /** The digest as a key for a Map. */
  readonly name: string;

  /** The pixels are little-endian, row by row. */
  constructor(
    readonly format: number,
    readonly pixels: Uint8Array,
  ) {
    let high = format;
    let low = format;
    for (let i = 0; i < BLOCK_PIXELS; i++) {
      const color = this.colorAt(i);
      high = stir(high, color);
      low = Math.imul(low ^ color, 0x85ebca6b);
      low = (((low << 13) | (low >>> 19)) + high) | 0;
    }
    this.high = high >>> 0;
    this.low = low >>> 0;
    this.name = `${high} ${low}`;
  }

  static copy(format: number, plane: Plane, corner: number, stride: number): Block {
    const pixels = new Uint8Array(BLOCK_PIXELS * format);
    for (let i = 0; i < BLOCK_PIXELS; i++) {
      const color = plane[corner + (i >> 4) * stride + (i & 15)];
      for (let byte = 0; byte < format; byte++) pixels[i * format + byte] = color >> (8 * byte);
    }
    return new Block(format, pixels);
  }

  colorAt(i: number): number {
    const at = i * this.format;
    const color = this.pixels[at] | (this.pixels[at + 1] << 8);
    return this.format === RGB888 ? color | (this.pixels[at + 2] << 16) : color;
  }
}
