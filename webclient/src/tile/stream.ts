import { BLOCK_SIZE, Block } from "./block.ts";
import type { BlockCache } from "./cache.ts";
import { RangeDecoder } from "./coder.ts";
import {
  bitLength,
  damaged,
  type Header,
  type Plane,
  RGB565,
  START_MARK,
  StreamError,
  stir,
  TILE_SIZE,
} from "./format.ts";
import { History } from "./history.ts";
import { Mixer } from "./mixer.ts";
import { decodeForget } from "./numbers.ts";
import { PixelDecoder } from "./pixels.ts";
import { CACHED, COPY, TileDecoder } from "./tiles.ts";

// A block is worth its place in the cache list if it cost this much, in a frame that cost this
// much. Smaller frames are the moment-to-moment play, which seldom comes again.
const MIN_BLOCK_COST = 12;
const MIN_FRAME_COST = 1000;

const OPAQUE = 0xff << 24;

/** Decodes the frames of one stream. After it throws, it is of no more use. */
export class Stream {
  readonly rgba: Uint8ClampedArray<ArrayBuffer>;

  /** The same bytes as rgba. Every browser is little-endian. */
  private readonly shown: Int32Array;
  private readonly coder = new RangeDecoder();
  private readonly mixer = new Mixer(this.coder);
  private readonly history: History;
  private readonly tiles: TileDecoder;
  private readonly pixels: PixelDecoder;
  private readonly blocksAcross: number;
  /** For each block of this frame, the cached one that it was named as. */
  private readonly named: (Block | undefined)[];
  /** For each block of this frame, the bytes decoded for its pixels. */
  private readonly costs: Int32Array;
  private checksum: number;

  constructor(
    readonly header: Header,
    private readonly listed: Block[],
    private readonly cache?: BlockCache,
  ) {
    this.rgba = new Uint8ClampedArray(4 * header.width * header.height);
    this.shown = new Int32Array(this.rgba.buffer).fill(OPAQUE);
    this.history = new History(header);
    this.tiles = new TileDecoder(header, this.history, this.mixer, listed.length > 0);
    this.pixels = new PixelDecoder(header, this.history, this.mixer);
    this.blocksAcross = Math.ceil(header.cols / 2);
    this.costs = new Int32Array(this.blocksAcross * Math.ceil(header.rows / 2));
    this.named = Array.from(this.costs, () => undefined);
    this.checksum = header.hash;
  }

  decode(data: Uint8Array): void {
    if (data.length === 0 || data[0] === START_MARK) throw damaged("a frame has no picture");
    this.coder.start(data);
    this.named.fill(undefined);
    this.costs.fill(0);
    try {
      this.decodeFrame();
    } catch (error) {
      for (const block of this.named) if (block) this.cache?.distrust(block);
      throw error;
    }
    for (let row = 0; row < this.header.rows; row++) this.showRow(row);
    if (this.cache) this.keepBlocks(this.cache, data.length);
  }

  private decodeFrame(): void {
    const { coder, history, tiles, pixels } = this;
    tiles.beginFrame();
    pixels.skipRow();
    for (let row = 0; row < this.header.rows; row++) {
      if (tiles.decodeStill(row)) {
        history.keepRow(row);
        pixels.skipRow();
      } else {
        this.decodeRow(row);
        if (coder.overrun()) throw damaged("a frame is cut short");
      }
    }
    const forget = history.full() ? decodeForget(this.mixer, history.past.length) : 0;
    const width = tiles.usedCache ? 32 : 16;
    if (coder.bits(width) !== Math.imul(this.checksum, 0x9e3779b1) >>> (32 - width)) {
      throw new StreamError("checksum", "the picture does not match its checksum");
    }
    if (!coder.finished()) throw damaged("a frame does not end where it should");
    history.advance(forget);
  }

  private decodeRow(row: number): void {
    const { history, named } = this;
    const { tiles } = this.tiles;
    const first = tiles.index(0, row);
    const firstBlock = (row >> 1) * this.blocksAcross;
    const y = row * TILE_SIZE;
    for (let col = 0; col < this.header.cols; col++) {
      const block = firstBlock + (col >> 1);
      this.tiles.decodeTile(col, row, +(named[block] !== undefined));
      const kind = tiles.kind[first + col];
      if (kind <= COPY) {
        history.copyTile(tiles.a[first + col], col * TILE_SIZE, y);
      } else if (kind === CACHED) {
        named[block] ??= this.decodeBlock();
        this.copyFromBlock(named[block], col * TILE_SIZE, y);
      }
    }
    this.pixels.decodeRow(tiles, row, this.costs.subarray(firstBlock));
    for (let col = 0; col < this.header.cols; col++) {
      if (tiles.unchanged(first + col)) continue;
      const sum = stir(this.checksum, (row << 8) | col);
      this.checksum = sumTile(sum, history.current, history.offset(col * TILE_SIZE, y), history.stride);
    }
  }

  /** The first few places in the list take a bit less, so that every value names a block. */
  private decodeBlock(): Block {
    const width = bitLength(this.listed.length) - 1;
    const short = (2 << width) - this.listed.length;
    const place = this.coder.bits(width);
    return this.listed[place < short ? place : 2 * place + this.coder.bits(1) - short];
  }

  private copyFromBlock(block: Block, x: number, y: number): void {
    if (block.format !== this.header.format) throw damaged("a cached block is of another pixel format");
    for (let line = y; line < y + TILE_SIZE; line++) {
      const at = this.history.offset(x, line);
      const from = (line % BLOCK_SIZE) * BLOCK_SIZE + (x % BLOCK_SIZE);
      for (let i = 0; i < TILE_SIZE; i++) this.history.current[at + i] = block.colorAt(from + i);
    }
  }

  /** Converts each run of changed tiles to RGBA. */
  private showRow(row: number): void {
    const { width, height, cols, format } = this.header;
    const { tiles } = this.tiles;
    const convert = format === RGB565 ? show565 : show888;
    const bottom = Math.min((row + 1) * TILE_SIZE, height);
    for (let col = 0; col < cols; col++) {
      const x = col * TILE_SIZE;
      while (col < cols && !tiles.unchanged(tiles.index(col, row))) col++;
      const count = Math.min(col * TILE_SIZE, width) - x;
      for (let y = row * TILE_SIZE; y < bottom && count > 0; y++) {
        convert(this.shown, y * width + x, this.history.past[0], this.history.offset(x, y), count);
      }
    }
  }

  /** Gives the cache the blocks that a frame took from it, and those that were costly. */
  private keepBlocks(cache: BlockCache, frameCost: number): void {
    cache.screen = this.screen;
    if (frameCost < MIN_FRAME_COST && !this.tiles.usedCache) return;
    this.named.forEach((block, i) => {
      if (block) cache.keep(block);
      else if (this.costs[i] >= MIN_BLOCK_COST) cache.keep(this.lastBlock(i));
    });
  }

  private readonly screen = () => this.named.map((_, i) => this.lastBlock(i));

  private lastBlock(i: number): Block {
    const { history, blocksAcross } = this;
    const corner = history.offset((i % blocksAcross) * BLOCK_SIZE, Math.floor(i / blocksAcross) * BLOCK_SIZE);
    return Block.copy(this.header.format, history.past[0], corner, history.stride);
  }
}

function sumTile(sum: number, p: Plane, corner: number, stride: number): number {
  for (let line = 0, at = corner; line < TILE_SIZE; line++, at += stride) {
    const left =
      Math.imul(p[at], 0x9e3779b1) +
      Math.imul(p[at + 1], 0x85ebca6b) +
      Math.imul(p[at + 2], 0xc2b2ae35) +
      Math.imul(p[at + 3], 0x27d4eb2f);
    const right =
      Math.imul(p[at + 4], 0x165667b1) +
      Math.imul(p[at + 5], 0x2545f491) +
      Math.imul(p[at + 6], 0x7feb352d) +
      Math.imul(p[at + 7], 0x1b873593);
    sum = stir(sum, (left + right) | 0);
  }
  return sum;
}

/** Repeats each channel's top bits below it, so that white stays white. */
function show565(shown: Int32Array, to: number, plane: Plane, from: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const c = plane[from + i];
    const redBlue = ((c >> 8) & 0xf8) | ((c << 19) & 0xf80000);
    shown[to + i] = OPAQUE | redBlue | ((redBlue >> 5) & 0x070007) | ((c << 5) & 0xfc00) | ((c >> 1) & 0x300);
  }
}

function show888(shown: Int32Array, to: number, plane: Plane, from: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const c = plane[from + i];
    shown[to + i] = OPAQUE | ((c & 0xff) << 16) | (c & 0xff00) | (c >> 16);
  }
}
