// The fleet by node. The API has its linked agents and its managers' reports as two lists.

import { type Agent, type Assignment, everyPage, type Problem, type Report, type SeatState } from "./api.ts";

export type NodeState = "serving" | "full" | "draining" | "drained" | "down";

export interface FleetNode {
  name: string;
  state: NodeState;
  /** As key=value. */
  labels: string[];
  seats: SeatState[];
  inUse: number;
  /** Saves that it holds and the database does not. With a failing disk, some are in memory only. */
  unsent: number;
  diskFailing: boolean;
  bytesPerSecond: number;
  cpu?: number;
  memoryBytes?: number;
  /** Absent for the agent inside `serve`, which has no manager. */
  report?: Report;
}

/** The same problem, on however many nodes. */
export interface SharedProblem extends Problem {
  nodes: string[];
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

export async function loadFleet(): Promise<FleetNode[]> {
  return joinFleet(
    ...(await Promise.all([everyPage<Agent>("admin/nodes"), everyPage<Report>("admin/reports")])),
  );
}

export function joinFleet(agents: Agent[], reports: Report[]): FleetNode[] {
  const parts = new Map<string, { agents: Agent[]; report?: Report }>(
    reports.map((report) => [report.name, { agents: [], report }]),
  );
  for (const agent of agents) {
    if (!parts.has(agent.name)) parts.set(agent.name, { agents: [] });
    parts.get(agent.name)?.agents.push(agent);
  }
  const nodes = [...parts].map(([name, { agents, report }]) => joinNode(name, agents, report));
  return nodes.sort((a, b) => byName(a.name, b.name));
}

function joinNode(name: string, agents: Agent[], report: Report | undefined): FleetNode {
  const seats = agents.flatMap((agent) => agent.seats);
  const inUse = seats.filter((seat) => seat !== "idle").length;
  const labels = Object.entries(agents[0]?.labels ?? report?.labels ?? {}).map((pair) => pair.join("="));
  const load = report ?? agents[0]?.load;
  const holders: (Agent | Report | undefined)[] = agents.length > 0 ? agents : [report];
  const unsent = holders.reduce((sum, holder) => sum + (holder?.unsent ?? 0), 0);
  return {
    name,
    state: stateOf(agents, inUse === 0 && unsent === 0),
    labels: labels.sort(),
    seats,
    inUse,
    unsent,
    diskFailing: holders.some((holder) => holder?.disk_failing),
    bytesPerSecond: agents.reduce((sum, agent) => sum + agent.bytes_per_second, 0),
    cpu: load?.cpu,
    memoryBytes: load?.memory_bytes,
    report,
  };
}

function stateOf(agents: Agent[], empty: boolean): NodeState {
  if (agents.length === 0) return "down";
  const open = agents.filter((agent) => !agent.draining);
  if (open.length === 0) return empty ? "drained" : "draining";
  return open.every((agent) => agent.load?.full) ? "full" : "serving";
}

export function problemsOf(reports: Report[]): SharedProblem[] {
  const shared = new Map<string, SharedProblem>();
  for (const { name, problems } of reports) {
    for (const problem of problems ?? []) {
      const key = JSON.stringify([problem.game, problem.error, Boolean(problem.serving)]);
      if (!shared.has(key)) shared.set(key, { ...problem, nodes: [] });
      shared.get(key)?.nodes.push(name);
    }
  }
  return [...shared.values()];
}

export function isAssigned(
  { all, nodes, labels }: Assignment,
  node: Pick<FleetNode, "name" | "labels">,
): boolean {
  return Boolean(all || nodes?.includes(node.name) || labels?.some((label) => node.labels.includes(label)));
}
