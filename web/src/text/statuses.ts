import type { Kind, LakeNode, Policy, Refresh, RunStatus, StepStatus } from "../api/types";

/** A class that sets --tone. Colour never stands alone: a label goes with it. */
export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

/** The tone of each state, with the most urgent state first. */
export const stateTones = {
  Failed: "bad",
  Broken: "bad",
  Running: "busy",
  Waiting: "busy",
  Queued: "busy",
  Overdue: "warn",
  Skipped: "warn",
  Stale: "warn",
  Cancelled: "quiet",
  Fresh: "good",
  Completed: "good",
} as const satisfies Record<RunStatus | StepStatus, Tone> & Record<string, Tone>;

export type State = keyof typeof stateTones;

export const policyNames: Record<Policy, string> = {
  FullRefresh: "Full",
  IncrementalRefresh: "Incremental",
  NoRefresh: "Unchanged",
};

/** Returns the most important state of a node. A healthy table has none. */
export function stateOf(node: LakeNode, live: StepStatus | undefined): State | undefined {
  if (live === "Running" || live === "Waiting" || live === "Failed") return live;
  if (node.freshness === "broken" || node.kind === "missing") return "Broken";
  if (node.last_status === "Failed" && live !== "Completed") return "Failed";
  if (node.overdue) return "Overdue";
  if (node.freshness === "stale" && live !== "Completed") return node.last_status === "Skipped" ? "Skipped" : "Stale";
  return node.freshness ? "Fresh" : (node.last_status ?? undefined);
}

export function isRefreshable(node: LakeNode): boolean {
  return node.lake === null && (node.kind === "materialized view" || node.kind === "task");
}

/** Whether SQL can name the node. It cannot if its lake is attached only to another lake, as in `sales:raw`. */
export function isQueryable(node: LakeNode): boolean {
  return !node.lake?.includes(":");
}

/** Whether nodes of this kind are filled from outside the graph, or by a task. */
export function isSource(kind: Kind): boolean {
  return kind === "table" || kind === "folder";
}

/** Whether a step has started. One that waits or was skipped has no duration or counts, rather than 0. */
export function hasRun({ started, status }: Refresh): boolean {
  return started !== null && status !== "Skipped";
}

/** Whether a refresh is of the view's stored definition, and not of an edit that was refused. */
export function isOfStoredView(refresh: { refused_edit?: boolean }): boolean {
  return !refresh.refused_edit;
}
