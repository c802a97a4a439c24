import { CERTAIN, type RangeDecoder } from "./coder.ts";

// A clue is the index of a weight. The table starts with pages, one for each kind of clue
// with few values. Its end is shared by the hashes of all the others.
const HASHED_BITS = 12;
const PAGE_SIZE = 1 << 12;
const FIRST_HASHED = 17 * PAGE_SIZE;

let pages = 0;

/** Reserves a page, and returns its first clue. */
export function newPage(): number {
  if (pages * PAGE_SIZE === FIRST_HASHED) throw new Error("the mixer has no page left");
  return pages++ * PAGE_SIZE;
}

export function hashed(kind: number, a: number, b: number): number {
  const mixed = Math.imul(Math.imul(a + (kind << 24), 0x9e3779b1) ^ b, 0x85ebca6b);
  return FIRST_HASHED + (mixed >>> (32 - HASHED_BITS));
}

const MAX_LOG_ODDS = 1024;
const CHANCES = new Uint16Array(2 * MAX_LOG_ODDS + 1);
for (let i = 0, against = 2 ** 30; i <= MAX_LOG_ODDS; i++, against -= against >> 7) {
  const chance = Math.floor(2 ** 46 / (2 ** 30 + against));
  CHANCES[MAX_LOG_ODDS + i] = chance;
  CHANCES[MAX_LOG_ODDS - i] = CERTAIN - chance;
}

/** Predicts a bit from up to five clues. Each picks a weight, and the weights add up to log odds. */
export class Mixer {
  /** The caller puts the clues here. */
  readonly clues = new Int32Array(5);
  /** Each holds log odds above 16 bits of doubt, which is its share of each correction. */
  private readonly weights = new Int32Array(FIRST_HASHED + (1 << HASHED_BITS))
    .fill(8000)
    .fill(5000, FIRST_HASHED);

  constructor(readonly coder: RangeDecoder) {}

  /** Decodes a bit from the first `count` clues. */
  bit(count: number): number {
    const { clues, weights } = this;
    let logOdds = 0;
    let allDoubt = 0;
    for (let i = 0; i < count; i++) {
      const weight = weights[clues[i]];
      logOdds += weight >> 16;
      allDoubt += weight & 0xffff;
    }
    const chance = CHANCES[MAX_LOG_ODDS + Math.min(Math.max(logOdds >> 4, -MAX_LOG_ODDS), MAX_LOG_ODDS)];
    const bit = this.coder.bit(chance);

    const spread = Math.imul(chance, CERTAIN - chance) >> 16;
    const gain = ((1 << 24) / ((1 << 12) + (Math.imul(allDoubt >> 4, spread) >> 14))) | 0;
    const step = Math.imul((bit << 16) - chance, gain) >> 15;
    const shrink = Math.imul(spread, gain) >> 12;
    for (let i = 0; i < count; i++) {
      const clue = clues[i];
      const weight = weights[clue];
      const doubt = weight & 0xffff;
      const move = (doubt * step + 0x8000) & ~0xffff;
      weights[clue] = (weight + move - ((((doubt * doubt) >> 14) * shrink) >> 16)) | 0;
    }
    return bit;
  }

  bitFrom2(first: number, second: number): number {
    this.clues[0] = first;
    this.clues[1] = second;
    return this.bit(2);
  }
}
