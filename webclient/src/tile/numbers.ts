import { damaged } from "./format.ts";
import { AGE_CURRENT, MAX_VECTOR, newReference } from "./history.ts";
import { hashed, type Mixer, newPage } from "./mixer.ts";

const LENGTH_FINE = newPage();
const LENGTH_COARSE = newPage();
const DIGIT = newPage();
const HASH_DIGIT_FINE = 5;
const HASH_DIGIT_COARSE = 6;

// What a number is for.
const AGE = 0;
const DX = 1;
const DY = 2;
const FORGET = 3;

const MAX_LENGTH = 11;

/** Decodes a reference that is spelled out, when there are so many past frames. */
export function decodeReference(mixer: Mixer, frames: number, global: boolean): number {
  const age = decodeNumber(mixer, AGE, +global) + AGE_CURRENT;
  const context = +global | (+(age > 0) << 1) | (+(age < 0) << 3);
  const dx = unzigzag(decodeNumber(mixer, DX, context));
  const dy = unzigzag(decodeNumber(mixer, DY, context | (+(dx === 0) << 2)));
  if (age >= frames || Math.max(Math.abs(dx), Math.abs(dy)) > MAX_VECTOR) {
    throw damaged(`a reference to age ${age} at ${dx},${dy}`);
  }
  return newReference(age, dx, dy);
}

/** Decodes the age that a full history forgets. */
export function decodeForget(mixer: Mixer, frames: number): number {
  const age = decodeNumber(mixer, FORGET, 0);
  if (age >= frames) throw damaged(`forgetting age ${age} of ${frames}`);
  return age;
}

function unzigzag(value: number): number {
  return (value >> 1) ^ -(value & 1);
}

/** The number plus one comes as its length in unary, and then its bits. */
function decodeNumber(mixer: Mixer, purpose: number, context: number): number {
  const kind = (purpose << 4) | context;
  const [fine, coarse] = [LENGTH_FINE + (kind << 4), LENGTH_COARSE + (purpose << 4)];
  let length = 0;
  while (length < MAX_LENGTH && mixer.bitFrom2(fine + length, coarse + length)) length++;
  let value = 1;
  for (let i = length; i > 0; i--) {
    const node = (value << 4) | length;
    mixer.clues[0] = hashed(HASH_DIGIT_FINE, kind, node);
    mixer.clues[1] = hashed(HASH_DIGIT_COARSE, purpose, node);
    mixer.clues[2] = DIGIT + (purpose << 8) + (length << 4) + i;
    value = (value << 1) | mixer.bit(3);
  }
  return value - 1;
}
