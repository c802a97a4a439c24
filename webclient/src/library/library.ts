// The list of games. It keeps its search and its place while a game is played.

import type { Account } from "../account/account.ts";
import { invitation, shouldInvite } from "../account/invitation.ts";
import { openAccount } from "../account/sheet.ts";
import { footer, nameTab } from "../brand.ts";
import type { Game } from "../gen/api.ts";
import { getSaves } from "../saves/api.ts";
import { askAboutOffers } from "../saves/offers.ts";
import { button, el, update } from "../ui/dom.ts";
import { explain } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import { lazily } from "../ui/lazily.ts";
import { masthead } from "../ui/masthead.ts";
import { panel } from "../ui/panel.ts";
import { Scope } from "../ui/scope.ts";
import { onTyped } from "../ui/typing.ts";
import { words } from "../words/words.ts";
import { card } from "./cards.ts";
import type { Catalog } from "./catalog.ts";
import { isFavourite } from "./favourites.ts";
import { Filters } from "./filters.ts";
import { Order } from "./order.ts";
import { Recents } from "./recents.ts";
import { search } from "./search.ts";
import { ServerSearch } from "./serversearch.ts";

// Cards are made as the player scrolls, which keeps a library of thousands quick.
const CARDS_AT_A_TIME = 48;
/** How long the games wait for what is the player's own. */
const SETTLE_MS = 1000;

export class Library {
  readonly recents = new Recents();
  private scope = new Scope();
  private query = "";
  private limit = CARDS_AT_A_TIME;
  private scrolledTo = 0;
  /** Games wait for what stands above them, which would push them from under a finger. */
  private settled = false;
  private cards = new WeakMap<Game, HTMLElement>();
  private readonly filters = new Filters(
    (game) => this.isFavourite(game),
    () => this.showFromTop(),
  );
  private readonly order = new Order(() => this.showFromTop());
  private readonly serverSearch = new ServerSearch(() => this.update());
  /** Says that the results are from all games, since the chosen filter has none. */
  private readonly widened = el("p", { class: "hint widened" });
  private readonly accountButton = button({ class: "round who" }, () =>
    openAccount(this.scope, this.account),
  );
  private invitation?: HTMLElement;
  private readonly heading = el("h2", { "aria-live": "polite" });
  private readonly grid = el("ul", { class: "grid" });
  private readonly foot = el("div", { class: "library-foot" });
  private readonly nearFoot = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.showMore(),
    { rootMargin: "800px" },
  );

  constructor(
    private readonly catalog: Catalog,
    private readonly account: Account,
    private readonly rerender: () => void,
    /** The player has just logged in, and is yet to be asked about the progress that they brought. */
    private entered: boolean,
  ) {
    catalog.onChange = () => this.update();
  }

  show(scope: Scope): void {
    nameTab();
    this.scope = scope;
    // Cards have words on them, and the language may have changed.
    this.cards = new WeakMap();
    const header = masthead(this.rerender, this.searchForm(), this.accountButton);
    const all = el(
      "section",
      {},
      this.heading,
      this.order.element,
      this.filters.element,
      this.widened,
      this.grid,
      this.foot,
    );
    this.invitation = invitation(scope, this.account);
    document.body.replaceChildren(
      el(
        "div",
        { class: "library" },
        header,
        el("main", {}, this.recents.element, this.invitation, all),
        footer(),
      ),
    );
    this.update();
    this.load();
    scope.on(document, "visibilitychange", () => document.hidden || this.load());
    scrollTo(0, this.scrolledTo);
    scope.defer(() => {
      this.scrolledTo = scrollY;
    });
  }

  private load(): void {
    void this.catalog.load();
    void this.loadOwn();
  }

  /** Fetches what is the player's own, which another device may have changed. */
  private async loadOwn(): Promise<void> {
    const timer = setTimeout(() => this.settle(), SETTLE_MS);
    const account = this.account.load().then(() => this.settled && this.settle());
    const recents = this.account.me?.id
      ? this.recents.load()
      : account.then(() => (this.account.isStranger ? undefined : this.recents.load()));
    await Promise.all([account, recents, this.order.load()]);
    clearTimeout(timer);
    this.settle();
    if (this.entered && !this.scope.closed) void this.askAboutOffers();
  }

  private settle(): void {
    if (this.scope.closed) return;
    this.settled = true;
    this.update();
  }

  private async askAboutOffers(): Promise<void> {
    const { scope } = this;
    this.entered = false;
    if (this.recents.withOffers.length === 0) return;
    for (const { id, title } of this.recents.withOffers) {
      const saves = await getSaves(id).catch(() => undefined);
      if (!saves || scope.closed || !(await askAboutOffers(scope, id, saves, title))) break;
    }
    await this.loadOwn();
  }

  private isFavourite(game: Game): boolean {
    return isFavourite(this.account.preferences, game.id);
  }

  private searchForm(): HTMLElement {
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
    onTyped(field, () => this.search(field.value));
    const form = el("form", { class: "search", role: "search" }, icon("search"), field);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      field.blur();
    });
    return form;
  }

  private search(query: string): void {
    this.query = query;
    this.serverSearch.ask(query);
    this.showFromTop();
  }

  private showFromTop(): void {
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
    const games = this.settled ? this.catalog.games : [];
    const among = (some: Game[]) => search(this.order.sort(some), this.query, this.serverSearch.found);
    const filtered = among(this.filters.narrow(games));
    const found = filtered.length > 0 ? filtered : among(games);
    this.widened.textContent = text.widened;
    this.widened.hidden = found.length === filtered.length;
    const count = found.length;
    this.heading.replaceChildren(
      searching ? text.results : text.all,
      el("span", {}, count ? `${count}` : ""),
    );
    this.showCards(found.slice(0, this.limit));
    update(this.foot, this.footNote(found.length, searching));
    // Observing afresh reports a foot that is still in view.
    this.nearFoot.disconnect();
    if (found.length > this.limit) this.nearFoot.observe(this.foot);

    this.recents.show(!searching);
    const invited = this.settled && !searching && this.recents.any && shouldInvite(this.account, "library");
    this.invitation?.toggleAttribute("hidden", !invited);
    this.showAccount();
  }

  private showAccount(): void {
    const name = this.account.me?.name;
    this.accountButton.setAttribute("aria-label", name ?? words().account.title);
    this.accountButton.replaceChildren(name ? el("b", {}, [...name][0].toUpperCase()) : icon("person"));
  }

  /** Leaves in place the cards that are right already: a finger may be on one. */
  private showCards(games: Game[]): void {
    games.forEach((game, index) => {
      const element = this.cards.get(game) ?? card(game, () => this.openDetails(game));
      element.classList.toggle("favourite", this.isFavourite(game));
      element.classList.toggle("offered", this.recents.hasOffer(game));
      this.cards.set(game, element);
      const present = this.grid.children[index] ?? null;
      if (present !== element) this.grid.insertBefore(element, present);
    });
    while (this.grid.children.length > games.length) this.grid.lastElementChild?.remove();
  }

  private openDetails(game: Game): void {
    const changed = () => {
      this.update();
      void this.loadOwn();
    };
    lazily(this.scope, (lazy) => lazy.openDetails(this.scope, game, this.account.preferences, changed));
  }

  private footNote(found: number, searching: boolean): HTMLElement | undefined {
    const text = words().library;
    if (!this.settled) return panel("spinner", text.loading);
    if (this.catalog.state === "failed") {
      const retry = button({ class: "primary" }, () => this.load(), words().tryAgain);
      const wording = { title: text.failed, text: explain(this.catalog.failure) };
      return panel("offline", wording, el("div", { class: "buttons" }, retry));
    }
    if (found > 0) return undefined;
    if (this.catalog.state === "loading" || this.serverSearch.pending) return panel("spinner", text.loading);
    return searching ? panel("search", text.noMatch) : panel("grid", text.empty);
  }
}
