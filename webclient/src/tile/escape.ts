import { chanceOf, learn, settled } from "./coder.ts";
import { bitLength, type Header, type Plane, RGB565 } from "./format.ts";
import { hashed, type Mixer, newPage } from "./mixer.ts";

const SLOPE = newPage();
const MEAN = newPage();
const SHIFT = newPage();
const RECENCY = newPage();
const REFUSED = newPage();
const VALUE = newPage();
const HASH_LEFT = 9;
const HASH_UP = 10;

/** The recency of something new, or long forgotten. */
const UNSEEN = 7;

/** Sorts the values -256 to 255 into 32 bands that widen away from zero. */
const DISTANCES = new Uint8Array(512);
for (let value = 0; value < 256; value++) {
  const length = bitLength(value);
  const band = length > 2 ? 2 * length - 2 + ((value >> (length - 2)) & 1) : value;
  DISTANCES[256 + value] = 16 + band;
  DISTANCES[255 - value] = 15 - band;
}

function distance(difference: number): number {
  return DISTANCES[256 + Math.min(Math.max(difference >> 2, -256), 255)];
}

function roughness(value: number): number {
  return Math.min(bitLength(value >> 2), 6);
}

/** The value of a channel on a scale of 0 to 255. */
function levelOf(color: number, lowestBit: number, width: number): number {
  return ((color >> lowestBit) << (8 - width)) & 255;
}

/** Decodes a colour that no guess named, bit by bit: green, red, then blue. */
export class EscapeDecoder {
  /** The caller puts the colours that were refused here. */
  readonly refused = new Int32Array(9);

  private readonly lowestBits: number[];
  private readonly widths: number[];
  private readonly spread: number;
  /** Counts escapes, from a start that makes every stamp of zero long ago. */
  private clock = 1 << 16;
  /** A bit for each of the last 16 escapes: its colour was new. */
  private novelties = 0;
  private noveltyCount = 0;
  /** For the bits of a colour so far, when each next bit last followed them. */
  private readonly seen = new Int32Array(2 << 16);
  private readonly counters = new Int32Array(1 << 14);

  constructor(
    private readonly header: Header,
    private readonly stride: number,
    private readonly mixer: Mixer,
  ) {
    const narrow = header.format === RGB565;
    this.lowestBits = narrow ? [5, 11, 0] : [8, 16, 0];
    this.widths = narrow ? [6, 5, 5] : [8, 8, 8];
    this.spread = narrow ? 1 << 16 : 0x9e3779b1 | 0;
  }

  /** Decodes the pixel at `at`, whose reference A is at `atA` of its plane. */
  decode(current: Plane, at: number, planeA: Plane, atA: number, hard: number, refusals: number): number {
    const { stride, mixer, seen, counters, refused } = this;
    const { clues } = mixer;
    const above = at - stride;
    this.clock = (this.clock + 1) | 0;
    const novelty = Math.min((this.noveltyCount + 3) >> 2, 3);
    let color = 0;
    let novel = 0;
    // The bits so far behind a 1, and the refused colours that begin so.
    let path = 1;
    let rivals = (1 << refusals) - 1;
    // What the channels before say of this one.
    let slopeBias = 0;
    let meanBias = 0;
    let shiftBias = 0;
    let surprise = 0;

    for (let channel = 0; channel < 3; channel++) {
      const lowest = this.lowestBits[channel];
      const width = this.widths[channel];
      const left = levelOf(current[at - 1], lowest, width);
      const up = levelOf(current[above], lowest, width);
      const upLeft = levelOf(current[above - 1], lowest, width);
      const upRight = levelOf(current[above + 1], lowest, width);
      const farther =
        levelOf(current[at - 2], lowest, width) + levelOf(current[above - stride], lowest, width);
      const leftShift = left - levelOf(planeA[atA - 1], lowest, width);
      const upShift = up - levelOf(planeA[atA - stride], lowest, width);
      const slope = ((6 * (left + up) - 4 * upLeft + 2 * upRight - farther) >> 1) + slopeBias;
      const mean = ((3 * (left + up) + upLeft + upRight) >> 1) + meanBias;
      const shift = 4 * levelOf(planeA[atA], lowest, width) + 2 * (leftShift + upShift) + shiftBias;
      const meanRough = roughness(Math.abs(left - upLeft) + Math.abs(up - upLeft) + Math.abs(up - upRight));
      const slopeRough = channel === 0 ? meanRough : roughness(surprise >> 1);
      const shiftRough = roughness(2 * Math.abs(leftShift - upShift) + (Math.abs(leftShift) >> 2));
      const afterLeft = hashed(HASH_LEFT, path, current[at - 1]);
      const afterUp = hashed(HASH_UP, path, current[above]);

      let node = 1;
      let value = 0;
      for (let level = 0; level < width; level++) {
        const position = lowest + width - 1 - level;
        const step = 512 >> level;
        let ones = 0;
        for (let i = 0; rivals >> i !== 0; i++) ones |= ((refused[i] >> position) & 1) << i;
        ones &= rivals;
        const sides = +(rivals !== ones) | (+(ones !== 0) << 1);
        const slot = (Math.imul(path, this.spread) >>> 16) << 1;
        const recency0 = this.recency(seen[slot]);
        const recency1 = this.recency(seen[slot + 1]);
        const history = recency0 | (recency1 << 3) | (novelty << 6) | (novel << 8) | (channel << 9);

        const context = (history << 3) | (+(level > 4) << 2) | sides;
        const chance = chanceOf(counters[context]);
        let bit: number;
        if (settled(chance, this.header.haste)) {
          bit = mixer.coder.bit(chance);
        } else {
          const stage = channel * 6 + Math.min(level, 5);
          const border = value + step - (512 >> width);
          const unseen = +(recency0 === UNSEEN) | (+(recency1 === UNSEEN) << 1);
          clues[0] = SLOPE + ((stage * 7 + slopeRough) << 5) + distance(slope - border);
          clues[1] = MEAN + ((stage * 7 + meanRough) << 5) + distance(mean - border);
          clues[2] = SHIFT + ((stage * 7 + shiftRough) << 5) + distance(shift - border);
          clues[3] = RECENCY + history;
          clues[4] = REFUSED + sides + (hard << 2) + (unseen << 4) + (stage << 6);
          clues[5] = VALUE + (channel << 8) + node;
          clues[6] = afterLeft ^ node;
          clues[7] = afterUp ^ node;
          bit = mixer.bit(8);
        }
        learn(counters, context, bit);

        novel |= +((bit ? recency1 : recency0) === UNSEEN);
        seen[slot + bit] = this.clock;
        rivals &= ones ^ (bit - 1);
        node = (node << 1) | bit;
        path = (path << 1) | bit;
        color |= bit << position;
        value += step & -bit;
      }
      // Red takes green's errors for its own, and blue the mean of the two.
      surprise = (Math.abs(value - slope) << channel) + (surprise >> 2);
      slopeBias = (2 * slopeBias + value - slope) >> channel;
      meanBias = (2 * meanBias + value - mean) >> channel;
      shiftBias = (2 * shiftBias + value - shift) >> channel;
    }
    this.noveltyCount += novel - (this.novelties >> 15);
    this.novelties = ((this.novelties << 1) | novel) & 0xffff;
    return color;
  }

  private recency(stamp: number): number {
    return Math.min(bitLength((this.clock - stamp) | 0) >> 1, UNSEEN);
  }
}
