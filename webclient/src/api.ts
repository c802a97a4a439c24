// The server's REST routes.

export interface Game {
  id: string;
  title: string;
  vendor?: string;
  description?: string;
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

export function claimSeat(game: string, offer: string | undefined): Promise<Seat> {
  return request("/api/v1/sessions", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ game, offer }),
  });
}

/** A failure is of no use to anybody: the path that needed the candidate simply does not open. */
export function sendCandidate(path: string, candidate: string): void {
  fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ candidates: [candidate] }),
  }).catch(() => {});
}

async function request<T>(path: string, init: RequestInit = {}): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(path, { ...init, signal: deadline.signal });
    const body = await response.json();
    if (!response.ok) throw new ApiError(body.error.code, body.error.message);
    return body;
  } finally {
    clearTimeout(timer);
  }
}
