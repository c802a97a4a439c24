// One session of one game, over as many connections as it takes.
// Its phase is what it is doing. Its state is what the player is told, which may last through many phases.

import { ApiError } from "../api.ts";
import type { Down, End, Input, Up } from "../gen/play.ts";
import type { BlockCache } from "../tile/cache.ts";
import type { Picture } from "../tile/decoder.ts";
import { type Connection, NoPathError } from "../transport/dial.ts";
import type { Meter } from "../transport/transport.ts";
import type { Path } from "../transport/wire.ts";
import { AgentConnection } from "./connection.ts";
import { connectionOf, leave, type Phase, Search, searchOf } from "./phase.ts";
import { Pressed } from "./pressed.ts";
import { queueDelay } from "./retry.ts";
import {
  type Detail,
  isQueued,
  SAVE_TROUBLES,
  STATE_AFTER_END,
  STATE_AFTER_REFUSAL,
  type State,
} from "./states.ts";

/** An agent waits up to 3 s for the store before it answers. */
const QUIT_TIMEOUT_MS = 8000;
/** For this long a move, or a first connection that fails, is not worth a word to the player. */
const QUIET_MS = 3000;
/** A server outlives its agent by a moment, in which it would only put the player in its queue. */
const STOPPING_MS = 2000;

const STATE_AFTER_RETRIES: Partial<Record<State, State>> = {
  refused: "refused",
  noPath: "noPath",
  savesWaiting: "savesStuck",
};

/** What these states say is news from the server, which no longer holds once that has stopped answering. */
const STATE_WITHOUT_SERVER: Partial<Record<State, State>> = {
  full: "queueAway",
  savesWaiting: "reconnecting",
};

export interface SessionListener {
  state(state: State, detail: Detail): void;
  picture(picture: Picture): void;
  /** Every message but frames, moves and the end. */
  message(down: Down): void;
  /** The game's continuous sound comes on this track, until the connection ends. */
  track?(stream: MediaStream): void;
  /** The connection has gone on over another path. */
  switched?(): void;
}

export class Session {
  readonly meter: Meter = { bytes: 0, pinging: false };
  /** Until start(), that of a game that is not running. */
  state: State = "ended";
  private detail: Detail = {};
  private phase: Phase = { name: "stopped" };
  private readonly pressed = new Pressed();
  /** How the page stands, which each new connection is told. */
  private readonly page = { bytesPerSecond: 0, hidden: false, paused: false, audible: false };

  constructor(
    private readonly dial: (reconnect: boolean, signal: AbortSignal) => Promise<Connection>,
    private readonly cache: Promise<BlockCache>,
    private readonly listener: SessionListener,
  ) {}

  get path(): Path | undefined {
    return connectionOf(this.phase)?.path;
  }

  /** Whether the player's keys count: during a move they are kept for the next node. */
  get live(): boolean {
    return this.state === "playing" || this.state === "moving";
  }

  start(): void {
    this.prepare();
    void this.connect(new Search(true));
  }

  /** Says "connecting", ahead of a start() that waits for something else. */
  prepare(): void {
    this.stop("connecting");
  }

  /** Leaves the game held on the server, or gives up the position in the queue. */
  close(): void {
    this.become({ name: "stopped" });
  }

  /** Frees the seat. It ends in "quit", or in "quitUnanswered" if a running game's node gave no word. */
  quit(): void {
    if (this.phase.name === "quitting") return;
    const connection = connectionOf(this.phase);
    if (!connection) {
      this.stop(this.state === "reconnecting" ? "quitUnanswered" : "quit");
      return;
    }
    this.send({ quit: {} });
    const timer = setTimeout(() => this.stop("quitUnanswered"), QUIT_TIMEOUT_MS);
    this.become({ name: "quitting", connection, timer });
    this.tell("quitting");
  }

  /** Lost unless there is a connection. */
  send(message: Up): void {
    connectionOf(this.phase)?.transport.send(message);
  }

  input(input: Input): void {
    this.pressed.note(input);
    if (this.phase.name === "playing") this.phase.connection.input(input);
  }

  setBytesPerSecond(bytesPerSecond: number): void {
    this.page.bytesPerSecond = bytesPerSecond;
    this.send({ data_saver: { bytes_per_second: bytesPerSecond } });
  }

  setPaused(paused: boolean): void {
    if (paused !== this.page.paused) this.input({ paused });
    this.page.paused = paused;
  }

  /** Continuous sound is sent only while somebody can hear it. */
  setAudible(audible: boolean): void {
    this.page.audible = audible;
    this.askForSound();
  }

  setHidden(hidden: boolean): void {
    this.page.hidden = hidden;
    this.askForSound();
    if (hidden) return;
    connectionOf(this.phase)?.transport.probe();
    if (this.phase.name !== "hidden") return;
    this.phase.search.backOff.reset();
    void this.connect(this.phase.search);
  }

  private askForSound(): void {
    connectionOf(this.phase)?.transport.listen(this.page.audible && !this.page.hidden);
  }

  /** A hidden page connects only to keep its position in the queue: another page may be in use. */
  private async connect(search: Search): Promise<void> {
    if (this.page.hidden && !isQueued(this.state)) {
      this.become({ name: "hidden", search });
      return;
    }
    const attempt = new AbortController();
    this.become({ name: "dialling", search, attempt });
    const { signal } = attempt;
    const began = Date.now();
    try {
      const [dialled, cache] = await Promise.all([this.dial(!search.asked, signal), this.cache]);
      if (signal.aborted) dialled.wire.close();
      else this.greet(search, dialled, cache);
    } catch (error) {
      if (!signal.aborted) this.dialFailed(search, error, Date.now() - began);
    }
  }

  private greet(search: Search, { wire, ticket }: Connection, cache: BlockCache): void {
    const connection = new AgentConnection(wire, cache, this.meter, {
      message: (down) => this.receive(down),
      picture: (picture) => this.listener.picture(picture),
      track: (stream) => this.listener.track?.(stream),
      undecodable: (error) => this.stop("outdated", { cause: String(error) }),
      switched: () => this.listener.switched?.(),
      lost: () => this.lost(),
    });
    this.become({ name: "greeting", search, connection });
    connection.greet(ticket, this.page.bytesPerSecond);
    this.askForSound();
    search.asked = false;
  }

  private lost(): void {
    if (this.phase.name === "quitting") this.stop("quitUnanswered");
    else this.retry(searchOf(this.phase) ?? new Search(false), "reconnecting");
  }

  private dialFailed(search: Search, error: unknown, requestMs: number): void {
    const refusal = error instanceof ApiError ? error : undefined;
    const final = refusal && STATE_AFTER_REFUSAL.get(refusal.code);
    const quiet = search.backOff.elapsed + requestMs < QUIET_MS;
    const withoutServer = STATE_WITHOUT_SERVER[this.state];
    if (final) this.stop(final);
    else if (refusal?.code === "no_seat") this.waitInQueue(search, refusal.position, requestMs);
    else if (refusal?.code === "saves_waiting") this.awaitSaves(search);
    else if (refusal?.code === "host_away") this.awaitHost(search);
    else if (quiet) this.retry(search, this.state, this.detail);
    else if (error instanceof NoPathError) this.retry(search, "noPath", { cause: error.message });
    else if (search.asked)
      this.retry(search, refusal ? "refused" : "unreachable", { cause: refusal?.message });
    else if (search.shutdown) this.retry(search, "shutdown", search.shutdown);
    else if (withoutServer) this.retry(search, withoutServer);
    else this.retry(search, this.state, this.detail);
  }

  private waitInQueue(search: Search, position: number | undefined, requestMs: number): void {
    search.asked = false;
    search.backOff.reset();
    this.connectAfter(search, queueDelay(position, requestMs));
    this.tell("full", { position });
  }

  /** The wait gets its full time, whatever failed before it. */
  private awaitSaves(search: Search): void {
    if (this.state !== "savesWaiting") search.backOff.reset();
    this.retry(search, "savesWaiting");
  }

  /** There is no need to give up: the invite ends if its host stays away. */
  private awaitHost(search: Search): void {
    search.backOff.reset();
    this.retry(search, "hostAway");
  }

  private retry(search: Search, state: State, detail?: Detail): void {
    const delay = search.backOff.next();
    if (delay === undefined) {
      this.stop(STATE_AFTER_RETRIES[state] ?? "unreachable", { cause: detail?.cause, save: detail?.save });
      return;
    }
    this.connectAfter(search, delay);
    this.tell(state, detail);
  }

  private connectAfter(search: Search, ms: number): void {
    this.become({ name: "waiting", search, timer: setTimeout(() => void this.connect(search), ms) });
  }

  private receive(down: Down): void {
    if (down.end) this.end(down.end);
    else if (down.move) this.move();
    else {
      if (down.welcome && this.phase.name === "greeting") this.welcome(this.phase.connection);
      this.listener.message(down);
    }
  }

  private end({ reason, detail, save }: End): void {
    const state = this.phase.name === "quitting" ? "quit" : reason && STATE_AFTER_END[reason];
    const told = { cause: detail, save: save && SAVE_TROUBLES[save] };
    if (state === "shutdown") this.awaitRestart(told);
    else this.stop(state ?? "ended", told);
  }

  /** After a restart, the player's seat is theirs only if they ask in time. */
  private awaitRestart(told: Detail): void {
    const search = new Search(false);
    search.shutdown = told;
    this.connectAfter(search, STOPPING_MS);
    this.tell("shutdown", told);
  }

  private move(): void {
    // A game that moves has been stored.
    if (this.phase.name === "quitting") {
      this.stop("quit");
      return;
    }
    this.stop("moving");
    const quiet = setTimeout(() => this.state === "moving" && this.tell("reconnecting"), QUIET_MS);
    void this.connect(new Search(false, quiet));
  }

  /** The agent releases every key when a connection ends. */
  private welcome(connection: AgentConnection): void {
    const held = this.state === "moving" ? this.pressed.again() : [];
    this.become({ name: "playing", connection });
    this.tell("playing");
    if (this.page.paused) this.input({ paused: true });
    for (const input of held) this.input(input);
  }

  private stop(state: State, detail?: Detail): void {
    this.close();
    this.tell(state, detail);
  }

  private become(next: Phase): void {
    const old = this.phase;
    this.phase = next;
    leave(old, next);
  }

  private tell(state: State, detail: Detail = {}): void {
    const same =
      state === this.state && detail.cause === this.detail.cause && detail.position === this.detail.position;
    if (same) return;
    this.state = state;
    this.detail = detail;
    this.listener.state(state, detail);
  }
}
