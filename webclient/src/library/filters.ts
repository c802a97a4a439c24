// The parts of the library that a player can narrow it to.

import type { Game } from "../gen/api.ts";
import { button, el } from "../ui/dom.ts";
import { words } from "../words/words.ts";

export type Filter = "all" | "favourites" | `kind:${string}` | `tag:${string}`;

const MOST_TAGS = 24;

/** The most used first. Search finds the rest. */
function commonTags(games: Game[]): string[] {
  const uses = new Map<string, number>();
  for (const tag of games.flatMap((game) => game.tags ?? [])) uses.set(tag, (uses.get(tag) ?? 0) + 1);
  return [...uses]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_TAGS)
    .map(([tag]) => tag);
}

/** What each kind of game is called. With one kind alone there is nothing to choose. */
function kindLabels(games: Game[]): [Filter, string][] {
  const present = new Set(games.map((game) => game.kind));
  const known = Object.entries(words().library.kinds).filter(([kind]) => present.has(kind));
  return known.length > 1 ? known.map(([kind, label]) => [`kind:${kind}`, label]) : [];
}

export class Filters {
  readonly element = el("div", { class: "filters" });
  private chosen: Filter = "all";
  private drawn = "";

  constructor(
    private readonly isFavourite: (game: Game) => boolean,
    private readonly changed: () => void,
  ) {}

  /** Offers the filters that some game passes, and gives the games that pass the chosen one. */
  narrow(games: Game[]): Game[] {
    const text = words().library;
    const labels = new Map<Filter, string>([["all", text.everything]]);
    if (games.some(this.isFavourite)) labels.set("favourites", text.favourites);
    for (const [filter, label] of kindLabels(games)) labels.set(filter, label);
    for (const tag of commonTags(games)) labels.set(`tag:${tag}`, tag);
    if (!labels.has(this.chosen)) this.chosen = "all";
    this.draw(labels);

    if (this.chosen === "all") return games;
    if (this.chosen === "favourites") return games.filter(this.isFavourite);
    if (this.chosen.startsWith("kind:")) return games.filter((game) => `kind:${game.kind}` === this.chosen);
    return games.filter((game) => game.tags?.some((tag) => `tag:${tag}` === this.chosen));
  }

  /** Leaves the buttons in place while they are right: a finger or the focus may be on one. */
  private draw(labels: Map<Filter, string>): void {
    const drawing = JSON.stringify([...labels]);
    if (drawing !== this.drawn) {
      this.drawn = drawing;
      this.element.hidden = labels.size === 1;
      this.element.replaceChildren(
        ...[...labels].map(([filter, label]) => button({ value: filter }, () => this.choose(filter), label)),
      );
    }
    for (const chip of this.element.querySelectorAll("button")) {
      chip.setAttribute("aria-pressed", `${chip.value === this.chosen}`);
    }
  }

  private choose(filter: Filter): void {
    this.chosen = filter;
    this.changed();
  }
}
