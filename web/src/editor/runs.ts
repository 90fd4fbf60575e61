// The runs of the editor's tabs. They are kept outside its page, so that they go on while another page is shown.
import { refetchLakeQueries } from "../api/actions";
import { answer, api, describeError } from "../api/client";
import type { SqlResponse } from "../api/types";
import { firstRows } from "../ui/RowsExplorer";
import { makeStore, useStore } from "../ui/store";
import type { Excerpt } from "./marks";
import { changeTab, noteRun, removeTab, type Tab } from "./tabs";

export interface EditorRun {
  excerpt: Excerpt;
  started: number;
  /** Cancels the run. It is set only while the run is in progress. */
  stop?: () => void;
  data?: SqlResponse;
  error?: Error;
}

const runs = makeStore<Record<string, EditorRun | undefined>>({});

function setRun(id: string, run: EditorRun | undefined): void {
  runs.set({ ...runs.get(), [id]: run });
}

/** Returns the latest run of each tab, by the tab's id. */
export function useRuns() {
  return useStore(runs);
}

// The server cancels the SQL of a client that hangs up, so closing the page would cut a script short.
addEventListener("beforeunload", (event) => {
  if (Object.values(runs.get()).some((run) => run?.stop)) event.preventDefault();
});

async function send({ id, session }: Tab, sql: string, signal: AbortSignal): Promise<SqlResponse> {
  if (!session) {
    session = (await answer(api.POST("/api/v1/sessions", { signal }))).id;
    changeTab(id, { session });
  }
  return answer(api.POST("/api/v1/sql", { body: { sql, session, max_rows: firstRows, as_text: true }, signal }));
}

/** Explains an expired session. Retrying silently in a new one might read other tables than the user means. */
function explainLostSession(id: string, error: Error): Error {
  if (describeError(error).code !== "MLV_SESSION_NOT_FOUND") return error;
  changeTab(id, { session: undefined });
  return new Error(
    "This tab's session has ended, and its USE, SET and temporary views with it. Nothing was run. Run again to start a new one.",
  );
}

export async function startRun(tab: Tab, excerpt: Excerpt): Promise<void> {
  const request = new AbortController();
  const run = { excerpt, started: Date.now() };
  noteRun(tab, excerpt.text);
  setRun(tab.id, { ...run, stop: () => request.abort() });
  const outcome = await send(tab, excerpt.text, request.signal).then(
    (data) => ({ data }),
    (error: unknown) => ({ error: explainLostSession(tab.id, error as Error) }),
  );
  if (runs.get()[tab.id]?.started === run.started) setRun(tab.id, { ...run, ...outcome });
  refetchLakeQueries();
}

function forgetRun(id: string): void {
  runs.get()[id]?.stop?.();
  setRun(id, undefined);
}

export function forgetRuns(): void {
  Object.keys(runs.get()).forEach(forgetRun);
}

export function closeTab({ id, session }: Tab): void {
  forgetRun(id);
  removeTab(id);
  // The server ends a session by itself in time, so a failure here loses nothing.
  if (session) api.DELETE("/api/v1/sessions/{id}", { params: { path: { id: session } } }).catch(() => undefined);
}
