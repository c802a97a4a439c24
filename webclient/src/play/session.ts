// One visit to one game, over as many connections as it takes.

import { ApiError } from "../api.ts";
import { type Down, EndReason, type Input } from "../gen/play.ts";
import type { Connection } from "../link/dial.ts";
import { Link, type Meter } from "../link/link.ts";
import type { Path, Wire } from "../link/wire.ts";
import type { BlockCache } from "../tile/cache.ts";
import { Decoder, type Picture } from "../tile/decoder.ts";

const PROTOCOL_VERSION = 1;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
// About as long as the server holds a dropped game.
const MAX_RECONNECTS = 80;
const MAX_BAD_STREAMS = 3;
const QUIT_GRACE_MS = 2000;

/** In the first four the session goes on by itself. In the rest it waits for start(). */
export type State =
  | "connecting"
  | "playing"
  | "reconnecting"
  | "full"
  | "addressFull"
  | "loggedOut"
  | "disabled"
  | "unreachable"
  | "refused"
  | "unknownGame"
  | "ended"
  | "crashed"
  | "takenOver"
  | "idle"
  | "endedByOperator"
  | "shutdown"
  | "outdated";

const STATE_AFTER_END: Partial<Record<EndReason, State>> = {
  [EndReason.END_REASON_FAULT]: "crashed",
  [EndReason.END_REASON_TAKEN_OVER]: "takenOver",
  [EndReason.END_REASON_REFUSED]: "outdated",
  [EndReason.END_REASON_SHUTDOWN]: "shutdown",
  [EndReason.END_REASON_IDLE]: "idle",
  [EndReason.END_REASON_OPERATOR]: "endedByOperator",
};

const STATE_AFTER_REFUSAL = new Map<string, State>([
  ["unknown_game", "unknownGame"],
  ["address_full", "addressFull"],
  ["login_required", "loggedOut"],
  ["disabled", "disabled"],
  ["replaced", "takenOver"],
  ["bad_request", "outdated"],
]);

export interface SessionListener {
  state(state: State, detail?: string): void;
  picture(picture: Picture): void;
  /** Every message but frames and the end. */
  message(down: Down): void;
}

export class Session {
  readonly meter: Meter = { bytes: 0, pinging: false };
  state: State = "connecting";
  private wire?: Wire;
  private link?: Link;
  /** Changes when a connection that is still being made is no longer wanted. */
  private attempt = 0;
  private failures = 0;
  private badStreams = 0;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private connectWhenShown = false;
  private afterQuit?: () => void;
  private inputsSent = 0;
  private bytesPerSecond = 0;
  private hidden = false;
  private paused = false;

  constructor(
    private readonly dial: (reconnect: boolean) => Promise<Connection>,
    private readonly cache: Promise<BlockCache>,
    private readonly listener: SessionListener,
  ) {}

  get path(): Path | undefined {
    return this.wire?.path;
  }

  start(): void {
    this.close();
    this.failures = this.badStreams = 0;
    this.enter("connecting");
    void this.connect();
  }

  /** Leaves the game held on the server. */
  close(): void {
    this.attempt++;
    this.connectWhenShown = false;
    this.afterQuit = undefined;
    clearTimeout(this.retryTimer);
    this.link?.close();
    this.link = undefined;
  }

  /** Frees the seat, then calls `done`. */
  quit(done: () => void): void {
    if (this.afterQuit) return;
    const finish = () => {
      this.close();
      done();
    };
    if (!this.link) {
      finish();
      return;
    }
    this.afterQuit = finish;
    this.retryTimer = setTimeout(finish, QUIT_GRACE_MS);
    this.link.send({ quit: {} });
  }

  restart(): void {
    this.link?.send({ restart: {} });
  }

  saveSlot(number: number): void {
    this.link?.send({ save_slot: { number } });
  }

  loadSlot(number: number): void {
    this.link?.send({ load_slot: { number } });
  }

  input(input: Input): void {
    if (this.state === "playing") this.link?.send({ input: { number: ++this.inputsSent, ...input } });
  }

  setBytesPerSecond(bytesPerSecond: number): void {
    this.bytesPerSecond = bytesPerSecond;
    this.link?.send({ data_saver: { bytes_per_second: bytesPerSecond } });
  }

  setPaused(paused: boolean): void {
    if (paused !== this.paused) this.input({ paused });
    this.paused = paused;
  }

  /** A hidden page never connects, as that would take the seat from a page that is in use. */
  setHidden(hidden: boolean): void {
    this.hidden = hidden;
    if (hidden) return;
    this.link?.probe();
    if (this.connectWhenShown) void this.connect();
  }

  private async connect(): Promise<void> {
    this.connectWhenShown = this.hidden;
    if (this.hidden) return;
    const attempt = ++this.attempt;
    try {
      const unaided = this.state === "reconnecting";
      const [connection, cache] = await Promise.all([this.dial(unaided), this.cache]);
      if (attempt === this.attempt) this.greet(connection, cache);
      else connection.wire.close();
    } catch (error) {
      if (attempt === this.attempt) this.dialFailed(error);
    }
  }

  private greet({ wire, ticket }: Connection, cache: BlockCache): void {
    const decoder = new Decoder(cache);
    this.wire = wire;
    this.inputsSent = 0;
    this.link = new Link(wire, this.meter, {
      message: (down) => (down.frame ? this.decode(decoder, cache, down.frame.data) : this.receive(down)),
      lost: () => (this.afterQuit ? this.afterQuit() : this.retry("reconnecting")),
    });
    this.link.send({
      hello: {
        version: PROTOCOL_VERSION,
        ticket,
        cache_list: cache.list(),
        bytes_per_second: this.bytesPerSecond || undefined,
      },
    });
  }

  private dialFailed(error: unknown): void {
    const refusal = error instanceof ApiError ? error : undefined;
    const final = refusal && STATE_AFTER_REFUSAL.get(refusal.code);
    if (final) this.stop(final);
    else if (refusal?.code === "no_seat") this.retry("full");
    else if (this.state === "connecting") this.stop(refusal ? "refused" : "unreachable", refusal?.message);
    else this.retry("reconnecting");
  }

  private retry(state: "reconnecting" | "full"): void {
    this.close();
    const backOff = state === "full" ? LONGEST_RETRY_MS : FIRST_RETRY_MS * 2 ** this.failures++;
    if (this.failures > MAX_RECONNECTS) {
      this.enter("unreachable");
      return;
    }
    // The spread keeps the players of a restarted server from all returning at once.
    const delay = Math.min(backOff, LONGEST_RETRY_MS) * (1 - Math.random() / 2);
    this.retryTimer = setTimeout(() => void this.connect(), delay);
    this.enter(state);
  }

  private receive(down: Down): void {
    if (down.end) {
      if (this.afterQuit) this.afterQuit();
      else this.stop((down.end.reason && STATE_AFTER_END[down.end.reason]) ?? "ended", down.end.detail);
      return;
    }
    if (down.welcome) {
      this.failures = 0;
      this.enter("playing");
      if (this.paused) this.input({ paused: true });
    }
    this.listener.message(down);
  }

  private decode(decoder: Decoder, cache: BlockCache, data: Uint8Array = new Uint8Array(0)): void {
    let picture: Picture | null;
    try {
      picture = decoder.decode(data);
    } catch (error) {
      console.warn("tilecast: restarting the picture:", error);
      // Streams that all fail from their first frame are in a format that this page does not know.
      if (++this.badStreams > MAX_BAD_STREAMS) this.stop("outdated", String(error));
      else this.link?.send({ picture_reset: { cache_list: cache.list() } });
      return;
    }
    if (!picture) return;
    this.badStreams = 0;
    this.listener.picture(picture);
  }

  private stop(state: State, detail?: string): void {
    this.close();
    this.enter(state, detail);
  }

  private enter(state: State, detail?: string): void {
    if (state === this.state && state !== "connecting") return;
    this.state = state;
    this.listener.state(state, detail);
  }
}
