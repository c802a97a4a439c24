// The fleet's nodes, as the server joins them.

import type { AssignmentEdit, Node as FleetNode, Problem } from "../gen/api.ts";
import { everyPage } from "./api.ts";

export type { FleetNode };

/** The same problem, on however many nodes. */
export interface SharedProblem extends Problem {
  nodes: string[];
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

export async function loadFleet(): Promise<FleetNode[]> {
  const nodes = await everyPage<FleetNode>("admin/fleet", "nodes");
  return nodes.sort((a, b) => byName(a.name, b.name));
}

/** Each as key=value. */
export function labelsOf({ labels }: Pick<FleetNode, "labels">): string[] {
  return Object.entries(labels)
    .map((pair) => pair.join("="))
    .sort();
}

export function problemsOf(nodes: Pick<FleetNode, "name" | "problems">[]): SharedProblem[] {
  const shared = new Map<string, SharedProblem>();
  for (const { name, problems } of nodes) {
    for (const problem of problems) {
      const key = JSON.stringify([problem.game, problem.error, Boolean(problem.serving)]);
      if (!shared.has(key)) shared.set(key, { ...problem, nodes: [] });
      shared.get(key)?.nodes.push(name);
    }
  }
  return [...shared.values()];
}

/** Previews an assignment that has not been saved. */
export function isAssigned(
  { all, nodes, labels }: AssignmentEdit,
  node: Pick<FleetNode, "name" | "labels">,
): boolean {
  return Boolean(
    all || nodes?.includes(node.name) || labels?.some((label) => labelsOf(node).includes(label)),
  );
}
