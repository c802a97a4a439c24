// A paged list of the API, as a table that can be refreshed under the pointer and the keyboard's focus.

import { button, type Child, el } from "../../ui/dom.ts";
import { type IconName, icon } from "../../ui/icons.ts";
import { panel, type Wording } from "../../ui/panel.ts";
import type { Scope } from "../../ui/scope.ts";
import { call } from "../api.ts";
import { count } from "../format.ts";
import { words } from "../words/words.ts";
import { Feed } from "./feed.ts";

const PAGE_SIZE = 100;
const TYPING_MS = 250;

export interface Column<T> {
  title: string;
  cell(item: T): Child | Child[];
  /** A phone leaves out a minor column. */
  kind?: "number" | "minor number" | "actions" | "wide" | "wrapping";
}

/** What a list shows. A view that keeps it comes back to the same place. */
export interface Query {
  page: number;
  filters: Record<string, string>;
  /** The row whose link was followed, and how far down the window and the page it was. */
  left?: { key: string; top: number; scrollY: number };
}

export interface ListOptions<T> {
  /** A paged route, or what gives every item that passes the filters. */
  path: string | ((filters: Query["filters"]) => Promise<T[]>);
  /** The list's name in the answer. */
  name: string;
  label: string;
  key(item: T): string;
  columns: Column<T>[];
  empty: [IconName, Wording, ...Child[]];
  everyMs?: number;
  query?: Query;
  /** Called when the operator has changed a filter. */
  filtered?(name: string): void;
  /** Called when the rows are in place, with how many items all pages have. */
  shown?(total: number): void;
}

export class List<T> {
  readonly element: HTMLElement;
  private readonly query: Query;
  private readonly feed: Feed<{ items: T[]; total: number }>;
  private isLeaving = false;
  private items: T[] = [];
  private readonly rows = el("tbody");
  private readonly table: HTMLElement;
  private readonly nothing = el("div");
  private readonly empty: HTMLElement;
  private readonly noMatch = panel("search", words().noMatch);
  private readonly range = el("span");
  private readonly back = this.pageButton("left", words().previous, -1);
  private readonly forward = this.pageButton("right", words().next, 1);
  private readonly pager = el("div", { class: "pager", hidden: "" }, this.range, this.back, this.forward);

  constructor(
    scope: Scope,
    private readonly options: ListOptions<T>,
  ) {
    this.query = options.query ?? { page: 1, filters: {} };
    this.empty = panel(...options.empty);
    const heads = options.columns.map(({ title, kind }) =>
      el("th", { scope: "col", class: kind ?? "" }, el("span", {}, title)),
    );
    const head = el("thead", {}, el("tr", {}, ...heads));
    this.table = el("table", { "aria-label": options.label, hidden: "" }, head, this.rows);
    this.feed = new Feed(scope, {
      load: () => this.load(),
      show: ({ items, total }) => this.show(items, total),
      everyMs: options.everyMs,
    });
    this.rows.addEventListener("click", (event) => this.notePlace(event.target as Element));
    const parts = [this.feed.status, this.table, this.nothing, this.pager];
    this.element = el("div", { class: `box list ${options.name}` }, ...parts);
  }

  refresh(): Promise<void> {
    return this.feed.refresh();
  }

  filter(name: string, value: string): void {
    this.query.filters[name] = value;
    this.query.page = 1;
    this.options.filtered?.(name);
    this.refresh();
  }

  /** The filters, as the query of an address. */
  get search(): string {
    return new URLSearchParams(this.filters()).toString();
  }

  /** Draws the rows again, for cells that show more than their item. */
  redraw(): void {
    this.showRows(this.items.map((item) => this.row(item)));
  }

  searchBox(label: string): HTMLElement {
    const input = el("input", { type: "search", placeholder: label, "aria-label": label, maxlength: 200 });
    input.value = this.query.filters.q ?? "";
    let timer: ReturnType<typeof setTimeout>;
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.filter("q", input.value.trim()), TYPING_MS);
    });
    return el("div", { class: "search", role: "search" }, icon("search"), input);
  }

  private filters(): string[][] {
    return Object.entries(this.query.filters).filter(([, value]) => value !== "");
  }

  private async load(): Promise<{ items: T[]; total: number }> {
    const { path } = this.options;
    if (typeof path !== "string") {
      const all = await path(this.query.filters);
      const end = this.query.page * PAGE_SIZE;
      return { items: all.slice(end - PAGE_SIZE, end), total: all.length };
    }
    const query = new URLSearchParams([...this.filters(), ["page", String(this.query.page)]]);
    const answer = await call<Record<string, T[]> & { total: number }>("GET", `${path}?${query}`);
    return { items: answer[this.options.name] ?? [], total: answer.total };
  }

  private show(items: T[], total: number): void {
    const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
    if (this.query.page > pages) {
      this.turnTo(pages);
      return;
    }
    this.items = items;
    this.redraw();
    this.table.hidden = items.length === 0;
    const empty = this.filters().length > 0 ? this.noMatch : this.empty;
    if (items.length > 0) this.nothing.replaceChildren();
    else if (!empty.isConnected) this.nothing.replaceChildren(empty);

    const before = (this.query.page - 1) * PAGE_SIZE;
    this.range.textContent = words().range(count(before + 1), count(before + items.length), count(total));
    this.back.disabled = this.query.page === 1;
    this.forward.disabled = this.query.page === pages;
    this.pager.hidden = pages === 1;
    this.options.shown?.(total);
    this.returnToPlace();
  }

  private notePlace(clicked: Element): void {
    const row = clicked.closest("a")?.closest("tr");
    if (!row) return;
    this.query.left = { key: row.dataset.key ?? "", top: row.getBoundingClientRect().top, scrollY };
    this.isLeaving = true;
  }

  private returnToPlace(): void {
    const { left } = this.query;
    if (!left || this.isLeaving) return;
    this.query.left = undefined;
    // The operator has gone on while the rows were loading.
    if (document.activeElement?.matches("input, select")) return;
    const row = [...this.rows.rows].find((row) => row.dataset.key === left.key);
    scrollTo(0, row ? scrollY + row.getBoundingClientRect().top - left.top : left.scrollY);
    row?.querySelector("a")?.focus({ preventScroll: true });
  }

  private row(item: T): HTMLTableRowElement {
    const cells = this.options.columns.map(({ title, cell, kind }) =>
      el("td", { class: kind ?? "", "data-label": title }, ...[cell(item)].flat()),
    );
    return el("tr", { "data-key": this.options.key(item) }, ...cells);
  }

  /** Rows and cells that have not changed stay where they are. */
  private showRows(next: HTMLTableRowElement[]): void {
    const shown = new Map([...this.rows.rows].map((row) => [row.dataset.key, row]));
    const rows = next.map((row) => {
      const old = shown.get(row.dataset.key);
      if (!old) return row;
      shown.delete(row.dataset.key);
      for (const [index, cell] of [...row.cells].entries()) {
        if (!cell.isEqualNode(old.cells[index])) old.cells[index].replaceWith(cell);
      }
      return old;
    });
    for (const row of [...this.rows.rows]) if (!rows.includes(row)) row.remove();
    for (const [index, row] of rows.entries()) {
      if (this.rows.rows[index] !== row) this.rows.insertBefore(row, this.rows.rows[index] ?? null);
    }
  }

  private pageButton(sign: IconName, label: string, step: number): HTMLButtonElement {
    const turn = () => this.turnTo(this.query.page + step).then(() => this.element.scrollIntoView());
    return button({ class: "round", "aria-label": label }, turn, icon(sign));
  }

  private turnTo(page: number): Promise<void> {
    this.query.page = Math.max(1, page);
    return this.refresh();
  }
}
