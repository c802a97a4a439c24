import { BLOCK_SIZE, Block } from "./block.ts";
import type { BlockCache } from "./cache.ts";
import { RangeDecoder } from "./coder.ts";
import {
  bitLength,
  damaged,
  type Header,
  type Plane,
  START_MARK,
  StreamError,
  stir,
  TILE_SIZE,
} from "./format.ts";
import { History } from "./history.ts";
import { Mixer } from "./mixer.ts";
import { decodeForget } from "./numbers.ts";
import { PixelDecoder } from "./pixels.ts";
import { Screen } from "./screen.ts";
import { CACHED, COPY, TileDecoder } from "./tiles.ts";

// A block is worth its place in the cache list if it cost this much, in a frame that cost this
// much. Smaller frames are the moment-to-moment play, which seldom comes again.
const MIN_BLOCK_COST = 12;
const MIN_FRAME_COST = 1000;

/** Decodes the frames of one stream. After it throws, it is of no more use. */
export class Stream {
  readonly screen: Screen;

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
    this.history = new History(header);
    this.screen = new Screen(header, this.history);
    this.tiles = new TileDecoder(header, this.history, this.mixer, listed.length > 0);
    this.pixels = new PixelDecoder(header, this.history, this.coder);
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
    this.screen.update(this.tiles.tiles, this.tiles.global);
    if (this.cache) this.keepBlocks(this.cache, data.length);
  }

  private decodeFrame(): void {
    const { coder, history, tiles, pixels } = this;
    tiles.beginFrame();
    pixels.skipRow();
    for (let row = 0; row < this.header.rows; row++) {
      history.keepRow(row);
      if (tiles.decodeStill(row)) {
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
    const { cols } = this.header;
    const { kind, a } = tiles;
    for (let col = 0; col < cols; col++) {
      const block = firstBlock + (col >> 1);
      this.tiles.decodeTile(col, row, named[block] ? 1 : 0);
      if (kind[first + col] === CACHED) {
        named[block] ??= this.decodeBlock();
        this.copyFromBlock(named[block], col * TILE_SIZE, y);
      }
    }
    for (let col = 0, end = 1; col < cols; col = end++) {
      const reference = a[first + col];
      // The row began as a copy of the last picture's.
      if (reference === 0 || kind[first + col] > COPY) continue;
      while (end < cols && a[first + end] === reference && kind[first + end] <= COPY) end++;
      history.copyTiles(reference, col * TILE_SIZE, y, end - col);
    }
    this.pixels.decodeRow(tiles, row, this.costs.subarray(firstBlock));
    for (let col = 0; col < cols; col++) {
      if (a[first + col] === 0 && kind[first + col] <= COPY) continue;
      const sum = sumTile(this.checksum, history.current, history.offset(col * TILE_SIZE, y), history.stride);
      this.checksum = stir(sum, (row << 8) | col);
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

  /** Gives the cache the blocks that a frame took from it, and those that were costly. */
  private keepBlocks(cache: BlockCache, frameCost: number): void {
    cache.screen = this.lastBlocks;
    if (frameCost < MIN_FRAME_COST && !this.tiles.usedCache) return;
    this.named.forEach((block, i) => {
      if (block) cache.keep(block);
      else if (this.costs[i] >= MIN_BLOCK_COST) cache.keep(this.lastBlock(i));
    });
  }

  private readonly lastBlocks = () => this.named.map((_, i) => this.lastBlock(i));

  private lastBlock(i: number): Block {
    const { history, blocksAcross } = this;
    const corner = history.offset((i % blocksAcross) * BLOCK_SIZE, Math.floor(i / blocksAcross) * BLOCK_SIZE);
    return Block.copy(this.header.format, history.past[0], corner, history.stride);
  }
}

function sumTile(sum: number, p: Plane, corner: number, stride: number): number {
  for (let line = 0, at = corner; line < TILE_SIZE; line++, at += stride) {
    const left = p[at] + p[at + 1] * 3 + p[at + 2] * 11 + p[at + 3] * 37;
    sum = stir(sum, left + p[at + 4] * 127 + p[at + 5] * 433 + p[at + 6] * 1481 + p[at + 7] * 5059);
  }
  return sum;
}
