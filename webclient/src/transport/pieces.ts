// Messages travel as numbered pieces, which may arrive in any order and more than once.

import type { Piece } from "../gen/play.ts";

export const PIECE_BYTES = 1100;
export const MAX_PIECES_AHEAD = 1024;
export const MAX_MESSAGE_BYTES = 4 << 20;

export function split(message: Uint8Array, firstNumber: number): Piece[] {
  const pieces: Piece[] = [];
  for (let start = 0; start < message.length; start += PIECE_BYTES) {
    const end = start + PIECE_BYTES;
    pieces.push({
      number: firstNumber + pieces.length,
      data: message.subarray(start, end),
      more: end < message.length || undefined,
    });
  }
  return pieces;
}

export interface Arrival {
  /** The messages that the piece completed, in order. */
  messages: Uint8Array[];
  /** The piece overtook another, or its original. */
  loss: boolean;
}

/** Puts pieces back in order and joins them. It throws when the sender breaks a limit. */
export class Assembler {
  /** How many pieces have arrived, with none missing among them. */
  pieces = 0;
  private readonly early = new Map<number, Piece>();
  private parts: Uint8Array[] = [];
  private size = 0;

  add(piece: Piece): Arrival {
    const number = piece.number ?? 0;
    if (number < this.pieces || this.early.has(number)) return { messages: [], loss: false };
    if (number - this.pieces > MAX_PIECES_AHEAD) throw new Error(`piece ${number} is too far ahead`);
    const size = (piece.before ?? []).reduce((sum, { length }) => sum + length, piece.data?.length ?? 0);
    if (size > PIECE_BYTES) throw new Error(`piece ${number} is too large`);

    const loss = number > this.pieces || piece.repeat === true;
    this.early.set(number, piece);
    const messages: Uint8Array[] = [];
    for (let next = this.early.get(this.pieces); next; next = this.early.get(this.pieces)) {
      this.early.delete(this.pieces++);
      for (const shared of next.before ?? []) {
        this.append(shared);
        messages.push(this.join());
      }
      if (next.data?.length) this.append(next.data);
      if (!next.more) messages.push(this.join());
    }
    return { messages, loss };
  }

  private append(data: Uint8Array): void {
    this.parts.push(data);
    this.size += data.length;
    if (this.size > MAX_MESSAGE_BYTES) throw new Error("a message is too large");
  }

  private join(): Uint8Array {
    const message = new Uint8Array(this.size);
    let offset = 0;
    for (const part of this.parts) {
      message.set(part, offset);
      offset += part.length;
    }
    this.parts = [];
    this.size = 0;
    return message;
  }
}
