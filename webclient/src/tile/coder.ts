import { START_MARK } from "./format.ts";

/** A probability of one. */
export const CERTAIN = 1 << 16;
const MIN_SPAN = 2 ** 24;

/** A binary range decoder, with counters that learn the chance of a bit. */
export class RangeDecoder {
  /** Bytes taken from the data. Those past its end are zero. */
  read = 0;
  private data: Uint8Array = new Uint8Array(0);
  // Both are whole numbers below 2^32, so products with a probability are exact.
  private span = START_MARK * MIN_SPAN;
  private offset = START_MARK * MIN_SPAN;

  start(data: Uint8Array): void {
    this.data = data;
    this.read = 0;
    this.span = START_MARK * MIN_SPAN;
    this.offset = 0;
    for (let i = 0; i < 4; i++) this.shiftIn();
  }

  /** Decodes a bit whose chance of being 1 is given. */
  bit(chance: number): number {
    let { span } = this;
    const split = ((span * chance) / CERTAIN) >>> 0;
    let bit = 1;
    if (this.offset < split) {
      span = split;
    } else {
      bit = 0;
      span -= split;
      this.offset -= split;
    }
    for (; span < MIN_SPAN; span *= 256) this.shiftIn();
    this.span = span;
    return bit;
  }

  /** Decodes bits at even odds, as an unsigned number. */
  bits(count: number): number {
    let value = 0;
    for (let i = 0; i < count; i++) value = value * 2 + this.bit(CERTAIN / 2);
    return value;
  }

  counted(counters: Int32Array, context: number): number {
    return learn(counters, context, this.bit(chanceOf(counters[context])));
  }

  /** Whether more bytes have been needed than there are. */
  overrun(): boolean {
    return this.read > this.data.length + 3;
  }

  /** Whether the data ends here, exactly as an encoder would have ended it. */
  finished(): boolean {
    return this.read === this.data.length + 3 && this.offset < MIN_SPAN;
  }

  private shiftIn(): void {
    this.offset = this.offset * 256 + (this.read < this.data.length ? this.data[this.read] : 0);
    this.read++;
  }
}

// A counter's top 24 bits are a chance less one half, and its low 8 count the bits seen.

const MAX_SEEN = 80;
const RATES = Int32Array.from({ length: MAX_SEEN + 1 }, (_, seen) => CERTAIN / (2 * seen + 3));

export function chanceOf(counter: number): number {
  return ((counter >> 16) + 0x8000) | 1;
}

/** Whether either bit is so unlikely that the counter decodes it without the mixer. */
export function settled(chance: number, haste: number): boolean {
  return chance < haste || chance > CERTAIN - haste;
}

/** Has a counter learn a bit, and returns that. */
export function learn(counters: Int32Array, context: number, bit: number): number {
  const counter = counters[context];
  const seen = counter & 255;
  const miss = (bit ? 0x7fff : -0x8000) - (counter >> 16);
  counters[context] = counter + (((miss * RATES[seen]) >> 7) << 8) + (seen < MAX_SEEN ? 1 : 0);
  return bit;
}
