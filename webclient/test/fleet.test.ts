import assert from "node:assert/strict";
import { test } from "node:test";
import type { Agent, Report } from "../src/console/api.ts";
import { isAssigned, joinFleet, problemsOf } from "../src/console/fleet.ts";

function agent(name: string, more: Partial<Agent> = {}): Agent {
  return { id: name, name, seats: ["idle"], bytes_per_second: 10, ...more };
}

function report(name: string, more: Partial<Report> = {}): Report {
  return {
    name,
    cpu: 0.5,
    memory_bytes: 1,
    restarts: 0,
    packages: { ready: 1, pending: 0, bad: 0 },
    ...more,
  };
}

test("agents and reports are joined by node, in the order that people count", () => {
  const fleet = joinFleet(
    [
      agent("n10", { draining: true }),
      agent("n2", { seats: ["busy", "idle"], labels: { region: "eu" } }),
      agent("n2", { seats: ["held"], draining: true }),
      agent("n3", { seats: ["busy"], draining: true }),
      agent("n4", { load: { cpu: 0.9, memory_bytes: 1, full: true } }),
    ],
    [report("n2"), report("n1", { labels: { region: "us" } })],
  );
  assert.deepEqual(
    fleet.map(
      (node) => `${node.name} ${node.state} ${node.inUse}/${node.seats.length} ${node.cpu} ${node.labels}`,
    ),
    [
      "n1 down 0/0 0.5 region=us",
      "n2 serving 2/3 0.5 region=eu",
      "n3 draining 1/1 undefined ",
      "n4 full 0/1 0.9 ",
      "n10 drained 0/1 undefined ",
    ],
  );
});

test("a node with unsent saves is not drained, and they show while it has no link", () => {
  const fleet = joinFleet(
    [agent("a", { draining: true, unsent: 2 })],
    [report("a", { unsent: 5 }), report("b", { unsent: 1, disk_failing: true })],
  );
  assert.deepEqual(
    fleet.map((node) => `${node.state} ${node.unsent} ${node.diskFailing}`),
    ["draining 2 false", "down 1 true"],
  );
});

test("a problem that many nodes have is told once", () => {
  const bad = { game: "quest", error: "no core" };
  const problems = problemsOf([
    report("a", { problems: [bad] }),
    report("b"),
    report("c", { problems: [bad, { ...bad, serving: "digest" }] }),
  ]);
  assert.deepEqual(
    problems.map(({ nodes }) => nodes),
    [["a", "c"], ["c"]],
  );
});

test("a node has a game by its name or by any label", () => {
  const node = { name: "a", labels: ["gpu=no", "region=eu"] };
  assert.ok(isAssigned({ all: true }, node));
  assert.ok(isAssigned({ all: false, nodes: ["a"], labels: ["region=us"] }, node));
  assert.ok(isAssigned({ all: false, labels: ["region=us", "region=eu"] }, node));
  assert.ok(!isAssigned({ all: false, nodes: ["b"], labels: ["region=e"] }, node));
});
