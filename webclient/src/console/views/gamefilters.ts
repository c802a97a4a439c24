// What narrows and orders the list of games.

import type { GameFacets, Tag } from "../../gen/api.ts";
import { button, el, update } from "../../ui/dom.ts";
import { count, wordFor } from "../format.ts";
import type { Query } from "../parts/list.ts";
import { words } from "../words/words.ts";
import { kindName } from "./review.ts";

/** The last that were shown, so that the list does not jump when the operator comes back to it. */
let facets: GameFacets = { verdicts: [], kinds: [], tags: [] };

export class GameFilters {
  readonly element: HTMLElement;
  private readonly verdicts = el("div", {
    class: "verdicts",
    role: "group",
    "aria-label": words().games.verdict,
  });
  private readonly kind = this.menu("kind", words().games.kind);
  private readonly tag = this.menu("tag", words().games.tags);
  private readonly order = this.menu("order_by", words().games.sort);

  constructor(
    private readonly filters: Query["filters"],
    private readonly choose: (name: string, value: string) => void,
  ) {
    this.element = el(
      "div",
      { class: "narrow" },
      this.verdicts,
      el("div", { class: "menus" }, this.kind, this.tag, this.order),
    );
    this.fill(this.order, words().games.libraryOrder, Object.entries(words().games.orders));
    this.show();
  }

  show(fresh = facets): void {
    const text = words().games;
    facets = fresh;
    const verdictName = (name: string) =>
      name === "untried" ? words().untried : wordFor(words().verdicts, name);
    const chips = [["", text.anyVerdict], ...this.choices("verdict", facets.verdicts, verdictName)].map(
      ([value, label]) => {
        const press = () => {
          this.choose("verdict", value);
          this.show();
        };
        return button(
          { value, "aria-pressed": String(value === (this.filters.verdict ?? "")) },
          press,
          label,
        );
      },
    );
    const hadFocus = this.verdicts.contains(document.activeElement);
    update(this.verdicts, ...chips);
    if (hadFocus) this.verdicts.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
    this.fill(this.kind, text.anyKind, this.choices("kind", facets.kinds, kindName));
    this.fill(this.tag, text.anyTag, this.choices("tag", facets.tags, String));
  }

  /** What is chosen stays a choice, even if no game has it any more. */
  private choices(filter: string, counted: Tag[], label: (name: string) => string): [string, string][] {
    const chosen = this.filters[filter];
    const isMissing = chosen && !counted.some(({ name }) => name === chosen);
    const all = isMissing ? [...counted, { name: chosen, games: 0 }] : counted;
    return all.map(({ name, games }) => [name, `${label(name)} · ${count(games)}`]);
  }

  private menu(name: string, label: string): HTMLSelectElement {
    const menu = el("select", { name, "aria-label": label });
    menu.addEventListener("change", () => this.choose(name, menu.value));
    return menu;
  }

  private fill(menu: HTMLSelectElement, none: string, choices: [string, string][]): void {
    update(menu, ...[["", none], ...choices].map(([value, label]) => el("option", { value }, label)));
    menu.value = this.filters[menu.name] ?? "";
  }
}
