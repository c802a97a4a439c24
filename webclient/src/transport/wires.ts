// The wires of one connection, and its changes from one to another: see docs/protocol.md.

import { decodePiece, encodePiece, type Piece, type Switch } from "../gen/play.ts";
import type { Wire } from "./wire.ts";

/** How long a piece can be sent again. A connection on which one is missing for that long has been given up. */
const KEEP_MS = 12_000;

export interface WiresListener {
  /** How many pieces have arrived, with none missing among them. */
  pieces(): number;
  piece(piece: Piece): void;
  /** A datagram has come or gone. */
  count(bytes: number): void;
  switched(): void;
  /** The last wire has closed, or the agent has broken the protocol. */
  lost(): void;
}

export class Wires {
  private readonly open = new Set<Wire>();
  private kept: { number: number; datagram: Uint8Array; at: number }[] = [];
  private lastSwitch = 0;
  private followedSwitch = 0;
  private closed = false;

  constructor(
    /** The one that is sent on. */
    public current: Wire,
    private readonly listener: WiresListener,
  ) {
    this.attach(current);
  }

  send(piece: Piece): void {
    const datagram = encodePiece(piece);
    const at = Date.now();
    while (this.kept.length > 0 && at - this.kept[0].at > KEEP_MS) this.kept.shift();
    if (!piece.repeat) this.kept.push({ number: piece.number ?? 0, datagram, at });
    this.transmit(this.current, datagram);
  }

  /** Takes over a wire that has greeted. The old one serves until the agent has followed. */
  switchTo(wire: Wire): void {
    if (this.closed) {
      wire.close();
      return;
    }
    this.transmit(
      wire,
      encodePiece({ switch: { number: ++this.lastSwitch, pieces: this.listener.pieces() } }),
    );
    this.attach(wire);
  }

  close(): void {
    this.closed = true;
    for (const wire of this.open) wire.close();
    this.open.clear();
  }

  private attach(wire: Wire): void {
    this.open.add(wire);
    wire.listen(
      (datagram) => this.receive(wire, datagram),
      () => this.detach(wire),
    );
    wire.onBetter?.((better) => this.switchTo(better));
  }

  private detach(wire: Wire): void {
    if (!this.open.delete(wire)) return;
    wire.close();
    if (this.open.size === 0) this.listener.lost();
  }

  private transmit(wire: Wire, datagram: Uint8Array): void {
    if (this.closed) return;
    this.listener.count(datagram.length);
    wire.send(datagram);
  }

  private receive(wire: Wire, datagram: Uint8Array): void {
    if (!this.open.has(wire)) return;
    this.listener.count(datagram.length);
    let piece: Piece;
    try {
      piece = decodePiece(datagram);
    } catch (error) {
      console.warn("tilecast: dropping the transport:", error);
      this.listener.lost();
      return;
    }
    if (piece.switch) this.follow(wire, piece.switch);
    else if (!piece.greeting) this.listener.piece(piece);
  }

  private follow(wire: Wire, { number = 0, pieces = 0 }: Switch): void {
    if (number <= this.followedSwitch) return;
    this.followedSwitch = number;
    this.current = wire;
    for (const kept of this.kept) if (kept.number >= pieces) this.transmit(wire, kept.datagram);
    // A wire that was asked for later has its own answer coming.
    for (const older of this.open) {
      if (older === wire) break;
      this.detach(older);
    }
    this.listener.switched();
  }
}
