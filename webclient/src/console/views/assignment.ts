// Which nodes run a game, and what they say of it.

import type { Assignment, AssignmentEdit } from "../../gen/api.ts";
import { button, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { type FleetNode, isAssigned, labelsOf, loadFleet } from "../fleet.ts";
import { count } from "../format.ts";
import { announce, Feed, LIVE_MS } from "../parts/feed.ts";
import { problemsAlarm } from "../parts/fleet.ts";
import { field, form, input, options, submit, valuesOf } from "../parts/form.ts";
import { update } from "../parts/page.ts";
import { typedList } from "../parts/typed.ts";
import { words } from "../words/words.ts";

const MOST_SUGGESTIONS = 12;

export function placement(scope: Scope, game: string): { problems: HTMLElement; assignment: HTMLElement } {
  const path = adminPath("games", game, "assignment");
  const problems = el("div");
  const assignment = el("section", { class: "box padded assignment" });
  let fleet: FleetNode[] | undefined;
  let editor: AssignmentForm | undefined;
  const save = async (chosen: AssignmentEdit) => {
    await call("PUT", path, chosen);
    announce(words().editor.saved);
  };
  const stored = new Feed(scope, {
    load: () => call<Assignment>("GET", path),
    show(value) {
      editor = new AssignmentForm(value, save);
      if (fleet) editor.showFleet(fleet);
      assignment.append(editor.element);
    },
  });
  assignment.append(stored.status);
  // The form works without the fleet, so a failure to load that is not shown.
  new Feed(scope, {
    load: loadFleet,
    everyMs: LIVE_MS,
    show(nodes) {
      fleet = nodes;
      editor?.showFleet(nodes);
      update(problems, problemsAlarm(nodes, game));
    },
  });
  return { problems, assignment };
}

class AssignmentForm {
  readonly element: HTMLFormElement;
  private readonly labels: ListField;
  private readonly nodes: ListField;
  private readonly reach = el("p", { class: "hint long reach", role: "status" });
  private fleet?: FleetNode[];

  constructor(stored: Assignment, save: (chosen: AssignmentEdit) => Promise<void>) {
    const text = words().assignment;
    this.labels = new ListField("labels", stored.labels);
    this.nodes = new ListField("nodes", stored.nodes);
    const choices: [string, string][] = [
      ["all", text.all],
      ["some", text.some],
    ];
    const where = el(
      "div",
      { class: "long" },
      options("where", text.where, choices, stored.all ? "all" : "some"),
    );
    const fields = [el("h2", {}, text.title), where, this.labels.element, this.nodes.element, this.reach];
    this.element = form(() => save(this.chosen()), fields, submit(words().save));
    this.element.addEventListener("input", () => this.show());
    this.show();
  }

  showFleet(fleet: FleetNode[]): void {
    this.fleet = fleet;
    this.labels.known = [...new Set(fleet.flatMap(labelsOf))].sort();
    this.nodes.known = fleet.map((node) => node.name);
    this.show();
  }

  private chosen(): AssignmentEdit {
    if (valuesOf(this.element).where === "all") return { all: true };
    return { all: false, labels: this.labels.items, nodes: this.nodes.items };
  }

  private show(): void {
    const text = words().assignment;
    const chosen = this.chosen();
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
