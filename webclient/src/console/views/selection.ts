// The games that are ticked in the list, and what can be done to them all.

import { ApiError } from "../../api.ts";
import type { AdminGame, ChangedGames, GameIDs, GamesEdit } from "../../gen/api.ts";
import { button, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { call, TRIAL_MS } from "../api.ts";
import { loadFleet } from "../fleet.ts";
import { count } from "../format.ts";
import { ask } from "../parts/ask.ts";
import { act } from "../parts/feed.ts";
import { field, input } from "../parts/form.ts";
import { typedTags } from "../parts/typed.ts";
import { words } from "../words/words.ts";
import { NodeFields } from "./assignment.ts";

/** It outlives the view, so that a look at one game loses no ticks. */
const ticked = new Set<string>();

export function untick(game: string): void {
  ticked.delete(game);
}

export interface SelectionHost {
  /** The list's filters, as a query. */
  query(): string;
  changed(): void;
}

export class Selection {
  readonly element: HTMLElement;
  private readonly all = input("all", { type: "checkbox" });
  private readonly label = el("span");
  private readonly actions: HTMLElement;
  private readonly outcome = el("p", { class: "done", role: "status" });
  private total = 0;
  /** Rises with each change of the ticks, so that a late answer brings back none. */
  private turn = 0;

  constructor(
    private readonly scope: Scope,
    private readonly host: SelectionHost,
  ) {
    const text = words().selection;
    const tool = (name: string, label: string, run: () => void) =>
      button({ class: `secondary ${name}` }, run, label);
    this.actions = el(
      "div",
      { class: "tools" },
      tool("publish", text.publish, () => act(() => this.setPublished([...ticked], true))),
      tool("hide", text.hide, () => act(() => this.setPublished([...ticked], false))),
      tool("retag", text.tag, () => this.tag()),
      tool("assign", text.assign, () => this.assign()),
    );
    this.all.addEventListener("change", () => (this.all.checked ? act(() => this.tickAll()) : this.clear()));
    const all = el("label", { class: "check" }, this.all, this.label);
    this.element = el("div", { class: "selection", hidden: "" }, all, this.outcome, this.actions);
  }

  box(game: AdminGame): HTMLElement {
    const box = input("game", {
      type: "checkbox",
      value: game.id,
      "aria-label": words().selection.one(game.title),
    });
    box.addEventListener("change", () => {
      if (box.checked) ticked.add(game.id);
      else ticked.delete(game.id);
      this.ticksChanged();
    });
    return el("label", { class: "check tick" }, box);
  }

  /** Takes how many games the list has that can be ticked. */
  show(total = this.total): void {
    const text = words().selection;
    this.total = total;
    for (const box of document.querySelectorAll<HTMLInputElement>(".tick input"))
      box.checked = ticked.has(box.value);
    this.all.checked = ticked.size > 0 && ticked.size >= total;
    this.all.indeterminate = ticked.size > 0 && ticked.size < total;
    this.all.disabled = total === 0 && ticked.size === 0;
    this.label.textContent = ticked.size > 0 ? text.some(count(ticked.size)) : text.all(count(total));
    this.actions.hidden = ticked.size === 0;
    this.element.hidden = this.all.disabled && !this.outcome.hasChildNodes();
  }

  clear(): void {
    ticked.clear();
    this.ticksChanged();
  }

  private ticksChanged(): void {
    this.turn++;
    this.outcome.replaceChildren();
    this.show();
  }

  private async tickAll(): Promise<void> {
    const turn = ++this.turn;
    try {
      const { games } = await call<GameIDs>("GET", `admin/game-ids?${this.host.query()}`);
      if (turn !== this.turn) return;
      ticked.clear();
      for (const id of games) ticked.add(id);
      this.outcome.replaceChildren();
    } finally {
      this.show();
    }
  }

  private edit(edit: GamesEdit): Promise<ChangedGames> {
    return call("PATCH", "admin/games", edit, TRIAL_MS);
  }

  private finish(news: string, undo?: () => Promise<void>): void {
    this.clear();
    this.outcome.append(
      news,
      undo ? button({ class: "quiet undo" }, () => act(undo), words().selection.undo) : "",
    );
    this.show();
    this.host.changed();
  }

  /** It asks nothing, since it can be undone. */
  private async setPublished(games: string[], published: boolean): Promise<void> {
    const text = words().selection;
    const { changed } = await this.edit({ games, published });
    const news = (published ? text.published : text.hidden)(count(changed.length));
    this.finish(news, changed.length > 0 ? () => this.setPublished(changed, !published) : undefined);
  }

  private tag(): void {
    const text = words().selection;
    const games = [...ticked];
    ask(this.scope, {
      title: text.tagTitle(count(games.length)),
      content: [
        field(text.addTags, input("add"), words().editor.tagsHint),
        field(text.removeTags, input("remove")),
      ],
      confirm: words().save,
      send: async ({ add, remove }) => {
        const [add_tags, remove_tags] = [typedTags(add), typedTags(remove)];
        if (add_tags.length + remove_tags.length === 0) throw new ApiError("", text.noTags);
        return this.edit({ games, add_tags, remove_tags });
      },
      done: ({ changed }) => this.finish(text.changed(count(changed.length))),
    });
  }

  private assign(): void {
    const text = words().selection;
    const games = [...ticked];
    const fields = new NodeFields({ all: true });
    // The fields work without the fleet.
    loadFleet().then(
      (fleet) => fields.showFleet(fleet),
      () => {},
    );
    ask(this.scope, {
      title: text.assignTitle(count(games.length)),
      content: fields.elements,
      confirm: words().save,
      send: () => call<ChangedGames>("PUT", "admin/assignments", { games, ...fields.chosen }, TRIAL_MS),
      done: ({ changed }) => this.finish(text.changed(count(changed.length))),
    });
  }
}
