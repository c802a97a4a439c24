// The list of games. It keeps its search and its place while a game is played.

import type { Game } from "../api.ts";
import { recentGames } from "../settings.ts";
import { button, el } from "../ui/dom.ts";
import { icon, logo } from "../ui/icons.ts";
import { panel } from "../ui/panel.ts";
import type { Scope } from "../ui/scope.ts";
import { switchTheme } from "../ui/theme.ts";
import { switchLanguage, words } from "../words/words.ts";
import { card, recentCard } from "./cards.ts";
import type { Catalog } from "./catalog.ts";
import { search } from "./search.ts";

// Cards are made as the player scrolls, which keeps a library of thousands quick.
const CARDS_AT_A_TIME = 48;

export class Library {
  private query = "";
  private limit = CARDS_AT_A_TIME;
  private scrolledTo = 0;
  private readonly cards = new WeakMap<Game, HTMLElement>();
  private readonly recent = el("section", { class: "recents" });
  private readonly heading = el("h2", { "aria-live": "polite" });
  private readonly grid = el("ul", { class: "grid" });
  private readonly foot = el("div", { class: "library-foot" });
  private readonly nearFoot = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.showMore(),
    { rootMargin: "800px" },
  );

  constructor(
    private readonly catalog: Catalog,
    private readonly rerender: () => void,
  ) {
    catalog.onChange = () => this.update();
  }

  show(scope: Scope): void {
    document.title = "tilecast";
    const all = el("section", {}, this.heading, this.grid, this.foot);
    document.body.replaceChildren(
      el("div", { class: "library" }, this.header(), el("main", {}, this.recent, all)),
    );
    this.update();
    void this.catalog.load();
    scrollTo(0, this.scrolledTo);
    scope.defer(() => {
      this.scrolledTo = scrollY;
    });
  }

  private header(): HTMLElement {
    const text = words().library;
    const field = el("input", {
      type: "search",
      placeholder: text.search,
      "aria-label": text.search,
      autocomplete: "off",
      autocapitalize: "off",
      enterkeyhint: "search",
    });
    field.value = this.query;
    // Half-typed pinyin would match nothing.
    field.addEventListener("input", (event) => (event as InputEvent).isComposing || this.search(field.value));
    field.addEventListener("compositionend", () => this.search(field.value));
    const form = el("form", { class: "search", role: "search" }, icon("search"), field);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      field.blur();
    });
    const changeLanguage = () => {
      switchLanguage();
      this.rerender();
    };
    return el(
      "header",
      {},
      el("h1", {}, logo(), "tilecast"),
      form,
      button({ class: "round language", lang: text.otherTag }, changeLanguage, text.otherLanguage),
      button({ class: "round theme", "aria-label": text.theme }, switchTheme, icon("moon"), icon("sun")),
    );
  }

  private search(query: string): void {
    this.query = query;
    this.limit = CARDS_AT_A_TIME;
    this.update();
  }

  private showMore(): void {
    this.limit += CARDS_AT_A_TIME;
    this.update();
  }

  private update(): void {
    const text = words().library;
    const searching = this.query.trim() !== "";
    const found = search(this.catalog.games, this.query);
    const count = searching ? found.length : this.catalog.total;
    this.heading.replaceChildren(
      searching ? text.results : text.all,
      el("span", {}, count ? `${count}` : ""),
    );
    this.showCards(found.slice(0, this.limit));
    this.foot.replaceChildren(this.footNote(found.length, searching) ?? "");
    // Observing afresh reports a foot that is still in view.
    this.nearFoot.disconnect();
    if (found.length > this.limit) this.nearFoot.observe(this.foot);

    const recent = recentGames().flatMap((id) => this.catalog.known(id) ?? []);
    this.recent.hidden = searching || recent.length === 0;
    this.recent.replaceChildren(el("h2", {}, text.recent), el("ul", {}, ...recent.map(recentCard)));
  }

  /** Leaves in place the cards that are right already: a finger may be on one. */
  private showCards(games: Game[]): void {
    games.forEach((game, index) => {
      const element = this.cards.get(game) ?? card(game);
      this.cards.set(game, element);
      const present = this.grid.children[index] ?? null;
      if (present !== element) this.grid.insertBefore(element, present);
    });
    while (this.grid.children.length > games.length) this.grid.lastElementChild?.remove();
  }

  private footNote(found: number, searching: boolean): HTMLElement | undefined {
    const text = words().library;
    if (this.catalog.state === "failed") {
      const retry = button({ class: "primary" }, () => void this.catalog.load(), words().tryAgain);
      const wording = { ...text.failed, text: this.catalog.refusal ?? text.failed.text };
      return panel("offline", wording, el("div", { class: "buttons" }, retry));
    }
    if (found > 0) return undefined;
    if (this.catalog.state === "loading") return panel("spinner", text.loading);
    return searching ? panel("search", text.noMatch) : panel("grid", text.empty);
  }
}
