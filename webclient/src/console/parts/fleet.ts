// The pieces that show nodes, in more than one view.

import type { AgentLink, DrainPreview, NodePackage } from "../../gen/api.ts";
import { type Child, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { type FleetNode, problemsOf } from "../fleet.ts";
import { count } from "../format.ts";
import { words } from "../words/words.ts";
import { ask, caution, consequence, prepare } from "./ask.ts";
import { act } from "./feed.ts";
import { action, alarm, badge, type Tone } from "./page.ts";

type SeatState = AgentLink["seats"][number];

const SEAT_STATES: SeatState[] = ["busy", "waiting", "held", "idle"];
const SHOWN_PROBLEMS = 5;
const SHOWN_GAMES = 5;
const STATE_TONES: Record<FleetNode["state"], Tone> = {
  serving: "good",
  full: "warn",
  draining: "warn",
  drained: "plain",
  down: "bad",
};
export const PACKAGE_TONES: Record<NodePackage["state"], Tone> = {
  ready: "good",
  pending: "warn",
  bad: "bad",
};

export function nodePath(name: string): string {
  return `#nodes/${encodeURIComponent(name)}`;
}

export function stateBadge({ state, unsent, disk_failing }: FleetNode): HTMLElement {
  const text = words().nodes;
  const main = badge(STATE_TONES[state], text.states[state]);
  if (unsent === 0 && !disk_failing) return main;
  return el(
    "span",
    { class: "stack" },
    main,
    unsent > 0 && badge("warn", text.unsent(count(unsent))),
    disk_failing && badge("bad", text.diskFailing),
  );
}

function seat(state: SeatState): HTMLElement {
  return el("i", { class: "seat", "data-state": state });
}

export function seatLegend(): HTMLElement {
  return el(
    "ul",
    { class: "legend" },
    ...SEAT_STATES.map((state) => el("li", {}, seat(state), words().seats[state])),
  );
}

export function seatMap({ links }: FleetNode): HTMLElement {
  const seats = links.flatMap((link) => link.seats);
  const among = (state: SeatState) => seats.filter((other) => other === state).length;
  const summary = SEAT_STATES.map((state) => `${words().seats[state]} ${among(state)}`).join(", ");
  return el(
    "div",
    { class: "seats", role: "img", "aria-label": summary, title: summary },
    ...seats.map(seat),
  );
}

export function drainButton(
  scope: Scope,
  { name, drain, draining }: FleetNode,
  done: () => Promise<void>,
): Child {
  const text = words().nodes;
  const path = adminPath("nodes", name, "drain");
  if (drain) return action("undrain", text.undrain, name, () => act(() => call("DELETE", path).then(done)));
  // It is stopping, which nobody can call off.
  if (draining) return undefined;
  const question = async () => {
    const content = [...consequence(name, text.drainText), stranding(await call<DrainPreview>("GET", path))];
    const send = () => call("PUT", path);
    ask(scope, { title: text.drainTitle, content, confirm: text.drain, send, done });
  };
  return action("drain", text.drain, name, () => prepare(question));
}

function stranding({ games, players }: DrainPreview): Child {
  const text = words().nodes;
  const titles = games.slice(0, SHOWN_GAMES).map((game) => game.title);
  const lines = [
    games.length > 0 && text.strandsGames(titles, games.length - titles.length),
    players > 0 && text.strandsPlayers(players),
  ].filter(Boolean);
  return lines.length > 0 && caution(lines.join(" "));
}

export function outcomeOf({ serving }: { serving?: string }): string {
  return serving ? words().nodes.oldServes : words().nodes.notServed;
}

/** The bad packages of all games, or of one. */
export function problemsAlarm(nodes: FleetNode[], only?: string): Child {
  const text = words().nodes;
  const all = problemsOf(nodes);
  const problems = all.filter(({ game }) => !only || game === only);
  const lines = problems.slice(0, SHOWN_PROBLEMS).map((problem) => {
    const { game, nodes, error } = problem;
    return el(
      "p",
      {},
      game && el("a", { href: `#games/${game}` }, game),
      " ",
      el("a", { href: nodePath(nodes[0]) }, text.badOn(nodes[0], nodes.length - 1)),
      el("bdi", {}, error),
      game && el("small", {}, outcomeOf(problem)),
    );
  });
  const more = problems.length - lines.length;
  const title = problems.every(({ game }) => game) ? text.badPackages : text.badDevices;
  return lines.length > 0 && alarm(title, ...lines, more > 0 && el("p", {}, text.moreProblems(count(more))));
}
