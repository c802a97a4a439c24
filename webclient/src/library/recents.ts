import type { Game } from "../gen/api.ts";
import { playedGames } from "../saves/api.ts";
import { el } from "../ui/dom.ts";
import { words } from "../words/words.ts";
import { recentCard } from "./cards.ts";

const MOST_SHOWN = 4;

/** The games that the player was in last, on any device. */
export class Recents {
  private readonly heading = el("h2");
  private readonly list = el("ul");
  readonly element = el("section", { class: "recents", hidden: "" }, this.heading, this.list);
  private games: Game[] = [];
  /** The games in which the player has to choose between two saves. */
  withOffers: Game[] = [];

  get any(): boolean {
    return this.games.length > 0;
  }

  hasOffer(game: Game): boolean {
    return this.withOffers.some(({ id }) => id === game.id);
  }

  /** After a failure the games that were there stay. */
  async load(): Promise<void> {
    const played = await playedGames().catch(() => undefined);
    if (!played) return;
    this.withOffers = played.filter(({ offers }) => offers > 0).map(({ game }) => game);
    this.replace(played.map(({ game }) => game));
  }

  /** Puts a game first ahead of the server, so that the library does not shift on the way back. */
  remember(game: Game): void {
    this.replace([game, ...this.games.filter(({ id }) => id !== game.id)]);
  }

  show(wanted: boolean): void {
    this.heading.textContent = words().library.recent;
    this.element.hidden = !wanted || !this.any;
    for (const [i, game] of this.games.entries())
      this.list.children[i].classList.toggle("offered", this.hasOffer(game));
  }

  private replace(all: Game[]): void {
    const games = all.filter(({ unlisted }) => !unlisted).slice(0, MOST_SHOWN);
    const ids = (of: Game[]) => of.map(({ id }) => id).join();
    if (ids(games) !== ids(this.games)) this.list.replaceChildren(...games.map(recentCard));
    this.games = games;
  }
}
