import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { historyLimit, historyQuery } from "../api/queries";
import type { Refresh, View } from "../api/types";
import { TrendChart } from "../quality/TrendChart";
import { formatCount } from "../text/numbers";
import { policyNames } from "../text/statuses";
import { formatDuration } from "../text/times";
import { PolicyBadge, StateBadge } from "../ui/badges";
import { BriefText } from "../ui/EngineText";
import { Card } from "../ui/layout";
import { RunLink } from "../ui/links";
import { Empty, Loaded } from "../ui/states";
import { Table, type TableColumn } from "../ui/Table";
import { Time } from "../ui/Time";

const columns: TableColumn<Refresh & { run_id: string }>[] = [
  { title: "Run", cell: (refresh) => <RunLink id={refresh.run_id} /> },
  { title: "Started", cell: (refresh) => <Time value={refresh.started} /> },
  { title: "Status", cell: (refresh) => <StateBadge state={refresh.status} /> },
  { title: "Refresh", cell: (refresh) => <PolicyBadge policy={refresh.policy} /> },
  {
    title: "Why",
    kind: "wide",
    cell: ({ reason, refused_edit, error, warnings }) => (
      <>
        <p className="sentence">{refused_edit ? "An edit was refused, and the view stayed as it was" : reason}</p>
        {error && error.message !== reason && (
          <small className="toned bad">
            <BriefText text={error.message} />
          </small>
        )}
        {warnings.map((warning, index) => (
          <small key={index} className="toned warn">
            <BriefText text={warning} />
          </small>
        ))}
      </>
    ),
  },
  { title: "Inserted", kind: "number", cell: (refresh) => formatCount(refresh.rows_inserted) },
  { title: "Deleted", kind: "number", cell: (refresh) => formatCount(refresh.rows_deleted) },
  { title: "Dropped", kind: "number", cell: (refresh) => formatCount(refresh.rows_dropped) },
  { title: "Duration", kind: "number", cell: (refresh) => formatDuration(refresh.duration_ms) },
];

/** A task counts no rows. */
const taskColumns = columns.filter(({ title, kind }) => kind !== "number" || title === "Duration");

const outcomeColours = {
  Incremental: "var(--good-fill)",
  Full: "var(--accent)",
  Completed: "var(--good-fill)",
  Unchanged: "var(--quiet-fill)",
  Failed: "var(--bad-fill)",
};

/** A task that has run has no policy. */
function outcomeOf({ status, policy }: Refresh): string {
  return status === "Failed" || !policy ? status : policyNames[policy];
}

function Durations({ refreshes }: { refreshes: Refresh[] }) {
  const ran = refreshes.filter(({ status }) => status === "Completed" || status === "Failed").toReversed();
  const series = Object.entries(outcomeColours).map(([name, colour]) => ({
    name,
    colour,
    values: ran.map((refresh) => (outcomeOf(refresh) === name ? refresh.duration_ms : null)),
  }));
  return (
    ran.length > 1 && (
      <Card title="Duration">
        <TrendChart
          shape="bars"
          times={ran.map(({ started }) => started ?? "")}
          series={series.filter(({ values }) => values.some((value) => value !== null))}
          format={formatDuration}
        />
      </Card>
    )
  );
}

export function HistoryTab({ view }: { view: View }) {
  const history = useQuery(historyQuery(view.name));
  return (
    <Loaded query={history}>
      {(refreshes) =>
        refreshes.length === 0 ? (
          <Empty icon={History} title="The ledger has no refresh of it" />
        ) : (
          <>
            <Durations refreshes={refreshes} />
            <Card title="Refreshes" aside={refreshes.length === historyLimit && `the last ${historyLimit}`}>
              <Table
                columns={view.kind === "task" ? taskColumns : columns}
                items={refreshes}
                itemKey={(refresh) => refresh.run_id}
              />
            </Card>
          </>
        )
      }
    </Loaded>
  );
}
