import { EndReason } from "../gen/play.ts";

/**
 * In the first five a session goes on by itself, and for a while in the next two.
 * In the rest it waits to be started again.
 */
export type State =
  | "connecting"
  | "playing"
  | "moving"
  | "reconnecting"
  | "full"
  | "unreachable"
  | "refused"
  | "addressFull"
  | "loggedOut"
  | "disabled"
  | "unknownGame"
  | "ended"
  | "crashed"
  | "takenOver"
  | "idle"
  | "endedByOperator"
  | "shutdown"
  | "outdated";

export interface Detail {
  /** The server's own words, in English. */
  cause?: string;
  /** The player's place in the waiting line, from 1. */
  position?: number;
}

export const STATE_AFTER_END: Partial<Record<EndReason, State>> = {
  [EndReason.END_REASON_FAULT]: "crashed",
  [EndReason.END_REASON_TAKEN_OVER]: "takenOver",
  [EndReason.END_REASON_REFUSED]: "outdated",
  [EndReason.END_REASON_SHUTDOWN]: "shutdown",
  [EndReason.END_REASON_IDLE]: "idle",
  [EndReason.END_REASON_OPERATOR]: "endedByOperator",
};

/** The refusals that asking again will not change. */
export const STATE_AFTER_REFUSAL = new Map<string, State>([
  ["unknown_game", "unknownGame"],
  ["address_full", "addressFull"],
  ["login_required", "loggedOut"],
  ["disabled", "disabled"],
  ["replaced", "takenOver"],
  ["bad_request", "outdated"],
]);
