import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useStore } from "../ui/store";
import { lakeQuery, progressQuery, queryClient, refetchesOnLakeChange } from "./queries";
import { token } from "./token";
import type { StepStatus } from "./types";

/** Polls the cheap progress route, and refetches the page's queries when the lake's revision changes. */
export function useLiveUpdates(): { activeRuns: number; error: Error | null } {
  const { data, error } = useQuery({ ...progressQuery, refetchInterval: 1000 });
  // A new kind of failure is news too: a refused token must lead to the page that asks for one.
  const revision = error?.message ?? data?.revision;
  const seen = useRef(revision);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== revision) {
      void queryClient.invalidateQueries({
        predicate: (query) => query.queryKey[0] !== "progress" && refetchesOnLakeChange(query),
      });
    }
    seen.current = revision;
  }, [revision]);
  return { activeRuns: data?.runs.length ?? 0, error };
}

export type LiveSteps = Record<string, StepStatus | undefined>;

const noSteps: LiveSteps = {};

/** Returns each view's status in the active runs. If several runs have a view, the oldest one counts. */
export function useLiveSteps(): LiveSteps {
  const { data } = useQuery({
    ...progressQuery,
    select: ({ runs }) => Object.fromEntries(runs.toReversed().flatMap((run) => Object.entries(run.steps))),
  });
  return data ?? noSteps;
}

export function useLake() {
  return useQuery(lakeQuery(useStore(token)));
}

export function useCanWrite(): boolean {
  return useLake().data?.can_write ?? false;
}
