import { CERTAIN, chanceOf, learn, settled } from "./coder.ts";
import { bitLength, type Header, TILE_SIZE } from "./format.ts";
import { ageOf, type History, newReference, same } from "./history.ts";
import { hashed, type Mixer, newPage } from "./mixer.ts";
import { decodeReference } from "./numbers.ts";

// How a tile is coded.
export const EXPECTED = 0;
export const COPY = 1;
export const PIXELS = 2;
export const CACHED = 3;

// What a reference is for.
const ROLE_COPY = 0;
const ROLE_FIRST = 1;
const ROLE_SECOND = 2;

const GLOBAL = newPage();
const STILL_NEAR = newPage();
const STILL_ROW = newPage();
const EXPECTED_NEAR = newPage();
const EXPECTED_WIDE = newPage();
const EXPECTED_SOURCE = newPage();
const CACHED_NEAR = newPage();
const CACHED_FRAME = newPage();
const KIND_NEAR = newPage();
const KIND_WIDE = newPage();
const SECOND_FIT = newPage();
const SECOND_NEAR = newPage();
const CHOICE_KIN = newPage();
const CHOICE_PLACE = newPage();
const HASH_EXPECTED_PLACE = 0;
const HASH_EXPECTED_SOURCE = 1;
const HASH_KIND_PLACE = 2;
const HASH_KIND_SOURCE = 3;
const HASH_CHOICE = 4;

const EXPECTED_HASTE = CERTAIN / 32;
const MAX_RECENT = 24;
const NO_REFERENCE = newReference(255, 0, 0);

/** How the tiles of a frame were coded, with a border of zeros. */
export class TileRecords {
  readonly kind: Uint8Array;
  readonly a: Int32Array;
  /** Equals a, unless the tile has a second reference. */
  readonly b: Int32Array;
  /** From a tile to the one below. */
  readonly stride: number;

  constructor({ cols, rows }: Header) {
    this.stride = cols + 2;
    this.kind = new Uint8Array(this.stride * (rows + 2));
    this.a = new Int32Array(this.kind.length);
    this.b = new Int32Array(this.kind.length);
  }

  index(col: number, row: number): number {
    return (row + 1) * this.stride + col + 1;
  }

  set(index: number, kind: number, a: number, b: number): void {
    this.kind[index] = kind;
    this.a[index] = a;
    this.b[index] = b;
  }

  /** Records a row's tiles as expected, from the same place in the last frame. */
  clearRow(row: number): void {
    const first = (row + 1) * this.stride;
    this.kind.fill(EXPECTED, first, first + this.stride);
    this.a.fill(0, first, first + this.stride);
    this.b.fill(0, first, first + this.stride);
  }

  /** 1 if the tile has a second reference. */
  second(index: number): number {
    return this.a[index] !== this.b[index] ? 1 : 0;
  }
}

/** Decodes how each tile is made. */
export class TileDecoder {
  tiles: TileRecords;
  global = 0;
  usedCache = false;
  private lastTiles: TileRecords;
  private lastGlobal = 0;
  /** For each row, with a spare at each end: a bit for each frame, the latest lowest. */
  private readonly stillRows: Uint8Array;
  private readonly expectations = new Int32Array(8192);
  /** Most recently used first. */
  private readonly recent: number[] = [];
  private readonly candidates: number[] = [];
  private surprises = 0;

  // The tile being decoded, and what its neighbours suggest.
  private x = 0;
  private y = 0;
  private index = 0;
  private left = 0;
  private up = 0;
  private last = 0;
  private expected = 0;

  constructor(
    header: Header,
    private readonly history: History,
    private readonly mixer: Mixer,
    private readonly hasList: boolean,
  ) {
    this.tiles = new TileRecords(header);
    this.lastTiles = new TileRecords(header);
    this.stillRows = new Uint8Array(header.rows + 2);
  }

  beginFrame(): void {
    [this.tiles, this.lastTiles] = [this.lastTiles, this.tiles];
    this.surprises = 0;
    this.usedCache = false;
    const { mixer, global: last, lastGlobal: before } = this;
    this.lastGlobal = last;
    mixer.clues[0] = GLOBAL + (last === 0 ? 1 : 0) + (before === 0 ? 2 : 0) + (before === last ? 4 : 0);
    if (mixer.bit(1)) return;
    mixer.clues[0] += 8;
    this.global =
      before !== last && mixer.bit(1) ? before : decodeReference(mixer, this.history.past.length, true);
  }

  /** Decodes whether a row is the same as in the last frame. */
  decodeStill(row: number): boolean {
    const { stillRows, tiles } = this;
    const above = stillRows[row];
    const own = stillRows[row + 1];
    const below = stillRows[row + 2];
    const moving = this.global !== 0 ? 1 : 0;
    const near = (above & 3) | ((own & 15) << 2) | ((below & 1) << 6);
    const still = this.mixer.bitFrom2(
      STILL_NEAR + near + (moving << 7) + (this.surprises === 0 ? 1 << 8 : 0),
      STILL_ROW + row + ((above & 1) << 7) + (moving << 8),
    );
    stillRows[row + 1] = (own << 1) | still;
    if (still) tiles.clearRow(row);
    return still === 1;
  }

  /** Decodes a tile's record. `named` is 1 if its block has been named in this frame. */
  decodeTile(col: number, row: number, named: number): void {
    this.visit(col, row);
    const { index, expected, mixer, expectations } = this;
    const kinds = this.tiles.kind;
    const lastKinds = this.lastTiles.kind;
    const above = index - this.tiles.stride;
    const below = index + this.tiles.stride;
    const near = kinds[index - 1] | (kinds[above] << 2) | (lastKinds[index] << 4);
    const wide =
      kinds[above + 1] | (kinds[above - 1] << 2) | (lastKinds[index + 1] << 4) | (lastKinds[below] << 6);
    const dissent =
      (this.left !== expected ? 1 : 0) | (this.up !== expected ? 2 : 0) | (this.last !== expected ? 4 : 0);
    const edge = this.history.crossesEdge(expected, this.x, this.y);

    const busy = ((wide & 15) !== 0 ? 1 : 0) | (wide >> 4 !== 0 ? 2 : 0);
    const context = near | (dissent << 6) | (edge << 9) | (busy << 10) | (expected === 0 ? 1 << 12 : 0);
    const chance = chanceOf(expectations[context]);
    let asExpected: number;
    if (settled(chance, EXPECTED_HASTE)) {
      asExpected = mixer.coder.bit(chance);
    } else {
      const seam = this.seam();
      const glimpse = this.glimpse();
      const source = this.describeSource(edge, glimpse);
      const { clues } = mixer;
      clues[0] = EXPECTED_NEAR + near + (dissent << 6) + (seam << 9) + (edge << 11);
      clues[1] =
        EXPECTED_WIDE + wide + ((near & 3) << 8) + (seam > 1 ? 1 << 10 : 0) + (near >> 4 !== 0 ? 1 << 11 : 0);
      clues[2] =
        EXPECTED_SOURCE + source + (seam << 4) + ((near & 3) << 6) + (bitLength(this.surprises) << 8);
      clues[3] = hashed(HASH_EXPECTED_PLACE, index, this.global === 0 ? 1 : 0);
      clues[4] = hashed(HASH_EXPECTED_SOURCE, expected === 0 ? 1 : 0, glimpse);
      asExpected = mixer.bit(5);
    }
    learn(expectations, context, asExpected);
    if (asExpected) this.tiles.set(index, EXPECTED, expected, expected);
    else this.decodeSurprise(near, wide, dissent, edge, named);
  }

  private visit(col: number, row: number): void {
    const { tiles, global } = this;
    const index = tiles.index(col, row);
    const left = col > 0 ? tiles.a[index - 1] : global;
    const up = row > 0 ? tiles.a[index - tiles.stride] : global;
    const last = this.lastTiles.a[index] === this.lastGlobal ? global : this.lastTiles.a[index];
    this.x = col * TILE_SIZE;
    this.y = row * TILE_SIZE;
    this.index = index;
    this.left = left;
    this.up = up;
    this.last = last;
    if (left === up || left === last) this.expected = left;
    else this.expected = up === last ? up : global;
  }

  private decodeSurprise(near: number, wide: number, dissent: number, edge: number, named: number): void {
    const { tiles, index, expected, mixer } = this;
    this.surprises++;
    if (
      this.hasList &&
      mixer.bitFrom2(CACHED_NEAR + near + (named << 6), CACHED_FRAME + named + 2 * +this.usedCache)
    ) {
      this.usedCache = true;
      tiles.set(index, CACHED, expected, expected);
      return;
    }

    const glimpse = this.glimpse();
    mixer.clues[0] = KIND_NEAR + near + (dissent << 6) + (this.seam() << 9) + (edge << 11);
    mixer.clues[1] = KIND_WIDE + wide + (this.describeSource(edge, glimpse) << 8);
    mixer.clues[2] = hashed(HASH_KIND_PLACE, index, 0);
    mixer.clues[3] = hashed(HASH_KIND_SOURCE, 0, glimpse);
    const kind = mixer.bit(4) ? PIXELS : COPY;

    this.listCandidates();
    const a =
      kind === COPY ? this.decodeChoice(ROLE_COPY, expected) : this.decodeChoice(ROLE_FIRST, NO_REFERENCE);
    let b = a;
    if (kind === PIXELS) {
      const seconds =
        tiles.second(index - 1) |
        (tiles.second(index - tiles.stride) << 1) |
        (this.lastTiles.second(index) << 2);
      const traits =
        (a === this.global ? 1 : 0) |
        (ageOf(a) !== 0 ? 2 : 0) |
        (a === this.left ? 4 : 0) |
        (a === this.up ? 8 : 0);
      const fit = this.seam(a) | (traits << 2);
      if (
        mixer.bitFrom2(
          SECOND_FIT + seconds + (fit << 3) + (edge << 9),
          SECOND_NEAR + near + (seconds << 6) + (dissent << 9),
        )
      ) {
        b = this.decodeChoice(ROLE_SECOND, a);
        this.remember(b);
      }
    }
    this.remember(a);
    tiles.set(index, kind, a, b);
  }

  /** Lists the references that are cheap to name, likeliest first. */
  private listCandidates(): void {
    const { candidates, tiles, index } = this;
    const above = index - tiles.stride;
    const suggested = [this.expected, this.left, this.up, this.global, 0, this.last];
    suggested.push(tiles.b[index - 1], tiles.b[above], tiles.a[above + 1], this.lastTiles.b[index]);
    candidates.length = 0;
    for (const reference of suggested) if (!candidates.includes(reference)) candidates.push(reference);
    for (const reference of this.recent) if (!suggested.includes(reference)) candidates.push(reference);
  }

  /** Decodes a reference as one of the candidates other than `skip`, or else in full. */
  private decodeChoice(role: number, skip: number): number {
    const { candidates, mixer, tiles, index } = this;
    const leftB = tiles.b[index - 1];
    const upB = tiles.b[index - tiles.stride];
    for (let place = 0; place < candidates.length; place++) {
      const r = candidates[place];
      if (r === skip) continue;
      const seam = this.seam(r);
      const kin =
        (r === this.left ? 1 : 0) | (r === this.up ? 2 : 0) | (r === leftB ? 4 : 0) | (r === upB ? 8 : 0);
      const traits =
        (r === this.last ? 1 : 0) |
        (r === 0 ? 2 : 0) |
        (r === this.global ? 4 : 0) |
        (ageOf(r) !== 0 ? 8 : 0);
      mixer.clues[0] = CHOICE_KIN + role + (kin << 2) + (traits << 6) + (seam << 10);
      mixer.clues[1] = CHOICE_PLACE + role + (seam << 2) + (place << 4) + (ageOf(r) < 0 ? 1 << 10 : 0);
      mixer.clues[2] = hashed(HASH_CHOICE, role, r);
      if (mixer.bit(3)) return r;
    }
    return decodeReference(mixer, this.history.past.length, false);
  }

  private remember(reference: number): void {
    if (reference === this.global) return;
    const { recent } = this;
    let i = recent.indexOf(reference);
    if (i < 0) i = Math.min(recent.length, MAX_RECENT - 1);
    for (; i > 0; i--) recent[i] = recent[i - 1];
    recent[0] = reference;
  }

  /** How well a reference predicts the line above the tile, from 0 to 3. */
  private seam(reference = this.expected): number {
    const { history, x, y } = this;
    const { current } = history;
    const plane = history.plane(reference);
    const theirs = history.source(reference, x, y) - history.stride;
    const ours = history.offset(x, y - 1);
    if (same(plane, theirs, current, ours, TILE_SIZE)) {
      return current[ours] !== current[ours + 3] || current[ours] !== current[ours + 7] ? 1 : 0;
    }
    return 2 + (plane[theirs] !== current[ours] && plane[theirs + 7] !== current[ours + 7] ? 1 : 0);
  }

  /** Hashes a few pixels of the expected source. */
  private glimpse(): number {
    const { history, expected } = this;
    const plane = history.plane(expected);
    const at = history.source(expected, this.x, this.y);
    const middle = plane[at + 4 * history.stride + 3];
    const last = plane[at + 7 * history.stride + 7];
    return (Math.imul(plane[at] - middle, 0x9e3779b1) + Math.imul(last - middle, 0x85ebca6b)) | 0;
  }

  private describeSource(edge: number, glimpse: number): number {
    return (
      edge | (this.expected === 0 ? 2 : 0) | (ageOf(this.expected) !== 0 ? 4 : 0) | (glimpse === 0 ? 8 : 0)
    );
  }
}
