// The admin API, as /api/v1/openapi.json describes it.

import { ApiError } from "../api.ts";

export interface Me {
  role: "stranger" | "guest" | "player" | "operator";
  name?: string;
  needs_setup: boolean;
}

export interface GameSettings {
  timer_floor_ms?: number;
  heap_kb?: number;
  date?: string;
  screen?: string;
  play_area?: { x?: number; y?: number; width?: number; height?: number };
  program?: string;
  options?: Record<string, string>;
  activity?: string;
  remove_apps?: string[];
}

export interface Version {
  version: number;
  package: string;
  bytes: number;
  resources: number;
  settings: GameSettings;
  verdict?: string;
  reason?: string;
  created_at: string;
}

export interface Game extends Version {
  id: string;
  title: string;
  vendor: string;
  description: string;
  tags: string[];
  cover?: string;
  cover_uploaded: boolean;
  bundled: boolean;
  kind: string;
  published: boolean;
  order: number;
  /** When a deleted game goes for good. */
  purge_at?: string;
}

export interface UploadedGame extends Game {
  duplicate: boolean;
  notes?: string[];
}

export const SEAT_STATES = ["busy", "waiting", "held", "idle"] as const;
export type SeatState = (typeof SEAT_STATES)[number];

/** One linked agent. Those of a node share its name. */
export interface Agent {
  id: string;
  name: string;
  seats: SeatState[];
  bytes_per_second: number;
  labels?: Record<string, string>;
  draining?: boolean;
  unsent?: number;
  disk_failing?: boolean;
  load?: { cpu: number; memory_bytes: number; full: boolean };
}

/** What a node manager last said. */
export interface Report {
  name: string;
  labels?: Record<string, string>;
  cpu: number;
  memory_bytes: number;
  restarts: number;
  unsent?: number;
  disk_failing?: boolean;
  agents?: AgentReport[];
  packages: Record<PackageState, number>;
  problems?: Problem[];
}

export interface AgentReport {
  state: string;
  pid?: number;
  seats: number;
  in_use: number;
  restarts: number;
  last_failure?: string;
  /** What it runs, if that is not every game. */
  kind?: string;
}

export type PackageState = "ready" | "pending" | "bad";

/** A package's, or with no game a device's. */
export interface Problem {
  game?: string;
  /** The older version that goes on serving. */
  serving?: string;
  error?: string;
}

export interface NodePackage extends Problem {
  game: string;
  package: string;
  title: string;
  version: number;
  state: PackageState;
}

export interface Assignment {
  all: boolean;
  nodes?: string[];
  labels?: string[];
}

export interface Scaling {
  mode: string;
  policy?: Record<
    | "min"
    | "max"
    | `${"high" | "low"}_percent`
    | `line_${"high" | "low"}`
    | `${"grow_cooldown" | "shrink_cooldown" | "boot_limit"}_seconds`,
    number
  >;
  checked_at?: string;
  fleet?: Record<
    "wanted" | "serving" | "booting" | "missing" | "leaving" | "unmanaged" | "seats" | "in_use" | "waiting",
    number
  >;
  note?: string;
  error?: string;
}

export interface Decision {
  id: number;
  time: string;
  action: string;
  nodes: string[];
  from: number;
  to: number;
  reason: string;
  error?: string;
}

export interface Session {
  player: string;
  player_name: string;
  game: string;
  game_title: string;
  node_name: string;
  state: SeatState;
  since: string;
  path?: string;
  round_trip_ms: number;
  bytes_per_second: number;
  sound?: { packets_sent: number; packets_lost: number; nacks: number; jitter_ms: number };
}

export interface Activity {
  time: string;
  nodes: number;
  draining?: number;
  line?: number;
  seats: Record<SeatState, number>;
  bytes_per_second: number;
  history: { time: string; players: number; line?: number; bytes_per_second: number }[];
}

export interface User {
  id: string;
  name: string;
  role: "guest" | "player" | "operator";
  disabled: boolean;
  created_at: string;
  seen_at: string;
  password?: string;
}

export interface Token {
  id: string;
  name: string;
  role: "operator" | "node";
  created_at: string;
  used_at?: string;
  secret?: string;
}

export interface AuditEntry {
  id: string;
  time: string;
  actor: string;
  address: string;
  method: string;
  path: string;
  status: number;
  detail: Record<string, string>;
}

/** Sent to the window when the server no longer takes the login as an operator's. */
export const SHUT_OUT = "tilecast-shut-out";

const TIMEOUT_MS = 30_000;
const UPLOAD_TIMEOUT_MS = 15 * 60_000;

/** A body that is a File goes as the multipart field "file", and any other as JSON. */
export async function call<T = unknown>(method: string, path: string, body?: object): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), body instanceof File ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
  try {
    const response = await fetch(`/api/v1/${path}`, { method, signal: deadline.signal, ...encode(body) });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    const answer = isJson ? await response.json() : undefined;
    if (response.ok) return answer;
    const { code, message } = answer?.error ?? { code: "", message: `HTTP ${response.status}` };
    if (path.startsWith("admin/") && ["login_required", "forbidden", "disabled"].includes(code)) {
      dispatchEvent(new Event(SHUT_OUT));
    }
    throw new ApiError(code, message);
  } finally {
    clearTimeout(timer);
  }
}

/** Every item of a paged list, whose name in the answer is the path's last part. */
export async function everyPage<T>(path: string): Promise<T[]> {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const items: T[] = [];
  for (let page: number | undefined = 1; page; ) {
    const answer: Record<string, T[]> & { next_page?: number } = await call("GET", `${path}?page=${page}`);
    items.push(...(answer[name] ?? []));
    page = answer.next_page;
  }
  return items;
}

function encode(body: object | undefined): RequestInit {
  if (!body) return {};
  if (body instanceof File) {
    const form = new FormData();
    form.append("file", body);
    return { body: form };
  }
  return { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

export function adminPath(...parts: string[]): string {
  return ["admin", ...parts].map(encodeURIComponent).join("/");
}
