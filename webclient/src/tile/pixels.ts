import type { RangeDecoder } from "./coder.ts";
import { type Header, TILE_SIZE } from "./format.ts";
import { B, GuessDecoder, NO_COLOR } from "./guesses.ts";
import { type History, same } from "./history.ts";
import { PIXELS, type TileRecords } from "./tiles.ts";

/** Decodes the tiles that are coded pixel by pixel. */
export class PixelDecoder {
  private readonly guesses: GuessDecoder;
  private readonly wholeLines = new Int32Array(256);
  private readonly followingA = new Int32Array(1024);
  private readonly followingB = new Int32Array(256);

  constructor(
    private readonly header: Header,
    private readonly history: History,
    private readonly coder: RangeDecoder,
  ) {
    this.guesses = new GuessDecoder(header, history.stride, coder);
  }

  /** Notes that the line above has no pixel tiles. */
  skipRow(): void {
    this.guesses.hits.fill(0);
  }

  /** Decodes a row, a line at a time across its tiles. It adds the bytes read to `costs`, one for each two columns. */
  decodeRow(tiles: TileRecords, row: number, costs: Int32Array): void {
    const first = tiles.index(0, row);
    const columns: number[] = [];
    for (let col = 0; col < this.header.cols; col++)
      if (tiles.kind[first + col] === PIXELS) columns.push(col);
    if (columns.length === 0) this.skipRow();
    for (let line = 0; line < TILE_SIZE && columns.length > 0; line++) {
      this.guesses.nextLine();
      for (const col of columns) {
        const before = this.coder.read;
        this.decodeLine(col * TILE_SIZE, row * TILE_SIZE, line, tiles.a[first + col], tiles.b[first + col]);
        costs[col >> 1] += this.coder.read - before;
      }
    }
  }

  private decodeLine(x: number, y: number, line: number, referenceA: number, referenceB: number): void {
    const { history, coder, guesses } = this;
    const { current, stride } = history;
    const planeA = history.plane(referenceA);
    const planeB = history.plane(referenceB);
    const second = referenceA !== referenceB ? 1 : 0;
    let at = history.offset(x, y + line);
    let atA = history.source(referenceA, x, y) + line * stride;
    let atB = history.source(referenceB, x, y) + line * stride;

    // 1 while some pixel to come is known to differ from A.
    let broken = 0;
    if (
      same(current, at - 2, planeA, atA - 2, 2) &&
      same(current, at - stride - 2, planeA, atA - stride - 2, TILE_SIZE + 4)
    ) {
      const context =
        line |
        (second << 3) |
        (+same(planeA, atA, planeB, atB, TILE_SIZE) << 4) |
        (+same(planeA, atA, planeA, atA - stride, TILE_SIZE) << 5) |
        (planeA[atA] === 0 || planeA[atA + TILE_SIZE - 1] === 0 ? 64 : 0) |
        (+same(current, at - stride - 2, planeB, atB - stride - 2, TILE_SIZE + 4) << 7);
      if (coder.counted(this.wholeLines, context)) {
        for (let i = 0; i < TILE_SIZE; i++) current[at + i] = planeA[atA + i];
        return;
      }
      broken = 1;
    }

    // Whether the pixel to the left equals A's, and which of the three above do.
    let left = current[at - 1];
    let fitLeft = left === planeA[atA - 1] ? 1 : 0;
    let fitAbove =
      (current[at - stride - 1] === planeA[atA - stride - 1] ? 2 : 0) |
      (current[at - stride] === planeA[atA - stride] ? 4 : 0);
    for (let i = 0; i < TILE_SIZE; i++, at++, atA++, atB++) {
      const a = planeA[atA];
      const b = planeB[atB];
      const above = at - stride;
      const aboveA = atA - stride;
      const aboveB = atB - stride;
      const up = current[above];
      fitAbove = (fitAbove >> 1) | (current[above + 1] === planeA[aboveA + 1] ? 4 : 0);
      const fitA = fitLeft | (fitAbove & 2) | ((fitAbove & 1) << 2) | ((fitAbove & 4) << 1);
      const fitB = second && 1 + (left === planeB[atB - 1] ? 1 : 0) + (up === planeB[aboveB] ? 1 : 0);

      let color = NO_COLOR;
      let right = 0;
      if (fitA === 15) {
        color = a;
        const far =
          (current[at - 2] === planeA[atA - 2] ? 1 : 0) | (current[above + 2] === planeA[aboveA + 2] ? 2 : 0);
        const urgency = broken && 1 + (i >= 3 ? 1 : 0) + (i >= 6 ? 1 : 0);
        right = coder.counted(
          this.followingA,
          fitB | (a === b ? 4 : 0) | likeness(a, left, up) | (far << 6) | (urgency << 8),
        );
      } else if (
        fitB === 3 &&
        current[above - 1] === planeB[aboveB - 1] &&
        current[above + 1] === planeB[aboveB + 1]
      ) {
        color = b;
        const far =
          (current[at - 2] === planeB[atB - 2] ? 1 : 0) | (current[above + 2] === planeB[aboveB + 2] ? 2 : 0);
        right = coder.counted(
          this.followingB,
          (fitA & 3) | (a === b ? 4 : 0) | likeness(b, left, up) | (far << 6),
        );
        if (right) guesses.hits[x + i + 1] = B;
      }
      if (!right) color = guesses.decode(current, at, x + i, planeA, atA, b, fitA | (fitB << 4), color);
      current[at] = color;
      left = color;
      fitLeft = color === a ? 1 : 0;
      broken &= fitLeft;
    }
  }
}

function likeness(color: number, left: number, up: number): number {
  return (color === left ? 8 : 0) | (color === up ? 16 : 0) | (color === 0 ? 32 : 0);
}
