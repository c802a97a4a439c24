import type { RangeDecoder } from "./coder.ts";
import { EscapeDecoder } from "./escape.ts";
import type { Header, Plane } from "./format.ts";

// The guesses at a pixel, in the order in which they are offered. The last is the pixel above and to the right.
const A = 1 << 0;
const WIDE = 1 << 1;
const NEAR = 1 << 2;
export const B = 1 << 3;
const MAPPED = 1 << 4;
const LEFT = 1 << 5;
const UP = 1 << 6;
/** Marks a pixel that none of the offers named. */
const ESCAPED = 1 << 8;

export const NO_COLOR = -1;

const WIDE_BITS = 15;
const NEAR_BITS = 12;
const MAPPED_BITS = 12;
const OFFER_BITS = 13;

const { imul } = Math;

function scramble(key: number): number {
  return imul(key ^ (key >>> 15), 0x2c1b3c6d);
}

// A memory recalls the colour that last followed a context: 24 bits of colour, 6 that check the
// key, and 2 of confidence.

function confidenceOf(memory: number, key: number): number {
  return (memory ^ (key >>> 6)) & 0xfc ? 0 : memory & 3;
}

function updated(memory: number, key: number, confidence: number, color: number): number {
  const recalled = memory >>> 8;
  const next = color !== recalled ? 1 : confidence < 3 ? confidence + 1 : 3;
  return ((confidence > 1 ? recalled : color) << 8) | ((key >>> 6) & 0xfc) | next;
}

/** The guesses that name a colour. */
function agreeing(g: Int32Array, c: number): number {
  const first = (c === g[0] ? 1 : 0) | (c === g[1] ? 2 : 0) | (c === g[2] ? 4 : 0) | (c === g[3] ? 8 : 0);
  return (
    first | (c === g[4] ? 16 : 0) | (c === g[5] ? 32 : 0) | (c === g[6] ? 64 : 0) | (c === g[7] ? 128 : 0)
  );
}

/** Decodes the pixels that do not simply follow a reference. */
export class GuessDecoder {
  /** Which guesses were right in this line of pixels and the one above, from x = -1. */
  hits: Uint16Array;
  hitsAbove: Uint16Array;

  private readonly wide = new Int32Array(1 << WIDE_BITS);
  private readonly near = new Int32Array(1 << NEAR_BITS);
  private readonly mapped = new Int32Array(1 << MAPPED_BITS);
  private readonly fading = new Int32Array(32);
  private readonly repeating = new Int32Array(512);
  private readonly offers = new Int32Array(1 << OFFER_BITS);
  private readonly guesses = new Int32Array(8);
  private readonly escapes: EscapeDecoder;

  constructor(
    header: Header,
    private readonly stride: number,
    private readonly coder: RangeDecoder,
  ) {
    this.hits = new Uint16Array(stride);
    this.hitsAbove = new Uint16Array(stride);
    this.escapes = new EscapeDecoder(header, coder);
  }

  nextLine(): void {
    const spare = this.hitsAbove;
    this.hitsAbove = this.hits;
    this.hits = spare.fill(0);
  }

  /**
   * Decodes the pixel in column x, at index `at`. One colour may have been refused already.
   * `fit` tells which neighbours match A and B.
   */
  decode(
    current: Plane,
    at: number,
    x: number,
    planeA: Plane,
    atA: number,
    b: number,
    fit: number,
    refusedFirst: number,
  ): number {
    const { stride, coder, hits, guesses } = this;
    const above = at - stride;
    const a = planeA[atA];
    const left = current[at - 1];
    const up = current[above];
    const hitsLeft = hits[x];
    const hitsUp = this.hitsAbove[x + 1];
    const hitsUpRight = this.hitsAbove[x + 2];

    const mappedKey = scramble(imul(a, 0x9e3779b1));
    const mappedMemory = this.mapped[mappedKey >>> (32 - MAPPED_BITS)];
    const mapped = mappedMemory >>> 8;
    const mappedSure = confidenceOf(mappedMemory, mappedKey);
    if (refusedFirst === NO_COLOR && hitsLeft & hitsUp & hitsUpRight & MAPPED && mappedSure === 3) {
      const flat = (a === planeA[atA - 1] ? 1 : 0) | (a === planeA[atA - stride] ? 2 : 0);
      if (
        coder.counted(
          this.fading,
          (mapped === left ? 1 : 0) | (mapped === up ? 2 : 0) | (mapped === b ? 4 : 0) | (flat << 3),
        )
      ) {
        hits[x + 1] = MAPPED;
        return mapped;
      }
      refusedFirst = mapped;
    }

    const upLeft = current[above - 1];
    const upRight = current[above + 1];
    const left2 = current[at - 2];
    const up2 = current[above - stride];
    const nearSum =
      (imul(left, 0x9e3779b1) + imul(up, 0x85ebca6b) + imul(upLeft, 0xc2b2ae35) + imul(upRight, 0x27d4eb2f)) |
      0;
    const wideKey = scramble(
      (nearSum +
        imul(left2, 0x165667b1) +
        imul(up2, 0x2545f491) +
        imul(current[above - 2], 0x7feb352d) +
        imul(current[above + 2], 0x1b873593) +
        imul(current[above - stride - 1], 0x297a2d39) +
        imul(current[above - stride + 1], 0x68e31da5)) |
        0,
    );
    const wideMemory = this.wide[wideKey >>> (32 - WIDE_BITS)];
    const wide = wideMemory >>> 8;
    const wideSure = confidenceOf(wideMemory, wideKey);
    if (refusedFirst === NO_COLOR && wideSure === 3) {
      const who =
        (wide === a ? A : 0) | (wide === b ? B : 0) | (wide === left ? LEFT : 0) | (wide === up ? UP : 0);
      const streak = ((hitsUp & WIDE) << 6) | ((hitsLeft & WIDE) << 7);
      if (coder.counted(this.repeating, who | ((fit & 3) << 1) | (fit >> 4 === 3 ? 16 : 0) | streak)) {
        hits[x + 1] = who | WIDE | NEAR;
        return wide;
      }
      refusedFirst = wide;
    }

    const nearKey = scramble(nearSum);
    const nearMemory = this.near[nearKey >>> (32 - NEAR_BITS)];
    const nearSure = confidenceOf(nearMemory, nearKey);
    guesses[0] = a;
    guesses[1] = wide;
    guesses[2] = nearMemory >>> 8;
    guesses[3] = b;
    guesses[4] = mapped;
    guesses[5] = left;
    guesses[6] = up;
    guesses[7] = upRight;
    const known =
      0xff ^ (wideSure === 0 ? WIDE : 0) ^ (nearSure === 0 ? NEAR : 0) ^ (mappedSure === 0 ? MAPPED : 0);
    const hard = (hitsLeft >> 8) + (hitsUp >> 8) + (hitsUpRight >> 8);
    let open = known;
    if (mappedSure < 2 && ((hitsLeft | hitsUp) & MAPPED) === 0) open &= ~MAPPED;
    if ((fit & 15) === 0 && hard > 0) open &= fit === 0 ? ~(A | B) : ~A;
    let situation = ((fit & 0x33) << 8) | (wideSure << 10) | (hard > 1 ? 1 << 14 : 0);
    if (refusedFirst !== NO_COLOR) {
      open &= ~agreeing(guesses, refusedFirst);
      situation |= 1 << 15;
    }

    let color = 0;
    let who = 0;
    let right = 0;
    for (let guess = 0; open !== 0 && !right; guess++) {
      if (((open >> guess) & 1) === 0) continue;
      color = guesses[guess];
      who = agreeing(guesses, color) & known;
      open &= ~who;
      right = coder.counted(this.offers, imul(who | situation, 0x9e3779b1) >>> (32 - OFFER_BITS));
    }
    if (!right) {
      color = this.escapes.decode(left, up, upLeft);
      who = (agreeing(guesses, color) & known) | ESCAPED;
    }

    hits[x + 1] = who;
    this.wide[wideKey >>> (32 - WIDE_BITS)] = updated(wideMemory, wideKey, wideSure, color);
    this.near[nearKey >>> (32 - NEAR_BITS)] = updated(nearMemory, nearKey, nearSure, color);
    if (color !== a)
      this.mapped[mappedKey >>> (32 - MAPPED_BITS)] = updated(mappedMemory, mappedKey, mappedSure, color);
    return color;
  }
}
