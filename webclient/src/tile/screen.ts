import { type Header, type Plane, RGB565, TILE_SIZE } from "./format.ts";
import { ageOf, dxOf, dyOf, type History } from "./history.ts";
import { COPY, type TileRecords } from "./tiles.ts";

const OPAQUE = 0xff << 24;

/** Each RGB565 colour as RGBA. A channel's top bits are repeated below it, so that white stays white. */
const COLORS = new Int32Array(1 << 16);
for (let c = 0; c < COLORS.length; c++) {
  const redBlue = ((c >> 8) & 0xf8) | ((c << 19) & 0xf80000);
  COLORS[c] = OPAQUE | redBlue | ((redBlue >> 5) & 0x070007) | ((c << 5) & 0xfc00) | ((c >> 1) & 0x300);
}

/** The last picture of a stream, as RGBA. */
export class Screen {
  readonly rgba: Uint8ClampedArray<ArrayBuffer>;
  /** The same bytes. Every browser is little-endian. */
  private readonly shown: Int32Array;

  constructor(
    private readonly header: Header,
    private readonly history: History,
  ) {
    this.rgba = new Uint8ClampedArray(4 * header.width * header.height);
    this.shown = new Int32Array(this.rgba.buffer).fill(OPAQUE);
  }

  /** Shows the frame that has just joined the history. It scrolls the screen, and converts only the tiles that this leaves wrong. */
  update(tiles: TileRecords, global: number): void {
    const { width, height, cols, rows } = this.header;
    const scroll = ageOf(global) === 0 ? global : 0;
    const [dx, dy] = [dxOf(scroll), dyOf(scroll)];
    const shift = dy * width + dx;
    if (shift !== 0) this.shown.copyWithin(Math.max(-shift, 0), Math.max(shift, 0));
    // A tile is right if it was copied so, from within the picture.
    const within = (at: number, move: number, size: number) =>
      at + move >= 0 && Math.min(at + TILE_SIZE, size) + move <= size;
    let [from, to] = [0, cols];
    while (from < to && !within(from * TILE_SIZE, dx, width)) from++;
    while (from < to && !within((to - 1) * TILE_SIZE, dx, width)) to--;

    const { kind, a } = tiles;
    for (let row = 0; row < rows; row++) {
      const first = tiles.index(0, row);
      let wrongFrom = 0;
      if (within(row * TILE_SIZE, dy, height)) {
        for (let col = from; col < to; col++) {
          if (a[first + col] !== scroll || kind[first + col] > COPY) continue;
          if (wrongFrom < col) this.convert(row, wrongFrom, col);
          wrongFrom = col + 1;
        }
      }
      if (wrongFrom < cols) this.convert(row, wrongFrom, cols);
    }
  }

  private convert(row: number, fromCol: number, toCol: number): void {
    const { width, height, format } = this.header;
    const convert = format === RGB565 ? show565 : show888;
    const x = fromCol * TILE_SIZE;
    const count = Math.min(toCol * TILE_SIZE, width) - x;
    const bottom = Math.min((row + 1) * TILE_SIZE, height);
    for (let y = row * TILE_SIZE; y < bottom; y++) {
      convert(this.shown, y * width + x, this.history.past[0], this.history.offset(x, y), count);
    }
  }
}

function show565(shown: Int32Array, to: number, plane: Plane, from: number, count: number): void {
  const colors = COLORS;
  for (const end = to + count; to < end; ) shown[to++] = colors[plane[from++]];
}

function show888(shown: Int32Array, to: number, plane: Plane, from: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const c = plane[from + i];
    shown[to + i] = OPAQUE | ((c & 0xff) << 16) | (c & 0xff00) | (c >> 16);
  }
}
