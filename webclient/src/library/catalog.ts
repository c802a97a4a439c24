import { getGame, listGames } from "../api.ts";
import type { Game } from "../gen/api.ts";

// A Home Screen app may stay open for weeks, and has no way to reload.
const FRESH_MS = 5 * 60_000;

/** The server's games, as far as they have been fetched. */
export class Catalog {
  state: "loading" | "loaded" | "failed" = "loading";
  failure?: unknown;
  onChange = () => {};
  private byId = new Map<string, Game>();
  /** The first listing shows as it arrives. A later one takes its place once it is whole. */
  private arriving = this.byId;
  private loadedAt = 0;
  private nextPage: number | undefined = 1;
  private fetching = false;

  get games(): Game[] {
    return [...this.byId.values()];
  }

  known(id: string): Game | undefined {
    return this.byId.get(id);
  }

  async find(id: string): Promise<Game> {
    return this.known(id) ?? getGame(id);
  }

  /** Fetches the pages that are still missing, since a search needs them all, or all again if they are old. */
  async load(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    if (this.state === "loaded" && Date.now() - this.loadedAt > FRESH_MS) {
      this.arriving = new Map();
      this.nextPage = 1;
    }
    this.state = "loading";
    try {
      while (this.nextPage) {
        this.onChange();
        const page = await listGames(this.nextPage);
        for (const game of page.games) this.arriving.set(game.id, game);
        this.nextPage = page.next_page;
        this.loadedAt = Date.now();
      }
      this.byId = this.arriving;
      this.state = "loaded";
    } catch (error) {
      this.state = "failed";
      this.failure = error;
    }
    this.fetching = false;
    this.onChange();
  }
}
