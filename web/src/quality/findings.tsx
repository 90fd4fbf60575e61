import { CircleOff, CircleX, Hammer, Snail, TrendingUpDown } from "lucide-react";
import type { Quality, Report } from "../api/types";
import { formatCount } from "../text/numbers";
import { BriefText, EngineText } from "../ui/EngineText";
import { Card } from "../ui/layout";
import { RunLink, ViewLink, ViolationLinks } from "../ui/links";
import { Table, type TableColumn } from "../ui/Table";
import { Time } from "../ui/Time";
import "./quality.css";

const calloutKinds = {
  repeated_failure: { title: "Keeps failing", icon: CircleX, tone: "bad" },
  slowdown: { title: "Has slowed down", icon: Snail, tone: "warn" },
  always_rebuilds: { title: "Always rebuilds", icon: Hammer, tone: "busy" },
  row_count: { title: "Unusual row count", icon: TrendingUpDown, tone: "warn" },
  null_share: { title: "Unusual NULLs", icon: CircleOff, tone: "warn" },
};

export function Callouts({ callouts }: { callouts: Quality["callouts"] }) {
  return (
    callouts.length > 0 && (
      <section className="callouts" aria-label="Needs attention">
        {callouts.map(({ kind, view, message, run_id }) => {
          const { title, icon: Icon, tone } = calloutKinds[kind];
          return (
            <article key={kind + view + message} className={`card stack tight ${tone}`}>
              <div className="row">
                <Icon className="toned" />
                <strong className="toned">{title}</strong>
                {run_id && <RunLink id={run_id} />}
              </div>
              <ViewLink name={view} tab="history" />
              <p className="muted sentence">
                <EngineText text={message} />
              </p>
            </article>
          );
        })}
      </section>
    )
  );
}

const failureColumns: TableColumn<Report["failures"][number]>[] = [
  { title: "View", cell: ({ view }) => <ViewLink name={view} /> },
  {
    title: "State",
    cell: ({ resolved }) => (
      <span className={`badge ${resolved ? "quiet" : "bad"}`}>{resolved ? "Resolved" : "Failing"}</span>
    ),
  },
  {
    title: "Error",
    kind: "wide",
    cell: ({ view, code, message, violations }) => (
      <div className="stack tight">
        <BriefText text={message} />
        <div className="row wrap">
          <code className="muted">{code}</code>
          <ViolationLinks view={view} violations={violations} />
        </div>
      </div>
    ),
  },
  { title: "In a row", kind: "number", cell: ({ count }) => formatCount(count) },
  { title: "Last", cell: ({ time }) => <Time value={time} /> },
  { title: "Run", cell: ({ run_id }) => <RunLink id={run_id} /> },
];

export function Failures({ failures }: { failures: Report["failures"] }) {
  return (
    failures.length > 0 && (
      <Card title="Failures">
        <Table columns={failureColumns} items={failures} firstRows={15} itemKey={({ view, run_id }) => view + run_id} />
      </Card>
    )
  );
}
