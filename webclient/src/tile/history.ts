import { type Header, type Plane, RGB565, TILE_SIZE } from "./format.ts";

// A reference packs an age and a vector into one integer. 0 is the same place in the last frame.

/** The age that names the finished rows of the picture being decoded. */
export const AGE_CURRENT = -1;
export const MAX_VECTOR = 1023;

export function newReference(age: number, dx: number, dy: number): number {
  return (age << 22) | ((dx & 0x7ff) << 11) | (dy & 0x7ff);
}

export const ageOf = (reference: number) => reference >> 22;
export const dxOf = (reference: number) => (reference << 10) >> 21;
export const dyOf = (reference: number) => (reference << 21) >> 21;

/** The black border around a plane. One row's right margin is the next one's left. */
const MARGIN = 16;

/** The picture being decoded, and those that it may copy from. */
export class History {
  readonly stride: number;
  /** Newest first. */
  readonly past: Plane[];
  current: Plane;
  private readonly width: number;
  private readonly height: number;

  constructor(private readonly header: Header) {
    this.width = header.cols * TILE_SIZE;
    this.height = header.rows * TILE_SIZE;
    this.stride = this.width + MARGIN;
    this.past = [this.newPlane()];
    this.current = this.newPlane();
  }

  /** The index of a pixel in a plane. */
  offset(x: number, y: number): number {
    return (y + TILE_SIZE + 3) * this.stride + x;
  }

  plane(reference: number): Plane {
    return reference < 0 ? this.current : this.past[ageOf(reference)];
  }

  /** Where in its plane a reference predicts the tile whose corner is x, y. */
  source(reference: number, x: number, y: number): number {
    if (reference === 0) return this.offset(x, y);
    const lowest = reference < 0 ? y - TILE_SIZE : this.height;
    return this.offset(
      Math.min(Math.max(x + dxOf(reference), -TILE_SIZE), this.width),
      Math.min(Math.max(y + dyOf(reference), -TILE_SIZE), lowest),
    );
  }

  /** 1 if the source of a tile is not wholly inside the picture. */
  crossesEdge(reference: number, x: number, y: number): number {
    const left = x + dxOf(reference);
    const top = y + dyOf(reference);
    return left < 0 || top < 0 || left > this.width - TILE_SIZE || top > this.height - TILE_SIZE ? 1 : 0;
  }

  /** Copies tiles that lie side by side from one reference. */
  copyTiles(reference: number, x: number, y: number, count: number): void {
    const { current, stride } = this;
    const plane = this.plane(reference);
    const length = count * TILE_SIZE;
    let from = this.source(reference, x, y);
    if (count > 1 && this.source(reference, x + length - TILE_SIZE, y) !== from + length - TILE_SIZE) {
      // The source of a tile at one end is held at the picture's edge.
      const half = count >> 1;
      this.copyTiles(reference, x, y, half);
      this.copyTiles(reference, x + half * TILE_SIZE, y, count - half);
      return;
    }
    for (let line = 0, at = this.offset(x, y); line < TILE_SIZE; line++, at += stride, from += stride) {
      if (count > 1) current.set(plane.subarray(from, from + length), at);
      else for (let i = 0; i < TILE_SIZE; i++) current[at + i] = plane[from + i];
    }
  }

  /** Copies a row of tiles from the last picture. */
  keepRow(row: number): void {
    const at = this.offset(0, row * TILE_SIZE);
    this.current.set(this.past[0].subarray(at, at + TILE_SIZE * this.stride), at);
  }

  full(): boolean {
    return this.past.length === this.header.history;
  }

  /** Makes the current picture the last. If the history is full, it forgets the given age. */
  advance(forget: number): void {
    const spare = this.full() ? this.past.splice(forget, 1)[0] : this.newPlane();
    this.past.unshift(this.current);
    this.current = spare;
  }

  private newPlane(): Plane {
    const length = this.offset(0, this.height + TILE_SIZE + 2);
    return this.header.format === RGB565 ? new Uint16Array(length) : new Int32Array(length);
  }
}

/** Whether two runs of pixels are alike. */
export function same(p: Plane, atP: number, q: Plane, atQ: number, count: number): boolean {
  for (let i = 0; i < count; i++) if (p[atP + i] !== q[atQ + i]) return false;
  return true;
}
