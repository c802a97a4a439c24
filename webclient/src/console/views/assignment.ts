// Which nodes run a game, and what they say of it.

import { ApiError } from "../../api.ts";
import type { AdminGame, Assignment, GameIDs, NodeChoice } from "../../gen/api.ts";
import { button, type Child, el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { type FleetNode, isAssigned, labelsOf, loadFleet } from "../fleet.ts";
import { count } from "../format.ts";
import { Feed, LIVE_MS } from "../parts/feed.ts";
import { problemsAlarm } from "../parts/fleet.ts";
import { field, form, input, options, submit } from "../parts/form.ts";
import { badge, verdictBadge } from "../parts/page.ts";
import { typedList } from "../parts/typed.ts";
import { markUnsaved } from "../parts/unsaved.ts";
import { words } from "../words/words.ts";

const MOST_SUGGESTIONS = 12;

/** The games that nobody can start, since they are on no node. */
export class Stranded {
  private games = new Set<string>();
  private readonly feed: Feed<GameIDs>;

  constructor(scope: Scope, changed: () => void) {
    this.feed = new Feed(scope, {
      load: () => call<GameIDs>("GET", "admin/stranded-games"),
      everyMs: 5 * LIVE_MS,
      show: ({ games }) => {
        this.games = new Set(games);
        changed();
      },
    });
  }

  refresh(): void {
    this.feed.refresh();
  }

  /** However well its trial went, a game on no node does not play. */
  verdictOf(game: AdminGame): Child[] {
    if (!this.games.has(game.id)) return [verdictBadge(game)];
    return [
      badge("bad", words().games.stranded),
      game.verdict !== "plays" && el("div", {}, verdictBadge(game)),
    ];
  }
}

export function placement(
  scope: Scope,
  game: string,
  saved: () => void,
): { problems: HTMLElement; assignment: HTMLElement } {
  const path = adminPath("games", game, "assignment");
  const problems = el("div");
  const assignment = el("section", { class: "box padded assignment" });
  let fleet: FleetNode[] | undefined;
  let fields: NodeFields | undefined;
  const stored = new Feed(scope, {
    load: () => call<Assignment>("GET", path),
    show(value) {
      fields = new NodeFields(value);
      if (fleet) fields.showFleet(fleet);
      assignment.append(assignmentForm(path, value, fields, saved));
    },
  });
  assignment.append(stored.status);
  // The form works without the fleet, so a failure to load that is not shown.
  new Feed(scope, {
    load: loadFleet,
    everyMs: LIVE_MS,
    show(nodes) {
      fleet = nodes;
      fields?.showFleet(nodes);
      update(problems, problemsAlarm(nodes, game));
    },
  });
  return { problems, assignment };
}

function describe({ all, labels = [], nodes = [] }: NodeChoice): string {
  const text = words().assignment;
  return all ? text.all : [...labels, ...nodes].sort().join(", ") || words().games.stranded;
}

function assignmentForm(path: string, first: Assignment, fields: NodeFields, saved: () => void): HTMLElement {
  let stored = first;
  const mark = () => markUnsaved(element, describe(fields.chosen) !== describe(stored));
  const send = async () => {
    const { all, nodes, labels } = stored;
    try {
      stored = await call<Assignment>("PUT", path, { ...fields.chosen, was: { all, nodes, labels } });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "conflict")) throw error;
      stored = await call<Assignment>("GET", path);
      throw new ApiError("", words().editor.clash(describe(stored)));
    } finally {
      mark();
    }
    saved();
  };
  const element = form(
    send,
    [el("h2", {}, words().assignment.title), ...fields.elements],
    submit(words().save),
  );
  element.addEventListener("input", mark);
  return element;
}

/** The fields in which nodes are chosen, for one game or many. */
export class NodeFields {
  readonly elements: HTMLElement[];
  private readonly where: HTMLElement;
  private readonly labels: ListField;
  private readonly nodes: ListField;
  private readonly reach = el("p", { class: "hint long reach", role: "status" });
  private fleet?: FleetNode[];

  constructor(first: NodeChoice) {
    const text = words().assignment;
    this.labels = new ListField("labels", first.labels ?? []);
    this.nodes = new ListField("nodes", first.nodes ?? []);
    const choices: [string, string][] = [
      ["all", text.all],
      ["some", text.some],
    ];
    this.where = el(
      "div",
      { class: "long" },
      options("where", text.where, choices, first.all ? "all" : "some"),
    );
    this.elements = [this.where, this.labels.element, this.nodes.element, this.reach];
    for (const element of this.elements) element.addEventListener("input", () => this.show());
    this.show();
  }

  get chosen(): NodeChoice {
    if (this.where.querySelector("[value=all]:checked")) return { all: true };
    return { all: false, labels: this.labels.items, nodes: this.nodes.items };
  }

  showFleet(fleet: FleetNode[]): void {
    this.fleet = fleet;
    this.labels.known = [...new Set(fleet.flatMap(labelsOf))].sort();
    this.nodes.known = fleet.map((node) => node.name);
    this.show();
  }

  private show(): void {
    const text = words().assignment;
    const { chosen } = this;
    for (const list of [this.labels, this.nodes]) list.show(!chosen.all);
    if (!this.fleet) return;
    const reached = this.fleet.filter((node) => isAssigned(chosen, node)).length;
    this.reach.classList.toggle("nowhere", reached === 0);
    update(this.reach, reached > 0 ? text.matches(count(reached), count(this.fleet.length)) : text.nowhere);
  }
}

/** A list to type, since it may name nodes that are still to come, with those that are known a tap away. */
class ListField {
  readonly element: HTMLElement;
  known: string[] = [];
  private readonly input: HTMLInputElement;
  private readonly suggestions = el("div", { class: "suggestions" });

  constructor(name: "labels" | "nodes", items: string[]) {
    const text = words().assignment;
    this.input = input(name, { value: items.join(", "), spellcheck: "false" });
    this.element = el("div", {}, field(text[name], this.input, text[`${name}Hint`]), this.suggestions);
  }

  get items(): string[] {
    return typedList(this.input.value);
  }

  show(shown: boolean): void {
    this.element.hidden = !shown;
    const { items } = this;
    const unused = this.known.filter((item) => !items.includes(item)).slice(0, MOST_SUGGESTIONS);
    update(
      this.suggestions,
      ...unused.map((item) => button({ value: item }, () => this.add(item), `+ ${item}`)),
    );
  }

  private add(item: string): void {
    this.input.value = [...this.items, item].join(", ");
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }
}
