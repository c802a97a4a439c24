import { ApiError } from "../../api.ts";
import type { Token } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { button, type Child, el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { call } from "../api.ts";
import { type FleetNode, labelsOf, loadFleet } from "../fleet.ts";
import { count, percent, rate, size } from "../format.ts";
import { ask, showSecret } from "../parts/ask.ts";
import { LIVE_MS } from "../parts/feed.ts";
import {
  drainButton,
  nodePath,
  PACKAGE_TONES,
  problemsAlarm,
  seatLegend,
  seatMap,
  stateBadge,
} from "../parts/fleet.ts";
import { field, input } from "../parts/form.ts";
import { List, type Query } from "../parts/list.ts";
import { badge, heading, named, tags } from "../parts/page.ts";
import { words } from "../words/words.ts";

const query: Query = { page: 1, filters: {} };

export function nodesView(scope: Scope): HTMLElement {
  const text = words().nodes;
  const problems = el("div");
  const legend = seatLegend();
  legend.hidden = true;
  const load = async ({ q = "" }: Query["filters"]) => {
    const nodes = await loadFleet();
    legend.hidden = nodes.length === 0;
    update(problems, problemsAlarm(nodes));
    return nodes.filter((node) =>
      [node.name, ...labelsOf(node)].join(" ").toLowerCase().includes(q.toLowerCase()),
    );
  };
  const title = (node: FleetNode) => [
    el("a", { href: nodePath(node.name) }, named(node.name)),
    el("div", { class: "labels" }, ...tags(labelsOf(node))),
  ];
  const seats = (node: FleetNode) => {
    const figures = `${count(node.in_use)} / ${count(node.seats)} · ${rate(node.bytes_per_second)}`;
    return node.state === "down" ? "–" : [seatMap(node), el("small", { class: "hint" }, figures)];
  };
  const list: List<FleetNode> = new List(scope, {
    path: load,
    name: "nodes",
    label: words().views.nodes,
    query,
    key: (node) => node.name,
    everyMs: LIVE_MS,
    empty: ["offline", text.none],
    columns: [
      { title: words().node, cell: title },
      { title: words().status, cell: stateBadge },
      { title: text.seats, kind: "wide", cell: seats },
      { title: text.cpu, kind: "number", cell: ({ cpu }) => percent(cpu) },
      {
        title: text.memory,
        kind: "number",
        cell: ({ memory_bytes }) => (memory_bytes ? size(memory_bytes) : "–"),
      },
      { title: text.restarts, kind: "number", cell: (node) => (node.seen_at ? count(node.restarts) : "–") },
      { title: text.packages, cell: packages },
      {
        title: words().actions,
        kind: "actions",
        cell: (node) => drainButton(scope, node, () => list.refresh()),
      },
    ],
  });
  const add = button({ class: "primary create" }, () => addNode(scope), text.add);
  const top = heading("h1", words().views.nodes, list.searchBox(text.search), add);
  return el("div", {}, top, problems, list.element, legend);
}

function packages(node: FleetNode): Child {
  if (!node.seen_at) return "–";
  const lines = (["bad", "pending", "ready"] as const).map((state) => {
    const text = words().nodes.packageCount[state](count(node.packages[state]));
    if (state === "ready") return el("span", {}, text);
    return node.packages[state] > 0 && badge(PACKAGE_TONES[state], text);
  });
  return el("div", { class: "stack" }, ...lines);
}

/** It asks for the token, which so stays out of the shell's history and the list of processes. */
function joinCommand(name: string): HTMLElement {
  const start = `tilecast node --server ${location.origin}${href("")} --name=${name}`;
  const command = `read -rs TILECAST_NODE_TOKEN && export TILECAST_NODE_TOKEN && ${start}`;
  return el("code", { class: "command" }, command);
}

function addNode(scope: Scope): void {
  const text = words().nodes;
  const control = input("name", { required: "", maxlength: 64 });
  ask(scope, {
    title: text.add,
    content: [field(words().name, control, text.addHint)],
    confirm: words().create,
    async send(values) {
      const name = values.name.trim();
      if (!/^[\p{L}\p{Nd}\p{M}._:-]+$/u.test(name)) throw new ApiError("", text.badName);
      // A token that is tied to the name would shut out the node that has it.
      if ((await loadFleet()).some((node) => node.name === name)) throw new ApiError("", text.nameInUse);
      return call<Token>("POST", "admin/tokens", { name, role: "node", node: name });
    },
    done: ({ secret = "", node = "" }) =>
      showSecret(
        scope,
        text.add,
        text.token,
        secret,
        el("p", { class: "hint" }, text.run),
        joinCommand(node),
      ),
  });
}
