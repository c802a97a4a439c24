import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { type FleetNode, SEAT_STATES, type SeatState } from "../api.ts";
import { count, rate } from "../format.ts";
import { LIVE_MS } from "../parts/feed.ts";
import { List } from "../parts/list.ts";
import { heading, named } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function nodesView(scope: Scope): HTMLElement {
  const text = words().nodes;
  const inUse = ({ seats }: FleetNode) =>
    `${count(seats.length - among(seats, "idle"))} / ${count(seats.length)}`;
  const list = new List<FleetNode>(scope, {
    path: "admin/nodes",
    name: "nodes",
    label: words().views.nodes,
    key: (node) => node.id,
    everyMs: LIVE_MS,
    empty: ["offline", text.none],
    columns: [
      { title: words().node, cell: (node) => named(node.name, node.id.slice(0, 8)) },
      { title: text.seats, kind: "wide", cell: seatMap },
      { title: text.inUse, kind: "number", cell: inUse },
      { title: words().overview.traffic, kind: "number", cell: (node) => rate(node.bytes_per_second) },
    ],
  });
  const keys = SEAT_STATES.map((state) => el("li", {}, seat(state), words().seats[state]));
  return el(
    "div",
    {},
    heading("h1", words().views.nodes, el("ul", { class: "legend" }, ...keys)),
    list.element,
  );
}

function among(seats: SeatState[], state: SeatState): number {
  return seats.filter((other) => other === state).length;
}

function seat(state: SeatState): HTMLElement {
  return el("i", { class: "seat", "data-state": state });
}

function seatMap({ seats }: FleetNode): HTMLElement {
  const summary = SEAT_STATES.map((state) => `${words().seats[state]} ${among(seats, state)}`).join(", ");
  return el(
    "div",
    { class: "seats", role: "img", "aria-label": summary, title: summary },
    ...seats.map(seat),
  );
}
