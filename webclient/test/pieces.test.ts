import assert from "node:assert/strict";
import { test } from "node:test";
import type { Piece } from "../src/gen/play.ts";
import {
  Assembler,
  MAX_MESSAGE_BYTES,
  MAX_PIECES_AHEAD,
  PIECE_BYTES,
  split,
} from "../src/transport/pieces.ts";

const data = new Uint8Array(1);

test("a message is cut at 1100 bytes", () => {
  const shape = (size: number) =>
    split(new Uint8Array(size), 7).map((piece) => [piece.number, piece.data?.length, piece.more]);
  assert.deepEqual(shape(1100), [[7, 1100, undefined]]);
  assert.deepEqual(shape(1101), [
    [7, 1100, true],
    [8, 1, undefined],
  ]);
});

test("messages come out whole, once and in order, however their pieces arrive", () => {
  let state = 1;
  const below = (limit: number) => {
    state = (state * 48271) % 0x7fffffff;
    return state % limit;
  };
  for (let round = 0; round < 50; round++) {
    const messages = Array.from({ length: 20 }, () => new Uint8Array(1 + below(4000)).map(() => below(256)));
    const pieces: Piece[] = [];
    for (const message of messages) pieces.push(...split(message, pieces.length));
    pieces.push(...pieces.filter(() => below(3) === 0));

    const assembler = new Assembler();
    const received: Uint8Array[] = [];
    while (pieces.length > 0)
      received.push(...assembler.add(pieces.splice(below(pieces.length), 1)[0]).messages);
    assert.deepEqual(received, messages);
  }
});

test("a gap or a repeat that comes first is loss, and a late repeat is not", () => {
  const assembler = new Assembler();
  const arrivals: [Piece, boolean][] = [
    [{ data }, false],
    [{ data, repeat: true }, false],
    [{ number: 1, data, repeat: true }, true],
    [{ number: 3, data }, true],
    [{ number: 3, data, repeat: true }, false],
    [{ number: 2, data }, false],
  ];
  for (const [piece, loss] of arrivals) assert.equal(assembler.add(piece).loss, loss, JSON.stringify(piece));
  assert.equal(assembler.pieces, 4);
});

test("a sender cannot make the assembler hold more than its limits", () => {
  new Assembler().add({ number: MAX_PIECES_AHEAD, data });
  assert.throws(() => new Assembler().add({ number: MAX_PIECES_AHEAD + 1, data }), /too far ahead/);
  assert.throws(() => new Assembler().add({ data: new Uint8Array(PIECE_BYTES + 1) }), /too large/);

  const assemble = (size: number) => {
    const assembler = new Assembler();
    return split(new Uint8Array(size), 0).flatMap((piece) => assembler.add(piece).messages);
  };
  assert.equal(assemble(MAX_MESSAGE_BYTES)[0].length, MAX_MESSAGE_BYTES);
  assert.throws(() => assemble(MAX_MESSAGE_BYTES + 1), /too large/);
});
