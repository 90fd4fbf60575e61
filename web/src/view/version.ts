import { useQuery } from "@tanstack/react-query";
import { lineageQuery } from "../api/queries";
import type { View } from "../api/types";
import { Topology } from "../graph/topology";

/** A text that changes whenever the rows do. A plain view has none of its own, so those of its lineage count. */
export function useVersion(view: View): string {
  const nodes = useQuery({ ...lineageQuery, enabled: view.kind === "view" }).data ?? [];
  const lineage = view.kind === "view" && nodes.length > 0 ? new Topology(nodes).lineageOf(view.name) : new Set();
  const stored = [view, ...nodes.filter(({ name }) => lineage.has(name))];
  return stored.map(({ modified, rows, last_run_id }) => [modified, rows, last_run_id]).join() + (view.query ?? "");
}
