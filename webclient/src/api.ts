// The function by which the player's page and the console call the REST API, and the routes for games and seats.

import { loginHeaders, noteLogin } from "./account/frame.ts";
import type { Game, GamePage, Session, SessionRequest, VersionChange } from "./gen/api.ts";
import { href } from "./route.ts";
import { setting } from "./settings.ts";

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** With `no_seat`, the position in the queue. */
    readonly position?: number,
    /** With `harmful_version`, what was refused. */
    readonly change?: VersionChange,
    /** With `confirm_login`, the name of the link's account. */
    readonly account?: string,
  ) {
    super(message);
  }
}

/** A failure that is not the server's own, such as that of a load balancer which could not reach it. */
export class ProxyError extends Error {
  constructor(readonly status: number) {
    super(`HTTP ${status}`);
  }
}

const TIMEOUT_MS = 15_000;
const UPLOAD_TIMEOUT_MS = 15 * 60_000;

let loginEnded = () => {};

/** `listener` is called whenever a request is refused because the player's login has ended. */
export function onLoginEnded(listener: () => void): void {
  loginEnded = listener;
}

let renewal: Promise<unknown> | undefined;
let renewals = 0;

/** Posts what gives the same player a new cookie: a sign-up, or a password change. */
export function renewLogin<T>(path: string, body: unknown): Promise<T> {
  const answer = send<T>("POST", path, body);
  renewal = answer.then(
    () => renewals++,
    (error) => isLoginEnded(error) && loginEnded(),
  );
  return answer;
}

/** The function that it gives says whether a request made now went with a cookie that has since been renewed. */
export function watchRenewal(): () => Promise<boolean> {
  const before = renewals;
  return async () => {
    await renewal;
    return renewals !== before;
  };
}

function isLoginEnded(error: unknown): boolean {
  return error instanceof ApiError && error.code === "login_ended";
}

export function listGames(page: number): Promise<GamePage> {
  return request("GET", `/api/v1/games?page=${page}`);
}

export function getGame(id: string): Promise<Game> {
  return request("GET", `/api/v1/games/${encodeURIComponent(id)}`);
}

/** Tells this page from the player's others. It is no secret. */
const client = Math.random().toString(36).slice(2);

/** What this page last heard since the player asked to play. A server that has restarted knows it from nobody else. */
let standing: { seated?: true; position?: number } = {};

export async function requestSeat(
  game: string,
  offer: string | undefined,
  options: Pick<SessionRequest, "reconnect" | "wait" | "region"> = {},
  signal?: AbortSignal,
): Promise<Session> {
  if (!options.reconnect) standing = {};
  const body: SessionRequest = { game, offer, client, position: standing.position, ...options };
  try {
    const seat = await request<Session>("POST", "/api/v1/sessions", body, { signal });
    standing = { seated: true };
    return seat;
  } catch (error) {
    if (error instanceof ApiError && error.position && !standing.seated) standing.position = error.position;
    throw error;
  }
}

/** A failure is of no use to anybody: the path that needed the candidate simply does not open. */
export function sendCandidate(path: string, candidate: string): void {
  request("POST", path, { candidates: [candidate] }).catch(() => {});
}

interface RequestOptions<T> {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Reads a success that is not JSON. */
  read?: (response: Response) => Promise<T>;
}

/** A body that is a File goes as the multipart field "file", FormData as it is, and any other as JSON. */
export async function request<T = unknown>(
  method: string,
  path: string,
  body?: unknown,
  options?: RequestOptions<T>,
): Promise<T> {
  const wasRenewed = watchRenewal();
  try {
    return await send(method, path, body, options);
  } catch (error) {
    if (!isLoginEnded(error)) throw error;
    if (await wasRenewed()) return request(method, path, body, options);
    loginEnded();
    throw error;
  }
}

async function send<T>(
  method: string,
  path: string,
  body: unknown,
  { signal, timeoutMs, read = readJSON }: RequestOptions<T> = {},
): Promise<T> {
  const init = encode(body);
  const deadline = new AbortController();
  const abort = () => deadline.abort();
  const timer = setTimeout(
    abort,
    timeoutMs ?? (init.body instanceof FormData ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS),
  );
  // Safari has AbortSignal.any only from 17.4.
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    const headers = { ...init.headers, ...loginHeaders() };
    const response = await fetch(href(path), { ...init, method, headers, signal: deadline.signal });
    noteLogin(response);
    if (response.ok) return await read(response);
    const error = (await response.json().catch(() => undefined))?.error;
    if (!error?.code) throw new ProxyError(response.status);
    // A browser drops a cookie that has expired, and the server then sees an anonymous caller.
    const code = error.code === "login_required" && setting("loggedIn") ? "login_ended" : error.code;
    throw new ApiError(code, error.message, error.position, error.change, error.account);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function encode(body: unknown): RequestInit {
  if (body === undefined) return {};
  if (body instanceof FormData) return { body };
  if (body instanceof File) {
    const form = new FormData();
    form.append("file", body);
    return { body: form };
  }
  return { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

async function readJSON<T>(response: Response): Promise<T> {
  return [202, 204].includes(response.status) ? (undefined as T) : response.json();
}
