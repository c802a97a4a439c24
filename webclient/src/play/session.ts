// One session of one game, over as many connections as it takes.

import { ApiError } from "../api.ts";
import type { Down, End, Input, Up } from "../gen/play.ts";
import type { BlockCache } from "../tile/cache.ts";
import { Decoder, type Picture } from "../tile/decoder.ts";
import type { Connection } from "../transport/dial.ts";
import { type Meter, Transport } from "../transport/transport.ts";
import type { Path, Wire } from "../transport/wire.ts";
import { Pressed } from "./pressed.ts";
import { BackOff, queueDelay } from "./retry.ts";
import { type Detail, SAVE_TROUBLES, STATE_AFTER_END, STATE_AFTER_REFUSAL, type State } from "./states.ts";

const PROTOCOL_VERSION = 1;
const MAX_BAD_STREAMS = 3;
/** An agent waits up to 3 s for the store before it answers. */
const QUIT_TIMEOUT_MS = 8000;
/** For this long a move, or a first connection that fails, is not worth a word to the player. */
const QUIET_MS = 3000;

const STATE_AFTER_RETRIES: Partial<Record<State, State>> = { refused: "refused", savesWaiting: "savesStuck" };

export interface SessionListener {
  state(state: State, detail: Detail): void;
  picture(picture: Picture): void;
  /** Every message but frames, moves and the end. */
  message(down: Down): void;
  /** The game's continuous sound comes on this track, until the connection ends. */
  track?(stream: MediaStream): void;
}

export class Session {
  readonly meter: Meter = { bytes: 0, pinging: false };
  /** Until start(), that of a game that is not running. */
  state: State = "ended";
  private wire?: Wire;
  private transport?: Transport;
  private detail: Detail = {};
  /** Aborted when a connection that is still being made is no longer wanted. */
  private attempt?: AbortController;
  /** The player has asked to play here, and no server has got the request yet. */
  private asked = false;
  private readonly backOff = new BackOff();
  private readonly pressed = new Pressed();
  private moveTimer?: ReturnType<typeof setTimeout>;
  private badStreams = 0;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private connectWhenShown = false;
  private inputsSent = 0;
  private bytesPerSecond = 0;
  private hidden = false;
  private paused = false;
  private audible = false;

  constructor(
    private readonly dial: (reconnect: boolean, signal: AbortSignal) => Promise<Connection>,
    private readonly cache: Promise<BlockCache>,
    private readonly listener: SessionListener,
  ) {}

  get path(): Path | undefined {
    return this.wire?.path;
  }

  /** Whether the player's keys count: during a move they are kept for the next node. */
  get live(): boolean {
    return this.state === "playing" || this.state === "moving";
  }

  start(): void {
    this.prepare();
    this.backOff.reset();
    this.badStreams = 0;
    this.asked = true;
    void this.connect();
  }

  /** Says "connecting", ahead of a start() that waits for something else. */
  prepare(): void {
    this.close();
    this.enter("connecting");
  }

  /** Leaves the game held on the server, or gives up the position in the queue. */
  close(): void {
    clearTimeout(this.moveTimer);
    this.hangUp();
  }

  private hangUp(): void {
    this.attempt?.abort();
    this.connectWhenShown = false;
    clearTimeout(this.retryTimer);
    this.transport?.close();
    this.transport = undefined;
  }

  /** Frees the seat. It ends in "quit", or in "quitUnanswered" if a running game's node gave no word. */
  quit(): void {
    if (this.state === "quitting") return;
    if (!this.transport) {
      this.stop(this.state === "reconnecting" ? "quitUnanswered" : "quit");
      return;
    }
    this.transport.send({ quit: {} });
    this.retryTimer = setTimeout(() => this.stop("quitUnanswered"), QUIT_TIMEOUT_MS);
    this.enter("quitting");
  }

  /** Lost unless there is a connection. */
  send(message: Up): void {
    this.transport?.send(message);
  }

  restart(): void {
    this.transport?.send({ restart: {} });
  }

  saveSlot(number: number): void {
    this.transport?.send({ save_slot: { number } });
  }

  loadSlot(number: number): void {
    this.transport?.send({ load_slot: { number } });
  }

  input(input: Input): void {
    this.pressed.note(input);
    if (this.state === "playing") this.transport?.send({ input: { number: ++this.inputsSent, ...input } });
  }

  setBytesPerSecond(bytesPerSecond: number): void {
    this.bytesPerSecond = bytesPerSecond;
    this.transport?.send({ data_saver: { bytes_per_second: bytesPerSecond } });
  }

  setPaused(paused: boolean): void {
    if (paused !== this.paused) this.input({ paused });
    this.paused = paused;
  }

  /** Continuous sound is sent only while somebody can hear it. */
  setAudible(audible: boolean): void {
    this.audible = audible;
    this.transport?.listen(audible && !this.hidden);
  }

  /** A hidden page connects only to keep its position in the queue: another page may be in use. */
  setHidden(hidden: boolean): void {
    this.hidden = hidden;
    this.setAudible(this.audible);
    if (hidden) return;
    this.transport?.probe();
    if (!this.connectWhenShown) return;
    this.backOff.reset();
    void this.connect();
  }

  private async connect(): Promise<void> {
    this.connectWhenShown = this.hidden && this.state !== "full";
    if (this.connectWhenShown) return;
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    const began = Date.now();
    try {
      const [connection, cache] = await Promise.all([this.dial(!this.asked, signal), this.cache]);
      if (signal.aborted) connection.wire.close();
      else this.greet(connection, cache);
    } catch (error) {
      if (!signal.aborted) this.dialFailed(error, Date.now() - began);
    }
  }

  private greet({ wire, ticket }: Connection, cache: BlockCache): void {
    const decoder = new Decoder(cache);
    this.wire = wire;
    this.inputsSent = 0;
    this.transport = new Transport(wire, this.meter, {
      message: (down) => (down.frame ? this.decode(decoder, cache, down.frame.data) : this.receive(down)),
      track: (stream) => this.listener.track?.(stream),
      lost: () => (this.state === "quitting" ? this.stop("quitUnanswered") : this.retry("reconnecting")),
    });
    this.transport.send({
      hello: {
        version: PROTOCOL_VERSION,
        ticket,
        cache_list: cache.list(),
        bytes_per_second: this.bytesPerSecond || undefined,
      },
    });
    this.setAudible(this.audible);
    this.asked = false;
  }

  private dialFailed(error: unknown, requestMs: number): void {
    const refusal = error instanceof ApiError ? error : undefined;
    const final = refusal && STATE_AFTER_REFUSAL.get(refusal.code);
    if (final) this.stop(final);
    else if (refusal?.code === "no_seat") this.waitInQueue(refusal.position, requestMs);
    else if (refusal?.code === "saves_waiting") this.awaitSaves();
    else if (!this.asked || this.backOff.elapsed + requestMs < QUIET_MS) this.retry(this.state, this.detail);
    else this.retry(refusal ? "refused" : "unreachable", { cause: refusal?.message });
  }

  private waitInQueue(position: number | undefined, requestMs: number): void {
    this.asked = false;
    this.backOff.reset();
    this.connectAfter(queueDelay(position, requestMs));
    this.enter("full", { position });
  }

  /** The wait gets its full time, whatever failed before it. */
  private awaitSaves(): void {
    if (this.state !== "savesWaiting") this.backOff.reset();
    this.retry("savesWaiting");
  }

  private retry(state: State, detail?: Detail): void {
    const delay = this.backOff.next();
    if (delay === undefined) {
      this.stop(STATE_AFTER_RETRIES[state] ?? "unreachable", { cause: detail?.cause });
      return;
    }
    this.connectAfter(delay);
    this.enter(state, detail);
  }

  private connectAfter(ms: number): void {
    this.hangUp();
    this.retryTimer = setTimeout(() => void this.connect(), ms);
  }

  private move(): void {
    this.close();
    this.enter("moving");
    this.moveTimer = setTimeout(() => this.state === "moving" && this.enter("reconnecting"), QUIET_MS);
    void this.connect();
  }

  private receive(down: Down): void {
    const quitting = this.state === "quitting";
    if (down.end) this.end(down.end);
    // A game that moves has been stored.
    else if (down.move && quitting) this.stop("quit");
    else if (down.move) this.move();
    else {
      if (down.welcome && !quitting) this.welcome();
      this.listener.message(down);
    }
  }

  private end({ reason, detail, save }: End): void {
    const state = this.state === "quitting" ? "quit" : reason && STATE_AFTER_END[reason];
    this.stop(state ?? "ended", { cause: detail, save: save && SAVE_TROUBLES[save] });
  }

  /** The agent releases every key when a connection ends. */
  private welcome(): void {
    const held = this.state === "moving" ? this.pressed.again() : [];
    this.backOff.reset();
    this.enter("playing");
    if (this.paused) this.input({ paused: true });
    for (const input of held) this.input(input);
  }

  private decode(decoder: Decoder, cache: BlockCache, data: Uint8Array = new Uint8Array(0)): void {
    let picture: Picture | null;
    try {
      picture = decoder.decode(data);
    } catch (error) {
      console.warn("tilecast: restarting the picture:", error);
      // Streams that all fail from their first frame are in a format that this page does not know.
      if (++this.badStreams > MAX_BAD_STREAMS) this.stop("outdated", { cause: String(error) });
      else this.transport?.send({ picture_reset: { cache_list: cache.list() } });
      return;
    }
    if (!picture) return;
    this.badStreams = 0;
    this.listener.picture(picture);
  }

  private stop(state: State, detail?: Detail): void {
    this.close();
    this.enter(state, detail);
  }

  private enter(state: State, detail: Detail = {}): void {
    const same =
      state === this.state && detail.cause === this.detail.cause && detail.position === this.detail.position;
    if (same) return;
    this.state = state;
    this.detail = detail;
    this.listener.state(state, detail);
  }
}
