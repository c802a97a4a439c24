// Asks the server what a search finds, since only it knows pinyin and traditional characters.

import { request } from "../api.ts";
import type { GamePage } from "../gen/api.ts";

/** How long the typing must rest. */
const PAUSE_MS = 150;
const TIMEOUT_MS = 5000;
/** One or two letters match most of a library, and the next is on its way. */
const MOST_PAGES = 3;

export class ServerSearch {
  /** The ids of the games found. Those of the last query stand until the answer comes, so that cards do not flicker. */
  found: ReadonlySet<string> = new Set();
  private attempt?: AbortController;

  constructor(private readonly answered: () => void) {}

  get pending(): boolean {
    return this.attempt !== undefined;
  }

  ask(query: string): void {
    this.attempt?.abort();
    if (query.trim() === "") {
      this.attempt = undefined;
      this.found = new Set();
      return;
    }
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    setTimeout(() => signal.aborted || this.fetch(query, signal), PAUSE_MS);
  }

  /** After a failure, the page's own search is all there is. */
  private async fetch(query: string, signal: AbortSignal): Promise<void> {
    const found = new Set<string>();
    for (let page: number | undefined = 1; page && page <= MOST_PAGES; ) {
      const path: string = `/api/v1/games?${new URLSearchParams({ q: query, page: `${page}` })}`;
      const options = { signal, timeoutMs: TIMEOUT_MS };
      const answer: GamePage | undefined = await request<GamePage>("GET", path, undefined, options).catch(
        () => undefined,
      );
      for (const { id } of answer?.games ?? []) found.add(id);
      page = answer?.next_page;
    }
    if (signal.aborted) return;
    this.found = found;
    this.attempt = undefined;
    this.answered();
  }
}
