// The parts of a report that the console's quality page and a saved report have in common.
import type { Quality, Report, ViewReport } from "../api/types";
import { countOf, formatCount, formatPercent } from "../text/numbers";
import { ActionBadge, StateBadge } from "../ui/badges";
import { Card, Figure } from "../ui/layout";
import { CountLink, ViewLink } from "../ui/links";
import { Table, type TableColumn } from "../ui/Table";
import { Sparkline } from "./Sparkline";
import { TrendChart } from "./TrendChart";

function droppedShare({ rows, rows_dropped }: Pick<ViewReport, "rows" | "rows_dropped">): number | null {
  return rows === null || rows_dropped === null ? null : rows_dropped / Math.max(rows + rows_dropped, 1);
}

export function Summary({ summary }: Pick<Report, "summary">) {
  return (
    <div className="figures">
      <Figure label="Success rate" note={`${formatCount(summary.successful_runs)} of ${countOf(summary.runs, "run")}`}>
        {formatPercent(summary.success_rate)}
      </Figure>
      <Figure
        label="Views failing"
        note={`of ${formatCount(summary.views)}; ${formatCount(summary.views_skipped)} skipped`}
        tone={summary.views_failing ? "bad" : "good"}
      >
        {formatCount(summary.views_failing)}
      </Figure>
      <Figure label="Failed refreshes" note="in the period">
        {formatCount(summary.failures)}
      </Figure>
      <Figure
        label="Rows dropped"
        note={`${formatPercent(droppedShare(summary))} of all rows now`}
        tone={summary.rows_dropped ? "warn" : undefined}
      >
        {formatCount(summary.rows_dropped)}
      </Figure>
      <Figure label="Warnings" note="violations of WARN rules now">
        {formatCount(summary.warn_violations)}
      </Figure>
    </div>
  );
}

export function Trends({ report: { trend, grain } }: { report: Report }) {
  const times = trend.map((step) => step.time);
  return (
    <div className="columns">
      <Card title="Runs" aside={grain === "run" ? "one bar each" : `by ${grain}`}>
        <TrendChart
          shape="bars"
          times={times}
          series={[
            { name: "Completed", colour: "var(--good-fill)", values: trend.map((step) => step.successful_runs) },
            {
              name: "Not completed",
              colour: "var(--bad-fill)",
              values: trend.map((step) => step.runs - step.successful_runs),
            },
          ]}
        />
      </Card>
      <Card title="Rows that break rules" aside={`by ${grain}`}>
        <TrendChart
          shape="lines"
          times={times}
          series={[
            { name: "Dropped", colour: "var(--warn-fill)", values: trend.map((step) => step.rows_dropped) },
            { name: "Warned of", colour: "var(--accent)", values: trend.map((step) => step.warn_violations) },
            { name: "Stopped a refresh", colour: "var(--bad-fill)", values: trend.map((step) => step.fail_violations) },
          ]}
        />
      </Card>
    </div>
  );
}

export function WorstViews({ report }: { report: Report }) {
  const droppedOverTime = (view: ViewReport) =>
    view.trend.map(({ step, rows_dropped }) => ({ step, value: rows_dropped }));
  const columns: TableColumn<ViewReport>[] = [
    {
      title: "View",
      kind: "wide",
      cell: ({ name, exists }) =>
        exists ? <ViewLink name={name} tab="quality" /> : <span className="muted">{name} (gone)</span>,
    },
    { title: "Last refresh", cell: (view) => <StateBadge state={view.status} /> },
    { title: "Refreshes", kind: "number", cell: (view) => formatCount(view.refreshes) },
    { title: "Failures", kind: "number", cell: (view) => formatCount(view.failures) },
    { title: "Warnings", kind: "number", cell: (view) => formatCount(view.warn_violations) },
    { title: "Dropped", kind: "number", cell: (view) => formatCount(view.rows_dropped) },
    { title: "Share", kind: "number", cell: (view) => formatPercent(droppedShare(view)) },
    {
      title: "Dropped over time",
      cell: (view) => <Sparkline steps={report.trend.length} points={droppedOverTime(view)} />,
    },
  ];
  return (
    <Card title="Views" aside="worst first">
      <Table columns={columns} items={report.views} firstRows={15} itemKey={(view) => view.name} />
    </Card>
  );
}

const ruleColumns: TableColumn<Quality["worst_rules"][number]>[] = [
  { title: "Rule", kind: "wide", cell: ({ name, exists }) => (exists ? name : `${name} (gone)`) },
  { title: "View", cell: ({ view, exists }) => (exists ? <ViewLink name={view} tab="quality" /> : view) },
  { title: "Action", cell: ({ action }) => action && <ActionBadge action={action} /> },
  {
    title: "Violations now",
    kind: "number",
    cell: ({ view, name, exists, violations }) =>
      exists && violations ? <CountLink view={view} rule={name} count={violations} /> : formatCount(violations),
  },
  { title: "Change", kind: "number", cell: ({ change }) => change },
  { title: "Refreshes stopped", kind: "number", cell: ({ failures }) => formatCount(failures) },
];

export function WorstRules({ rules }: { rules: Quality["worst_rules"] }) {
  return (
    rules.length > 0 && (
      <Card title="Rules" aside="worst first">
        <Table columns={ruleColumns} items={rules} firstRows={15} itemKey={({ view, name }) => `${view} ${name}`} />
      </Card>
    )
  );
}
