import { infiniteQueryOptions, keepPreviousData, QueryClient, queryOptions } from "@tanstack/react-query";
import { answer, api } from "./client";
import type { DraftRequest, RunStatus, ScheduleRequest } from "./types";

// The server is often on this machine, so the browser's idea of being offline says nothing about it.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

const second = 1000;
/** The polling interval for data that other programs change without the server's noticing, such as tables. */
const unannounced = 5 * second;

/** Whether to refetch a query when the lake changes. Queries that run users' SQL are too costly for that. */
export function refetchesOnLakeChange({ queryKey }: { queryKey: readonly unknown[] }): boolean {
  return !["rows", "draft", "load"].includes(String(queryKey[0]));
}

export const historyLimit = 100;

export function isUnderWay(status: RunStatus): boolean {
  return status === "Queued" || status === "Running";
}

export const lakeQuery = (token: string) =>
  queryOptions({
    queryKey: ["lake", token],
    enabled: token !== "",
    queryFn: () => answer(api.GET("/api/v1/lake")),
    staleTime: Infinity,
    refetchInterval: (query) => (query.state.data ? 30 * second : unannounced),
  });

export const progressQuery = queryOptions({
  queryKey: ["progress"],
  queryFn: () => answer(api.GET("/api/v1/progress")),
  staleTime: second,
});

export const lineageQuery = queryOptions({
  queryKey: ["lineage"],
  queryFn: () => answer(api.GET("/api/v1/lineage")),
  select: (lineage) => lineage.nodes,
  refetchInterval: unannounced,
});

export const viewQuery = (name: string) =>
  queryOptions({
    queryKey: ["view", name],
    queryFn: () => answer(api.GET("/api/v1/views/{name}", { params: { path: { name } } })),
    refetchInterval: unannounced,
  });

export const explanationQuery = (name: string) =>
  queryOptions({
    queryKey: ["explanation", name],
    queryFn: () => answer(api.GET("/api/v1/views/{name}/explain", { params: { path: { name } } })),
    refetchInterval: unannounced,
  });

export const columnLineageQuery = (name: string, column: string) =>
  queryOptions({
    queryKey: ["column lineage", name, column],
    queryFn: () => answer(api.GET("/api/v1/views/{name}/lineage", { params: { path: { name }, query: { column } } })),
  });

export const historyQuery = (name: string) =>
  queryOptions({
    queryKey: ["history", name],
    queryFn: () =>
      answer(api.GET("/api/v1/views/{name}/history", { params: { path: { name }, query: { limit: historyLimit } } })),
    select: (history) => history.refreshes,
  });

/** `version` is anything that changes with the rows, since other programs write without the server's noticing. */
export const rowsQuery = (body: { sql: string; session?: string; search?: string; max_rows?: number }, version = "") =>
  queryOptions({
    queryKey: ["rows", body, version],
    queryFn: ({ signal }) => answer(api.POST("/api/v1/sql", { body: { ...body, as_text: true }, signal })),
    select: ({ results }) => results.at(-1) ?? { columns: [], rows: [], truncated: false },
    refetchOnWindowFocus: false,
  });

export const rejectsQuery = (name: string, rule: string, version: string) =>
  queryOptions({
    queryKey: ["rejects", name, rule, version],
    queryFn: () => {
      const query = { limit: 1, rule: rule || undefined };
      return answer(api.GET("/api/v1/views/{name}/rejects", { params: { path: { name }, query } }));
    },
  });

export const breaksQuery = (name: string, version: string) =>
  queryOptions({
    queryKey: ["breaks", name, version],
    queryFn: () => answer(api.GET("/api/v1/views/{name}/breaks", { params: { path: { name } } })),
    select: ({ callouts }) => callouts,
  });

export const draftQuery = (body: DraftRequest) =>
  queryOptions({
    queryKey: ["draft", body],
    queryFn: ({ signal }) => answer(api.POST("/api/v1/drafts", { body, signal })),
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

export type Ending = "Completed" | "Failed" | "Cancelled";

export const runsQuery = (status: Ending | undefined) =>
  infiniteQueryOptions({
    queryKey: ["runs", status],
    queryFn: ({ pageParam }) =>
      answer(api.GET("/api/v1/runs", { params: { query: { limit: 50, before: pageParam || undefined, status } } })),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.runs),
  });

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: () => answer(api.GET("/api/v1/runs/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) => (state.data && isUnderWay(state.data.status) ? second : false),
  });

export const qualityQuery = (selector: string[], since: string) =>
  queryOptions({
    queryKey: ["quality", selector, since],
    queryFn: () => answer(api.GET("/api/v1/quality", { params: { query: { selector, since } } })),
    placeholderData: keepPreviousData,
  });

export const schedulesQuery = queryOptions({
  queryKey: ["schedules"],
  queryFn: () => answer(api.GET("/api/v1/schedules")),
  select: (list) => list.schedules,
  refetchInterval: unannounced,
});

export const timetableQuery = (body: ScheduleRequest, replaces: string | undefined) =>
  queryOptions({
    queryKey: ["timetable", body, replaces],
    queryFn: () => answer(api.POST("/api/v1/timetable", { body, params: { query: { replaces } } })),
    placeholderData: keepPreviousData,
  });
