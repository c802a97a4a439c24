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

/** Every item of a paged list, which has that name in the answer. */
export async function everyPage<T>(path: string, name: string): Promise<T[]> {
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
