// The fleet's nodes, as the server joins them.

import { ApiError } from "../api.ts";
import type { AssignmentEdit, Node as FleetNode, Problem } from "../gen/api.ts";
import { adminPath, call, everyPage } from "./api.ts";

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

/** It is undefined for a node that the fleet's list leaves out. */
export async function loadNode(name: string): Promise<FleetNode | undefined> {
  try {
    const node = await call<FleetNode>("GET", adminPath("fleet", name));
    return node.state === "down" && !node.seen_at ? undefined : node;
  } catch (error) {
    if (error instanceof ApiError && error.code === "unknown_node") return undefined;
    throw error;
  }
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
