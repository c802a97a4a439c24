// The server's REST routes.

export interface Game {
  id: string;
  title: string;
  vendor?: string;
  description?: string;
  tags?: string[];
  /** The path of its picture. */
  cover?: string;
}

export interface GamePage {
  games: Game[];
  total: number;
  next_page?: number;
}

export interface Seat {
  ticket: string;
  answer?: string;
  socket: string;
  /** Where to send the addresses that the browser finds after its offer. */
  candidates?: string;
  ice_servers?: IceServer[];
}

export interface IceServer {
  urls: string[];
  username?: string;
  credential?: string;
}

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const TIMEOUT_MS = 15_000;

export function listGames(page: number): Promise<GamePage> {
  return request(`/api/v1/games?page=${page}`);
}

export function getGame(id: string): Promise<Game> {
  return request(`/api/v1/games/${encodeURIComponent(id)}`);
}

/** Tells this page from the player's others. It is no secret. */
const client = Math.random().toString(36).slice(2);

/** A reconnection, which the player did not ask for, never takes the seat from another page. */
export function claimSeat(game: string, offer: string | undefined, reconnect = false): Promise<Seat> {
  return send("POST", "/api/v1/sessions", { game, offer, client, reconnect });
}

/** A failure is of no use to anybody: the path that needed the candidate simply does not open. */
export function sendCandidate(path: string, candidate: string): void {
  send("POST", path, { candidates: [candidate] }).catch(() => {});
}

export function send<T>(method: string, path: string, body?: unknown): Promise<T> {
  return request(path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
}

export async function request<T>(path: string, init: RequestInit = {}, timeoutMs = TIMEOUT_MS): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    const response = await fetch(path, { ...init, signal: deadline.signal });
    const body = response.status === 204 ? undefined : await response.json();
    if (!response.ok) throw new ApiError(body.error.code, body.error.message);
    return body;
  } finally {
    clearTimeout(timer);
  }
}
