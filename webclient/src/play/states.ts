import { EndReason, NoticeKind } from "../gen/play.ts";

/** The states that a session leaves by itself. It retries for a while in "unreachable", "noPath", "refused" and "shutdown" too. */
const ONGOING = [
  "connecting",
  "playing",
  "moving",
  "reconnecting",
  "full",
  "queueAway",
  "savesWaiting",
  "hostAway",
  "quitting",
] as const;

/** The states that only somebody who joined another's game comes to. */
export type JoinerState = "hostAway" | "hostLeft" | "removed" | "inviteEnded" | "sessionFull";

export type State =
  | JoinerState
  | (typeof ONGOING)[number]
  | "unreachable"
  | "noPath"
  | "refused"
  | "addressFull"
  | "guestsFull"
  | "savesFull"
  | "serverFull"
  | "savesStuck"
  | "loggedOut"
  | "loginEnded"
  | "disabled"
  | "unknownGame"
  | "gameRemoved"
  | "savesChanged"
  | "quit"
  | "quitUnanswered"
  | "ended"
  | "crashed"
  | "takenOver"
  | "idle"
  | "endedByOperator"
  | "shutdown"
  | "outdated";

export function isOver(state: State): boolean {
  return !ONGOING.some((ongoing) => ongoing === state);
}

/** Whether the player has a position in the queue, or had one when the server last answered. */
export function isQueued(state: State): boolean {
  return state === "full" || state === "queueAway";
}

/** Why a save has not reached the store. */
export type SaveTrouble = "delayed" | "refused" | "unsafe";

export const SAVE_TROUBLES: Partial<Record<NoticeKind, SaveTrouble>> = {
  [NoticeKind.NOTICE_KIND_SAVE_DELAYED]: "delayed",
  [NoticeKind.NOTICE_KIND_SAVE_REFUSED]: "refused",
  [NoticeKind.NOTICE_KIND_SAVE_UNSAFE]: "unsafe",
};

export interface Detail {
  /** The server's own words, in English. */
  cause?: string;
  /** The player's position in the queue, from 1. */
  position?: number;
  /** The game is over, and its last save is not stored. */
  save?: SaveTrouble;
}

export const STATE_AFTER_END: Partial<Record<EndReason, State>> = {
  [EndReason.END_REASON_FAULT]: "crashed",
  [EndReason.END_REASON_TAKEN_OVER]: "takenOver",
  [EndReason.END_REASON_REFUSED]: "outdated",
  [EndReason.END_REASON_SHUTDOWN]: "shutdown",
  [EndReason.END_REASON_IDLE]: "idle",
  [EndReason.END_REASON_OPERATOR]: "endedByOperator",
  [EndReason.END_REASON_SAVES_CHANGED]: "savesChanged",
  [EndReason.END_REASON_GAME_REMOVED]: "gameRemoved",
  [EndReason.END_REASON_LOGGED_OUT]: "loginEnded",
  [EndReason.END_REASON_HOST_LEFT]: "hostLeft",
  [EndReason.END_REASON_REMOVED]: "removed",
};

/** The refusals that asking again will not change. */
export const STATE_AFTER_REFUSAL = new Map<string, State>([
  ["unknown_game", "unknownGame"],
  ["address_full", "addressFull"],
  ["login_required", "loggedOut"],
  ["login_ended", "loginEnded"],
  ["guests_full", "guestsFull"],
  ["saves_full", "savesFull"],
  ["server_full", "serverFull"],
  ["disabled", "disabled"],
  ["replaced", "takenOver"],
  ["unknown_invite", "inviteEnded"],
  ["session_full", "sessionFull"],
  ["bad_request", "outdated"],
]);
