import type { Block } from "./block.ts";
import { stir } from "./format.ts";

const VERSION = 1;
const HEADER_SIZE = 3;
const CHECK_SIZE = 3;
const CHECKS = 1 << (8 * CHECK_SIZE);

/** A cache list, with the blocks that it names, in its order. */
export interface Listing {
  id: number;
  bytes: Uint8Array;
  blocks: Block[];
}

export const EMPTY_LISTING: Listing = { id: 0, bytes: new Uint8Array(0), blocks: [] };

export function makeListing(blocks: Block[]): Listing {
  const count = blocks.length;
  if (count === 0) return EMPTY_LISTING;
  const bucket = (block: Block) => block.high % count;
  const check = (block: Block) => block.low % CHECKS;
  blocks.sort((a, b) => bucket(a) - bucket(b) || check(a) - check(b));

  const bucketsAt = HEADER_SIZE + count * CHECK_SIZE;
  const bytes = new Uint8Array(bucketsAt + Math.ceil(count / 4));
  bytes.set([VERSION, count, count >> 8]);
  blocks.forEach((block, i) => {
    bytes.set([block.low, block.low >> 8, block.low >> 16], HEADER_SIZE + i * CHECK_SIZE);
    const bit = bucket(block) + i;
    bytes[bucketsAt + (bit >> 3)] |= 1 << (bit & 7);
  });
  return { id: bytes.reduce(stir, 0) | 1, bytes, blocks };
}
