// The player's end of one connection: see docs/protocol.md.

import { type Down, decodeDown, decodePiece, encodePiece, encodeUp, type Up } from "../gen/play.ts";
import { Listening } from "./listening.ts";
import { Assembler, split } from "./pieces.ts";
import type { Wire } from "./wire.ts";

const MAX_UP_BYTES = 64 << 10;
const REPORT_EVERY_BYTES = 2048;
// A lost packet is resent only after 400 ms or more, so spare copies follow close behind.
const INPUT_REPEATS_MS = [8, 24];
const LOSSY_REPEATS_MS = [8];

// Time is counted in ticks of a timer, which stops with a frozen page. By the clock, a page
// that thaws would blame the agent for a silence whose messages are still in its queue.
const TICK_MS = 1000;
const SILENT_TICKS_ALLOWED = 6;
const PROBE_TICKS = 2;
const LOSSY_TICKS = 60;

/** Counters that outlast a connection. */
export interface Meter {
  bytes: number;
  roundTripMs?: number;
  /** Whether each second's report carries a ping. */
  pinging: boolean;
}

export interface TransportListener {
  message(down: Down): void;
  /** The game's continuous sound comes on this track. */
  track?(stream: MediaStream): void;
  /** The transport died. This is not called after close(). */
  lost(): void;
}

export class Transport {
  private readonly assembler = new Assembler();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private readonly listening: Listening;
  private closed = false;
  private piecesSent = 0;
  private silentTicks = 0;
  private lossyTicksLeft = 0;
  private unreportedLoss = false;
  private unreportedBytes = 0;
  private lastArrival?: number;
  private ping = { number: 0, sentAt: 0 };

  constructor(
    private readonly wire: Wire,
    private readonly meter: Meter,
    private readonly listener: TransportListener,
  ) {
    this.listening = new Listening(
      wire.trackSlot,
      (up) => this.send(up),
      (track) => this.closed || listener.track?.(track),
    );
    wire.listen(
      (datagram) => this.receive(datagram),
      () => this.fail(),
    );
  }

  send(up: Up): void {
    const message = encodeUp(up);
    if (message.length > MAX_UP_BYTES) throw new Error(`a message of ${message.length} bytes is too large`);
    const pieces = split(message, this.piecesSent);
    this.piecesSent += pieces.length;
    for (const piece of pieces) {
      this.transmit(encodePiece(piece));
      for (const delay of this.repeatDelays(up, pieces.length)) {
        setTimeout(() => this.transmit(encodePiece({ ...piece, repeat: true })), delay);
      }
    }
  }

  /** Whether continuous sound is wanted. Nothing is said to a game that has none. */
  listen(wanted: boolean): void {
    this.listening.want(wanted);
  }

  /** Asks for a prompt sign of life, as a transport often dies while the page is hidden. */
  probe(): void {
    this.silentTicks = Math.max(this.silentTicks, SILENT_TICKS_ALLOWED - PROBE_TICKS);
    this.report(true);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.ticker);
    this.wire.close();
  }

  private repeatDelays(up: Up, pieceCount: number): number[] {
    if (this.wire.path === "websocket" || up.input?.touch_move) return [];
    if (up.input) return INPUT_REPEATS_MS;
    return this.lossyTicksLeft > 0 && pieceCount === 1 ? LOSSY_REPEATS_MS : [];
  }

  private transmit(datagram: Uint8Array): void {
    if (this.closed) return;
    this.meter.bytes += datagram.length;
    this.wire.send(datagram);
  }

  private receive(datagram: Uint8Array): void {
    if (this.closed) return;
    this.meter.bytes += datagram.length;
    this.silentTicks = 0;
    let downs: Down[];
    try {
      downs = this.assemble(datagram);
    } catch (error) {
      console.warn("tilecast: dropping the transport:", error);
      this.fail();
      return;
    }
    for (const down of downs) {
      if (down.heartbeat?.ping === this.ping.number) this.meter.roundTripMs = Date.now() - this.ping.sentAt;
      this.listening.receive(down);
      if (!this.closed) this.listener.message(down);
    }
  }

  private assemble(datagram: Uint8Array): Down[] {
    const before = this.assembler.pieces;
    const { messages, loss } = this.assembler.add(decodePiece(datagram));
    if (this.assembler.pieces > before) this.lastArrival = Date.now();
    const firstLoss = loss && this.lossyTicksLeft === 0;
    if (loss) {
      this.unreportedLoss = true;
      this.lossyTicksLeft = LOSSY_TICKS;
    }
    for (const message of messages) this.unreportedBytes += message.length;
    if (firstLoss || this.unreportedBytes >= REPORT_EVERY_BYTES) this.report(false);
    return messages.map(decodeDown);
  }

  private tick(): void {
    void this.wire.trackSlot?.takeBytes().then((bytes) => {
      this.meter.bytes += bytes;
    });
    if (this.lossyTicksLeft > 0) this.lossyTicksLeft--;
    if (++this.silentTicks > SILENT_TICKS_ALLOWED) this.fail();
    else this.report(this.meter.pinging);
  }

  private report(withPing: boolean): void {
    const now = Date.now();
    if (withPing) this.ping = { number: this.ping.number + 1, sentAt: now };
    this.send({
      report: {
        pieces: this.assembler.pieces,
        loss: this.unreportedLoss || undefined,
        ping: withPing ? this.ping.number : undefined,
        waited_ms: Math.max(0, now - (this.lastArrival ?? now)) || undefined,
      },
    });
    this.unreportedLoss = false;
    this.unreportedBytes = 0;
  }

  private fail(): void {
    if (this.closed) return;
    this.close();
    this.listener.lost();
  }
}
