import assert from "node:assert/strict";
import { test } from "node:test";
import { isAssigned, problemsOf } from "../src/console/fleet.ts";

test("a problem that many nodes have is told once", () => {
  const bad = { game: "quest", error: "no core" };
  const problems = problemsOf([
    { name: "a", problems: [bad] },
    { name: "b", problems: [] },
    { name: "c", problems: [bad, { ...bad, serving: "digest" }] },
  ]);
  assert.deepEqual(
    problems.map(({ nodes }) => nodes),
    [["a", "c"], ["c"]],
  );
});

test("a node has a game by its name or by any label", () => {
  const node = { name: "a", labels: { gpu: "no", region: "eu" } };
  assert.ok(isAssigned({ all: true }, node));
  assert.ok(isAssigned({ all: false, nodes: ["a"], labels: ["region=us"] }, node));
  assert.ok(isAssigned({ all: false, labels: ["region=us", "region=eu"] }, node));
  assert.ok(!isAssigned({ all: false, nodes: ["b"], labels: ["region=e"] }, node));
});
