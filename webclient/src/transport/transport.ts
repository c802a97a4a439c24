// The player's end of one connection: see docs/protocol.md.

import { type Down, decodeDown, EndReason, encodeUp, type Piece, type Up } from "../gen/play.ts";
import { Listening } from "./listening.ts";
import { Assembler, split } from "./pieces.ts";
import type { Path, Wire } from "./wire.ts";
import { Wires } from "./wires.ts";

const MAX_UP_BYTES = 64 << 10;
const REPORT_EVERY_BYTES = 2048;
const REPORT_WITHIN_MS = 1000;
/** With nothing to report, a report is only a sign of life, and waits for the agent's next heartbeat. */
const IDLE_REPORT_MS = 2500;
/** An input of up to this size leaves its piece room for a report. */
const SHARED_INPUT_BYTES = 100;
// A lost packet is resent only after 400 ms or more, so after a loss spare copies follow close behind.
const INPUT_REPEATS_MS = [8, 24];
const OTHER_REPEATS_MS = [8];

// Time is counted in ticks of a timer, which stops with a frozen page. By the clock, a page
// that thaws would blame the agent for a silence whose messages are still in its queue.
const TICK_MS = 1000;
const STALLED_TICKS = 3;
const SILENT_TICKS_ALLOWED = 6;
const PROBE_TICKS = 2;
const LOSSY_TICKS = 60;

/** Counters that outlast a connection. */
export interface Meter {
  bytes: number;
  roundTripMs?: number;
  /** Whether a ping goes each second. */
  pinging: boolean;
}

export interface TransportListener {
  message(down: Down): void;
  /** The game's continuous sound comes on this track. */
  track?(stream: MediaStream): void;
  /** The connection has gone on over another wire. */
  switched?(): void;
  /** The transport died. This is not called after close(). */
  lost(): void;
}

export class Transport {
  private readonly assembler = new Assembler();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private readonly wires: Wires;
  private readonly listening: Listening;
  private closed = false;
  private quitting = false;
  /** Set while fresh wires are looked for. */
  private renewal?: AbortController;
  private piecesSent = 0;
  /** Pieces beyond a gap do not end a silence: a path may let small packets through, and no picture. */
  private silence = { ticks: 0, allowed: SILENT_TICKS_ALLOWED };
  private lossyTicksLeft = 0;
  private unreportedLoss = false;
  private unreportedBytes = 0;
  private reportedAt = Date.now();
  private reportTimer?: ReturnType<typeof setTimeout>;
  private lastArrival?: number;
  private ping = { number: 0, sentAt: 0 };

  constructor(
    wire: Wire,
    private readonly meter: Meter,
    private readonly listener: TransportListener,
  ) {
    this.listening = new Listening(
      wire.trackSlot,
      (up) => this.send(up),
      (track) => this.closed || listener.track?.(track),
    );
    this.wires = new Wires(wire, {
      pieces: () => this.assembler.pieces,
      piece: (piece) => this.receive(piece),
      count: (bytes) => {
        meter.bytes += bytes;
      },
      switched: () => this.switched(),
      lost: () => this.fail(),
    });
  }

  /** The one in use now. */
  get path(): Path {
    return this.wires.current.path;
  }

  send(up: Up): void {
    const message = encodeUp(up);
    if (message.length > MAX_UP_BYTES) throw new Error(`a message of ${message.length} bytes is too large`);
    this.quitting ||= up.quit !== undefined;
    const pieces = split(message, this.piecesSent);
    this.piecesSent += pieces.length;
    // A report that shares an input's packet saves one of its own.
    if (up.input && message.length <= SHARED_INPUT_BYTES && this.reportComesSoon()) {
      pieces[0] = { ...pieces[0], before: [message], data: encodeUp(this.takeReport(false)) };
    }
    for (const piece of pieces) {
      this.wires.send(piece);
      for (const delay of this.repeatDelays(up, pieces.length)) {
        setTimeout(() => this.wires.send({ ...piece, repeat: true }), delay);
      }
    }
  }

  /** Whether continuous sound is wanted. Nothing is said to a game that has none. */
  listen(wanted: boolean): void {
    this.listening.want(wanted);
  }

  /** Asks for a prompt sign of life, as a transport often dies while the page is hidden. */
  probe(): void {
    this.silence.allowed = Math.min(this.silence.allowed, this.silence.ticks + PROBE_TICKS);
    this.report(true);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.ticker);
    clearTimeout(this.reportTimer);
    this.renewal?.abort();
    this.wires.close();
  }

  private repeatDelays(up: Up, pieceCount: number): number[] {
    if (this.lossyTicksLeft === 0 || pieceCount > 1 || this.path === "websocket") return [];
    if (up.input?.touch_move) return [];
    return up.input ? INPUT_REPEATS_MS : OTHER_REPEATS_MS;
  }

  private receive(piece: Piece): void {
    let downs: Down[];
    try {
      downs = this.assemble(piece);
    } catch (error) {
      console.warn("tilecast: dropping the transport:", error);
      this.fail();
      return;
    }
    for (const down of downs) {
      if (down.heartbeat?.ping === this.ping.number) this.meter.roundTripMs = Date.now() - this.ping.sentAt;
      // A node that drains takes a request for the seat to mean that this connection is dead.
      if (this.renewal && down.end?.reason === EndReason.END_REASON_TAKEN_OVER) this.fail();
      this.listening.receive(down);
      if (!this.closed) this.listener.message(down);
    }
  }

  private assemble(piece: Piece): Down[] {
    const before = this.assembler.pieces;
    const { messages, loss } = this.assembler.add(piece);
    if (this.assembler.pieces > before) {
      this.lastArrival = Date.now();
      this.silence = { ticks: 0, allowed: SILENT_TICKS_ALLOWED };
    }
    const firstLoss = loss && this.lossyTicksLeft === 0;
    this.unreportedLoss ||= loss;
    if (loss || piece.loss) this.lossyTicksLeft = LOSSY_TICKS;
    if (messages.length > 0 && this.unreportedBytes === 0) {
      this.reportAfter(this.reportedAt + REPORT_WITHIN_MS - Date.now());
    }
    for (const message of messages) this.unreportedBytes += message.length;
    if (firstLoss || this.unreportedBytes >= REPORT_EVERY_BYTES) this.report(false);
    return messages.map(decodeDown);
  }

  /** The report has the agent tell the server of the new path. */
  private switched(): void {
    this.report(false);
    this.listening.useSlot(this.wires.current.trackSlot);
    this.listener.switched?.();
  }

  private tick(): void {
    void this.wires.current.trackSlot?.takeBytes().then((bytes) => {
      this.meter.bytes += bytes;
    });
    if (this.lossyTicksLeft > 0) this.lossyTicksLeft--;
    if (++this.silence.ticks > this.silence.allowed) this.fail();
    else if (this.silence.ticks > STALLED_TICKS) void this.renew();
    else if (this.meter.pinging) this.report(true);
  }

  /** Leaves a channel that brings no pictures. If that fails, the silence ends the transport. */
  private async renew(): Promise<void> {
    const { pieces } = this.assembler;
    const { renew } = this.wires.current;
    if (!renew || pieces === 0 || this.renewal || this.quitting) return;
    this.renewal = new AbortController();
    const wire = await renew(this.renewal.signal).catch(() => undefined);
    this.renewal = undefined;
    if (wire && this.assembler.pieces === pieces) this.wires.switchTo(wire);
    else wire?.close();
  }

  private reportComesSoon(): boolean {
    const waited = Date.now() - this.reportedAt;
    return (
      this.unreportedBytes >= REPORT_EVERY_BYTES / 4 ||
      (this.unreportedBytes > 0 && waited > REPORT_WITHIN_MS / 2)
    );
  }

  private reportAfter(ms: number): void {
    clearTimeout(this.reportTimer);
    if (!this.closed) this.reportTimer = setTimeout(() => this.report(false), Math.max(0, ms));
  }

  private report(withPing: boolean): void {
    this.send(this.takeReport(withPing));
  }

  private takeReport(withPing: boolean): Up {
    const now = Date.now();
    if (withPing) this.ping = { number: this.ping.number + 1, sentAt: now };
    const report = {
      pieces: this.assembler.pieces,
      loss: this.unreportedLoss || undefined,
      ping: withPing ? this.ping.number : undefined,
      waited_ms: Math.max(0, now - (this.lastArrival ?? now)) || undefined,
    };
    this.unreportedLoss = false;
    this.unreportedBytes = 0;
    this.reportedAt = now;
    this.reportAfter(IDLE_REPORT_MS);
    return { report };
  }

  private fail(): void {
    if (this.closed) return;
    this.close();
    this.listener.lost();
  }
}
