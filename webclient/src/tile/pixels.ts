import type { RangeDecoder } from "./coder.ts";
import { type Header, TILE_SIZE } from "./format.ts";
import { B, GuessDecoder, NO_COLOR } from "./guesses.ts";
import { type History, same } from "./history.ts";
import type { Mixer } from "./mixer.ts";
import { PIXELS, type TileRecords } from "./tiles.ts";

/** Decodes the tiles that are coded pixel by pixel. */
export class PixelDecoder {
  private readonly coder: RangeDecoder;
  private readonly guesses: GuessDecoder;
  private readonly wholeLines = new Int32Array(256);
  private readonly followingA = new Int32Array(1024);
  private readonly followingB = new Int32Array(256);

  constructor(
    private readonly header: Header,
    private readonly history: History,
    mixer: Mixer,
  ) {
    this.coder = mixer.coder;
    this.guesses = new GuessDecoder(header, history.stride, mixer);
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
    const second = +(referenceA !== referenceB);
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
        (+(planeA[atA] === 0 || planeA[atA + TILE_SIZE - 1] === 0) << 6) |
        (+same(current, at - stride - 2, planeB, atB - stride - 2, TILE_SIZE + 4) << 7);
      if (coder.counted(this.wholeLines, context)) {
        for (let i = 0; i < TILE_SIZE; i++) current[at + i] = planeA[atA + i];
        return;
      }
      broken = 1;
    }

    for (let i = 0; i < TILE_SIZE; i++, at++, atA++, atB++) {
      const a = planeA[atA];
      const b = planeB[atB];
      const above = at - stride;
      const aboveA = atA - stride;
      const aboveB = atB - stride;
      const left = current[at - 1];
      const up = current[above];
      const upLeft = current[above - 1];
      const upRight = current[above + 1];
      const fitA =
        +(left === planeA[atA - 1]) |
        (+(up === planeA[aboveA]) << 1) |
        (+(upLeft === planeA[aboveA - 1]) << 2) |
        (+(upRight === planeA[aboveA + 1]) << 3);
      const fitB = second && 1 + +(left === planeB[atB - 1]) + +(up === planeB[aboveB]);

      let color = NO_COLOR;
      let right = 0;
      if (fitA === 15) {
        color = a;
        const far =
          +(current[at - 2] === planeA[atA - 2]) | (+(current[above + 2] === planeA[aboveA + 2]) << 1);
        const urgency = broken && 1 + +(i >= 3) + +(i >= 6);
        right = coder.counted(
          this.followingA,
          fitB | (+(a === b) << 2) | likeness(a, left, up) | (far << 6) | (urgency << 8),
        );
      } else if (fitB === 3 && upLeft === planeB[aboveB - 1] && upRight === planeB[aboveB + 1]) {
        color = b;
        const far =
          +(current[at - 2] === planeB[atB - 2]) | (+(current[above + 2] === planeB[aboveB + 2]) << 1);
        right = coder.counted(
          this.followingB,
          (fitA & 3) | (+(a === b) << 2) | likeness(b, left, up) | (far << 6),
        );
        if (right) guesses.hits[x + i + 1] = B;
      }
      if (!right) color = guesses.decode(current, at, x + i, planeA, atA, b, fitA | (fitB << 4), color);
      current[at] = color;
      broken &= +(color === a);
    }
  }
}

function likeness(color: number, left: number, up: number): number {
  return (+(color === left) << 3) | (+(color === up) << 4) | (+(color === 0) << 5);
}
