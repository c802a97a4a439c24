// The server's REST routes.

import type { Session, SessionRequest } from "./gen/api.ts";
import { setting } from "./settings.ts";

export interface Game {
  id: string;
  title: string;
  vendor?: string;
  description?: string;
  tags?: string[];
  /** The path of its picture. */
  cover?: string;
  /** What runs it, such as "mrp" or "nes". */
  kind?: string;
}

export interface GamePage {
  games: Game[];
  total: number;
  next_page?: number;
}

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** With `no_seat`, the position in the queue. */
    readonly position?: number,
  ) {
    super(message);
  }
}

const TIMEOUT_MS = 15_000;

let loginEnded = () => {};

/** `listener` is called whenever a request is refused because the player's login has ended. */
export function onLoginEnded(listener: () => void): void {
  loginEnded = listener;
}

export function listGames(page: number): Promise<GamePage> {
  return request(`/api/v1/games?page=${page}`);
}

export function getGame(id: string): Promise<Game> {
  return request(`/api/v1/games/${encodeURIComponent(id)}`);
}

/** Tells this page from the player's others. It is no secret. */
const client = Math.random().toString(36).slice(2);

export function requestSeat(
  game: string,
  offer: string | undefined,
  options: Pick<SessionRequest, "reconnect" | "wait" | "region"> = {},
  signal?: AbortSignal,
): Promise<Session> {
  const body: SessionRequest = { game, offer, client, ...options };
  return send("POST", "/api/v1/sessions", body, signal);
}

/** A failure is of no use to anybody: the path that needed the candidate simply does not open. */
export function sendCandidate(path: string, candidate: string): void {
  send("POST", path, { candidates: [candidate] }).catch(() => {});
}

export function send<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  return request(path, {
    method,
    signal,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

export async function request<T>(
  path: string,
  init: RequestInit = {},
  timeoutMs = TIMEOUT_MS,
  read: (response: Response) => Promise<T> = readJSON,
): Promise<T> {
  const deadline = new AbortController();
  const abort = () => deadline.abort();
  const timer = setTimeout(abort, timeoutMs);
  // Safari has AbortSignal.any only from 17.4.
  init.signal?.addEventListener("abort", abort);
  if (init.signal?.aborted) abort();
  try {
    const response = await fetch(path, { ...init, signal: deadline.signal });
    if (response.ok) return await read(response);
    const body = await response.json();
    // Any other shape is from a load balancer, which could not reach the server.
    if (!body?.error?.code) throw new Error(`HTTP ${response.status}`);
    // A browser drops a cookie that has expired, and the server then sees an anonymous caller.
    const code =
      body.error.code === "login_required" && setting("loggedIn") ? "login_ended" : body.error.code;
    if (code === "login_ended") loginEnded();
    throw new ApiError(code, body.error.message, body.error.position);
  } finally {
    clearTimeout(timer);
    init.signal?.removeEventListener("abort", abort);
  }
}

async function readJSON<T>(response: Response): Promise<T> {
  return response.status === 204 ? (undefined as T) : response.json();
}
