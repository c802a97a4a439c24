// One node: its load, its agents and its packages.

import type { AgentProcess, NodePackage } from "../../gen/api.ts";
import { type Child, el, update } from "../../ui/dom.ts";
import { panel } from "../../ui/panel.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath } from "../api.ts";
import { type FleetNode, labelsOf, loadNode } from "../fleet.ts";
import { count, moment, percent, size, wordFor } from "../format.ts";
import { Feed, LIVE_MS } from "../parts/feed.ts";
import {
  drainButton,
  outcomeOf,
  PACKAGE_TONES,
  problemsAlarm,
  seatLegend,
  seatMap,
  stateBadge,
} from "../parts/fleet.ts";
import { List } from "../parts/list.ts";
import { backTo, badge, heading, named, tags, total } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function nodeView(scope: Scope, name: string): HTMLElement {
  const top = el("div", { class: "node-title" }, heading("h1", name));
  const problems = el("div");
  const load = el("div");
  const agents = el("div");
  const packages = el("div");
  const feed: Feed<FleetNode | undefined> = new Feed(scope, {
    load: () => loadNode(name),
    everyMs: LIVE_MS,
    show(node) {
      const drain = node && drainButton(scope, node, () => feed.refresh());
      update(top, heading("h1", name, node && stateBadge(node), drain));
      update(problems, node && problemsAlarm([node]));
      update(
        load,
        ...(node ? loadOf(node) : [el("div", { class: "box" }, panel("offline", words().nodes.gone))]),
      );
      update(agents, ...agentsOf(node?.agents ?? []));
      packages.hidden = !node?.seen_at;
      if (node?.seen_at && !packages.firstChild) {
        packages.append(heading("h2", words().nodes.packages), packageList(scope, name));
      }
    },
  });
  return el("div", {}, backTo("nodes"), top, feed.status, problems, load, agents, packages);
}

function loadOf(node: FleetNode): Child[] {
  const text = words().nodes;
  const { cpu, memory_bytes, drain } = node;
  const [memory, unit] = memory_bytes ? size(memory_bytes).split(" ") : ["–"];
  return [
    drain &&
      el(
        "p",
        { class: "hint drain-order" },
        text.drainedBy(drain.operator || text.drainers[drain.by], moment(drain.since)),
      ),
    el(
      "dl",
      { class: "totals" },
      total(words().overview.seatsInUse, count(node.in_use), `/ ${count(node.seats)}`),
      total(words().overview.traffic, count(node.bytes_per_second / 1000, 1), "KB/s"),
      total(text.cpu, percent(cpu)),
      total(text.memory, memory, unit),
      node.seen_at && total(text.restarts, count(node.restarts)),
    ),
    node.state !== "down" &&
      el(
        "div",
        { class: "box padded" },
        el("div", { class: "labels" }, ...tags(labelsOf(node))),
        seatMap(node),
        seatLegend(),
      ),
  ];
}

function agentsOf(agents: AgentProcess[]): Child[] {
  const text = words().nodes;
  const lines = agents.map(({ state, kind, pid, seats, in_use, restarts, last_failure }) => {
    const facts = [
      pid && `PID ${pid}`,
      `${text.inUse} ${count(in_use)} / ${count(seats)}`,
      `${text.restarts} ${count(restarts)}`,
      last_failure && `${text.lastFailure}: ${last_failure}`,
    ];
    const tone = state === "running" ? "good" : state === "restarting" ? "bad" : "warn";
    const about = named(text.agent(kind), facts.filter(Boolean).join(" · "));
    return el("li", {}, about, badge(tone, wordFor(text.agentStates, state)));
  });
  return lines.length > 0 ? [heading("h2", text.agents), el("ul", { class: "box agents" }, ...lines)] : [];
}

function packageList(scope: Scope, name: string): HTMLElement {
  const text = words().nodes;
  const game = (item: NodePackage) =>
    el("a", { href: `#games/${item.game}` }, named(item.title || item.game, item.package.slice(0, 12)));
  const state = ({ state }: NodePackage) => badge(PACKAGE_TONES[state], wordFor(text.packageStates, state));
  const problem = (item: NodePackage) =>
    item.error && [el("bdi", {}, item.error), el("p", { class: "hint" }, outcomeOf(item))];
  return new List<NodePackage>(scope, {
    path: adminPath("reports", name, "packages"),
    name: "packages",
    label: text.packages,
    key: (item) => item.game,
    everyMs: LIVE_MS,
    empty: ["grid", text.noPackages],
    columns: [
      { title: words().games.game, cell: game },
      { title: words().games.version, kind: "number", cell: (item) => count(item.version) },
      { title: words().status, cell: state },
      { title: text.problem, kind: "wrapping", cell: problem },
    ],
  }).element;
}
