import { type Game, getGame, listGames } from "../api.ts";

/** The server's games, as far as they have been fetched. */
export class Catalog {
  state: "loading" | "loaded" | "failed" = "loading";
  failure?: unknown;
  onChange = () => {};
  private readonly byId = new Map<string, Game>();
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

  /** Fetches the pages that are still missing, since a search needs them all. */
  async load(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    this.state = "loading";
    try {
      while (this.nextPage) {
        this.onChange();
        const page = await listGames(this.nextPage);
        for (const game of page.games) this.byId.set(game.id, game);
        this.nextPage = page.next_page;
      }
      this.state = "loaded";
    } catch (error) {
      this.state = "failed";
      this.failure = error;
    }
    this.fetching = false;
    this.onChange();
  }
}
