// The phases of a session. Each holds what exists only in it, so leaving a phase is what ends its timer or connection.

import type { AgentConnection } from "./connection.ts";
import { BackOff } from "./retry.ts";
import type { Detail } from "./states.ts";

type Timer = ReturnType<typeof setTimeout>;

/** One search for a seat, which may take many tries. It ends with the agent's Welcome. */
export class Search {
  readonly backOff = new BackOff();
  /** What the agent said as it stopped, if that began the search. */
  shutdown?: Detail;

  constructor(
    /** The player asked to play here, and no server has got that request yet. Any other try is a reconnection. */
    public asked: boolean,
    /** Of a move: runs out when it has taken long enough to tell the player. */
    readonly quiet?: Timer,
  ) {}
}

export type Phase =
  /** No seat is wanted. */
  | { name: "stopped" }
  /** The next try comes when the page is shown. */
  | { name: "hidden"; search: Search }
  /** The next try comes when the timer runs out. */
  | { name: "waiting"; search: Search; timer: Timer }
  | { name: "dialling"; search: Search; attempt: AbortController }
  /** Hello is sent, and Welcome has not come. */
  | { name: "greeting"; search: Search; connection: AgentConnection }
  | { name: "playing"; connection: AgentConnection }
  /** Quit is sent. The timer gives up on its answer. */
  | { name: "quitting"; connection: AgentConnection; timer: Timer };

export function connectionOf(phase: Phase): AgentConnection | undefined {
  return "connection" in phase ? phase.connection : undefined;
}

export function searchOf(phase: Phase): Search | undefined {
  return "search" in phase ? phase.search : undefined;
}

/** Ends all that a phase holds and does not hand on to the next. */
export function leave(phase: Phase, next: Phase): void {
  if ("timer" in phase) clearTimeout(phase.timer);
  if ("attempt" in phase && next.name !== "greeting") phase.attempt.abort();
  if ("search" in phase && phase.search !== searchOf(next)) clearTimeout(phase.search.quiet);
  if ("connection" in phase && phase.connection !== connectionOf(next)) phase.connection.transport.close();
}
