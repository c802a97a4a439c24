// The far end of a wire, and a clock that the test turns.

import type { TestContext } from "node:test";
import {
  type Down,
  decodePiece,
  decodeUp,
  encodeDown,
  encodePiece,
  type Piece,
  type Up,
} from "../src/gen/play.ts";
import { Assembler, split } from "../src/transport/pieces.ts";
import type { Path, PendingWire, Wire } from "../src/transport/wire.ts";

export class FakeWire implements PendingWire {
  closed = false;
  /** Every piece that the player sent, repeats included. */
  readonly pieces: Piece[] = [];
  readonly ups: Up[] = [];
  /** Its greetings and switches. */
  readonly signals: Piece[] = [];
  /** The session that an early socket was led to. */
  named?: string;
  dropsLarge = false;
  onBetter?: Wire["onBetter"];
  renew?: Wire["renew"];
  open = () => {};
  refuse = () => {};
  hangUp = () => {};
  receive = (_datagram: Uint8Array) => {};
  readonly opened = new Promise<void>((resolve, reject) => {
    this.open = resolve;
    this.refuse = () => reject(new Error("refused"));
  });
  private readonly assembler = new Assembler();
  private piecesDown = 0;

  constructor(readonly path: Path) {}

  listen(onDatagram: (datagram: Uint8Array) => void, onClose: () => void): void {
    this.receive = onDatagram;
    this.hangUp = onClose;
  }

  send(datagram: Uint8Array): void {
    if (datagram[0] === "/".charCodeAt(0)) {
      this.named = new TextDecoder().decode(datagram);
      return;
    }
    const piece = decodePiece(datagram);
    if (piece.greeting || piece.switch) {
      this.signals.push(piece);
      if (piece.greeting?.padding && !this.dropsLarge) this.receive(datagram);
      return;
    }
    this.pieces.push(piece);
    this.ups.push(...this.assembler.add(piece).messages.map(decodeUp));
  }

  close(): void {
    this.closed = true;
  }

  /** Numbers a message's pieces, and leaves their delivery to the test. */
  prepare(down: Down): Uint8Array[] {
    const pieces = split(encodeDown(down), this.piecesDown);
    this.piecesDown += pieces.length;
    return pieces.map(encodePiece);
  }

  deliver(down: Down): void {
    for (const datagram of this.prepare(down)) this.receive(datagram);
  }

  /** What the player sent of one kind. */
  sent<Kind extends keyof Up>(kind: Kind): NonNullable<Up[Kind]>[] {
    return this.ups.flatMap((up) => up[kind] ?? []);
  }
}

/** Stops time, and returns a function that lets some pass, with the promises that it settles. */
export function fakeTime(t: TestContext): (ms: number) => Promise<void> {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
  const settle = () => new Promise(setImmediate);
  return async (ms) => {
    await settle();
    for (let left = ms; left > 0; left -= 250) {
      t.mock.timers.tick(Math.min(left, 250));
      await settle();
    }
  };
}
