// The console's calls to the admin API.

import { ApiError, request } from "../api.ts";

/** Sent to the window when the server no longer takes the login as an operator's. */
export const SHUT_OUT = "tilecast-shut-out";

const TIMEOUT_MS = 30_000;
/** For a request that may wait for a trial, or changes many games or players. */
export const TRIAL_MS = 10 * 60_000;
const MAX_PAGE_SIZE = 5000;
const NOT_AN_OPERATOR = ["login_required", "login_ended", "forbidden", "disabled"];

/** The console's requests, with paths below /api/v1/. */
export async function call<T = unknown>(
  method: string,
  path: string,
  body?: object,
  timeoutMs = TIMEOUT_MS,
): Promise<T> {
  const isUpload = body instanceof File || body instanceof FormData;
  try {
    return await request<T>(method, `/api/v1/${path}`, body, isUpload ? {} : { timeoutMs });
  } catch (error) {
    if (path.startsWith("admin/") && error instanceof ApiError && NOT_AN_OPERATOR.includes(error.code)) {
      dispatchEvent(new Event(SHUT_OUT));
    }
    throw error;
  }
}

/** Every item of a paged list, which has that name in the answer. */
export async function everyPage<T>(path: string, name: string): Promise<T[]> {
  const items: T[] = [];
  for (let page: number | undefined = 1; page; ) {
    const query = `page=${page}&per_page=${MAX_PAGE_SIZE}`;
    const answer: Record<string, T[]> & { next_page?: number } = await call("GET", `${path}?${query}`);
    items.push(...(answer[name] ?? []));
    page = answer.next_page;
  }
  return items;
}

export function adminPath(...parts: string[]): string {
  return ["admin", ...parts].map(encodeURIComponent).join("/");
}
