import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { type Ending, isUnderWay, progressQuery, runsQuery } from "../api/queries";
import type { RunSummary } from "../api/types";
import { RefreshSelection } from "../lineage/RefreshMenu";
import { formatCount } from "../text/numbers";
import { useParameter } from "../text/paths";
import { formatDuration } from "../text/times";
import { StateBadge } from "../ui/badges";
import { Segments } from "../ui/controls";
import { PageHeader } from "../ui/layout";
import { RunLink } from "../ui/links";
import { Empty, Loaded } from "../ui/states";
import { Table, type TableColumn } from "../ui/Table";
import { Time } from "../ui/Time";
import { RunOrigin } from "./RunOrigin";
import "./runs.css";

function Outcomes({ run }: { run: RunSummary }) {
  const parts = [
    { count: run.views_refreshed, text: "refreshed", tone: "good" },
    { count: run.views_unchanged, text: "unchanged", tone: "quiet" },
    { count: run.views_failed, text: "failed", tone: "bad" },
    { count: run.views_skipped, text: "skipped", tone: "warn" },
    { count: run.views_pending, text: "to go", tone: "busy" },
  ].filter(({ count }) => count > 0);
  return (
    <div className="row">
      <span className="shares">
        {parts.map(({ count, tone }) => (
          <span key={tone} className={tone} style={{ flexGrow: count }} />
        ))}
      </span>
      <span className="muted">{parts.map(({ count, text }) => `${formatCount(count)} ${text}`).join(", ")}</span>
    </div>
  );
}

const columns: TableColumn<RunSummary>[] = [
  { title: "Run", cell: (run) => <RunLink id={run.run_id} /> },
  { title: "Status", cell: (run) => <StateBadge state={run.status} /> },
  { title: "Started", cell: (run) => <Time value={run.started} /> },
  { title: "Started by", cell: (run) => <RunOrigin run={run} /> },
  { title: "Views", kind: "wide", cell: (run) => <Outcomes run={run} /> },
  { title: "Processed", kind: "number", cell: (run) => formatCount(run.rows_processed) },
  { title: "Dropped", kind: "number", cell: (run) => formatCount(run.rows_dropped) },
  {
    title: "Warnings",
    kind: "number",
    cell: ({ total_warnings }) => (
      <span className={total_warnings ? "toned warn" : undefined}>{formatCount(total_warnings)}</span>
    ),
  },
  { title: "Duration", kind: "number", cell: (run) => formatDuration(run.duration_ms) },
];

const statuses = [
  ["", "All"],
  ["Running", "Active"],
  ["Failed", "Failed"],
  ["Completed", "Completed"],
  ["Cancelled", "Cancelled"],
] as const;

const endings: Ending[] = ["Completed", "Failed", "Cancelled"];

function RunList({ runs, status }: { runs: RunSummary[]; status: string }) {
  const shown = runs.filter((run) => !status || status === (isUnderWay(run.status) ? "Running" : run.status));
  if (shown.length > 0)
    return (
      <div className="card">
        <Table columns={columns} items={shown} itemKey={(run) => run.run_id} />
      </div>
    );
  if (status) return <Empty icon={Activity} title="There are no such runs" />;
  return (
    <Empty icon={Activity} title="Nothing has run yet">
      <p>Every refresh appears here, whether the console, a schedule or the command line started it.</p>
    </Empty>
  );
}

export function RunsPage() {
  const [status, setStatus] = useParameter("status");
  const isBusy = useQuery({ ...progressQuery, select: ({ runs }) => runs.length > 0 }).data;
  const runs = useInfiniteQuery({
    ...runsQuery(endings.find((ending) => ending === status)),
    refetchInterval: isBusy ? 1000 : false,
  });
  return (
    <div className="page">
      <PageHeader title="Runs" summary="Every refresh of this lake, newest first">
        <Segments label="Status" value={status} options={statuses} onChange={setStatus} />
        <RefreshSelection text="Refresh all" selectors={[]} />
      </PageHeader>
      <Loaded query={runs}>{(list) => <RunList runs={list} status={status} />}</Loaded>
      {runs.hasNextPage && status !== "Running" && (
        <button className="centred" disabled={runs.isFetchingNextPage} onClick={() => void runs.fetchNextPage()}>
          Show older runs
        </button>
      )}
    </div>
  );
}
