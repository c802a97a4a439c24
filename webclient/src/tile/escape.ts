import type { RangeDecoder } from "./coder.ts";
import { bitLength, type Header, RGB565 } from "./format.ts";

/** The age of a stamp that counts as unseen. The clock starts there, so every stamp of zero does. */
const LONG_AGO = 1 << 13;

/** Sorts the age of a stamp into 8 bands. */
const RECENCIES = new Uint8Array(1 << 16);
for (let length = 2; length <= 14; length += 2) RECENCIES.fill(length / 2, 1 << (length - 1));

/** The value of a channel on a scale of 0 to 255. */
function levelOf(color: number, lowestBit: number, width: number): number {
  return ((color >> lowestBit) << (8 - width)) & 255;
}

/** Decodes a colour that no guess named, bit by bit: green, red, then blue. */
export class EscapeDecoder {
  private readonly lowestBits: number[];
  private readonly widths: number[];
  private readonly narrow: boolean;
  /** Counts escapes. */
  private clock = LONG_AGO;
  /** A bit for each of the last 16 escapes: its colour was new. */
  private novelties = 0;
  private noveltyCount = 0;
  /** For the bits of a colour so far, when each next bit last followed them. */
  private readonly seen = new Uint16Array(2 << 16);
  private readonly counters = new Int32Array(1 << 11);

  constructor(
    header: Header,
    private readonly coder: RangeDecoder,
  ) {
    this.narrow = header.format === RGB565;
    this.lowestBits = this.narrow ? [5, 11, 0] : [8, 16, 0];
    this.widths = this.narrow ? [6, 5, 5] : [8, 8, 8];
  }

  /** Decodes a pixel from three of its neighbours. */
  decode(left: number, up: number, upLeft: number): number {
    const { coder, seen, counters, lowestBits, widths, narrow } = this;
    const clock = this.tick();
    const corner = levelOf(upLeft, lowestBits[0], widths[0]);
    const slopes =
      Math.abs(levelOf(left, lowestBits[0], widths[0]) - corner) +
      Math.abs(levelOf(up, lowestBits[0], widths[0]) - corner);
    const rough = Math.min(Math.max(bitLength(slopes), 4), 7);
    const novelty = this.noveltyCount > 6 ? 1 << 9 : 0;
    let color = 0;
    let novel = 0;
    // The bits so far behind a 1, and how far the channels before were from their means.
    let path = 1;
    let bias = 0;

    for (let channel = 0; channel < 3; channel++) {
      const lowest = lowestBits[channel];
      const width = widths[channel];
      const mean = 2 * (levelOf(left, lowest, width) + levelOf(up, lowest, width));
      const forecast = mean + bias + (512 >> width);
      const stage = channel > 0 ? novelty | (1 << 10) : novelty;
      let value = 0;
      for (let step = 512, last = 512 >> width; step > last; step >>= 1) {
        const slot = (narrow ? path : Math.imul(path, 0x9e3779b1) >>> 16) << 1;
        const recencies = (RECENCIES[clock - seen[slot]] << 3) | (RECENCIES[clock - seen[slot + 1]] << 6);
        const lean = (forecast - value - step) >> rough;
        const bit = coder.counted(counters, (lean < -4 ? 0 : lean > 3 ? 7 : lean + 4) | recencies | stage);
        if (clock - seen[slot + bit] >= LONG_AGO) novel = 1;
        seen[slot + bit] = clock;
        path = (path << 1) | bit;
        if (bit) value += step;
      }
      color |= (value >> (10 - width)) << lowest;
      // Red takes green's error for its own, and blue the mean of the two.
      bias = (bias + value - mean) >> channel;
    }
    this.noveltyCount += novel - (this.novelties >> 15);
    this.novelties = ((this.novelties << 1) | novel) & 0xffff;
    return color;
  }

  /** Counts an escape. Before the clock would outgrow the stamps, it turns back, and they with it. */
  private tick(): number {
    if (this.clock === 0xffff) {
      const { seen } = this;
      const back = 0xffff - LONG_AGO;
      for (let i = 0; i < seen.length; i++) seen[i] = seen[i] > back ? seen[i] - back : 0;
      this.clock -= back;
    }
    return ++this.clock;
  }
}
