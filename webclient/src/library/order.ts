// The order of the library: the operator's, or the most played first.

import { request } from "../api.ts";
import type { Game, PopularGames } from "../gen/api.ts";
import { changeSetting, setting } from "../settings.ts";
import { button } from "../ui/dom.ts";
import { words } from "../words/words.ts";

export class Order {
  readonly element = button({ class: "order" }, () => this.toggle());
  private ranks = new Map<string, number>();

  constructor(private readonly changed: () => void) {}

  /** Without the ranking, the library is still whole, in the operator's order. */
  async load(): Promise<void> {
    const popular = await request<PopularGames>("GET", "/api/v1/popular").catch(() => undefined);
    if (popular) this.ranks = new Map(popular.games.map((id, rank) => [id, rank]));
  }

  /** Offers the choice once some game has been played. */
  sort(games: Game[]): Game[] {
    const popularFirst = setting("popularFirst");
    this.element.hidden = this.ranks.size === 0;
    this.element.textContent = words().library.popularFirst;
    this.element.setAttribute("aria-pressed", `${popularFirst}`);
    const rank = (game: Game) => this.ranks.get(game.id) ?? this.ranks.size;
    return popularFirst ? [...games].sort((a, b) => rank(a) - rank(b)) : games;
  }

  private toggle(): void {
    changeSetting("popularFirst", !setting("popularFirst"));
    this.changed();
  }
}
