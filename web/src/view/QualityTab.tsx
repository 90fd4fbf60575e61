import { useQuery } from "@tanstack/react-query";
import { ShieldQuestion } from "lucide-react";
import { Link } from "wouter";
import { qualityQuery } from "../api/queries";
import type { Report, View } from "../api/types";
import { Callouts, Failures } from "../quality/findings";
import { PeriodChoice, usePeriod } from "../quality/period";
import { TrendChart } from "../quality/TrendChart";
import { quoteName } from "../text/names";
import { formatCount } from "../text/numbers";
import { paths } from "../text/paths";
import { ActionBadge } from "../ui/badges";
import { Card } from "../ui/layout";
import { CountLink } from "../ui/links";
import { Empty, Loaded } from "../ui/states";
import { Table, type TableColumn } from "../ui/Table";

const colours = ["var(--accent)", "var(--warn-fill)", "#a565d8", "var(--good-fill)", "var(--bad-fill)", "#22a6b8"];

function Rules({ view, report }: { view: View; report: Report | undefined }) {
  // No stored row breaks a FAIL rule. What counts for one is the rows that stopped the last refresh.
  const reported = report?.views.find(({ name }) => name === view.name)?.rules;
  const rules = view.rules.map((rule) => {
    const last = rule.action === "FAIL" ? reported?.find(({ name }) => name === rule.name) : undefined;
    return { ...rule, violations: last?.violations ?? rule.violations };
  });
  const columns: TableColumn<View["rules"][number]>[] = [
    { title: "Name", cell: ({ name }) => <span className="name">{name}</span> },
    { title: "Rule", kind: "wide", cell: ({ rule }) => <code>{rule}</code> },
    { title: "On mismatch", cell: ({ action }) => <ActionBadge action={action} /> },
    {
      title: "Violations now",
      kind: "number",
      cell: ({ name, violations }) =>
        violations ? <CountLink view={view.name} rule={name} count={violations} /> : formatCount(violations),
    },
  ];
  if (view.rules.length > 0) return <Table columns={columns} items={rules} itemKey={({ name }) => name} />;
  return (
    <Empty icon={ShieldQuestion} title="This view has no rules">
      <p>
        A rule in its <Link to={paths.view(view.name, "definition")}>definition</Link> drops bad rows, warns of them, or
        stops the refresh.
      </p>
      <pre>CONSTRAINT has_id CHECK (id IS NOT NULL) ON MISMATCH DROP</pre>
    </Empty>
  );
}

function Trends({ report: { trend, views } }: { report: Report }) {
  const view = views[0];
  if (!view) return <p className="body muted">It was not refreshed in this period.</p>;
  const times = view.trend.map(({ step }) => trend[step]?.time ?? "");
  const byRule = view.rules.map((rule, index) => ({
    name: rule.name,
    colour: colours[index % colours.length] ?? "",
    values: view.trend.map(({ step }) => rule.trend.find((point) => point.step === step)?.violations ?? null),
  }));
  return (
    <div className="columns body">
      {byRule.length > 0 && (
        <div>
          <h3>Violations by rule</h3>
          <TrendChart shape="lines" times={times} series={byRule} />
        </div>
      )}
      <div>
        <h3>Rows</h3>
        <TrendChart
          shape="bars"
          times={times}
          series={[
            { name: "Published", colour: "var(--good-fill)", values: view.trend.map((step) => step.rows) },
            { name: "Dropped", colour: "var(--warn-fill)", values: view.trend.map((step) => step.rows_dropped) },
          ]}
        />
      </div>
    </div>
  );
}

export function QualityTab({ view }: { view: View }) {
  const quality = useQuery(qualityQuery([quoteName(view.name)], usePeriod()));
  return (
    <>
      <Callouts callouts={quality.data?.callouts ?? []} />
      <Card title="Rules">
        <Rules view={view} report={quality.data?.report} />
      </Card>
      <Card title="Trends" aside={<PeriodChoice />}>
        <Loaded query={quality}>{({ report }) => <Trends report={report} />}</Loaded>
      </Card>
      <Failures failures={quality.data?.report.failures ?? []} />
    </>
  );
}
