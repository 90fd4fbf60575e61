import type { Action, Report } from "../api/types";
import { formatCount } from "../text/numbers";
import { ActionBadge } from "../ui/badges";
import { EngineText } from "../ui/EngineText";
import { Card, PageHeader } from "../ui/layout";
import { HasPages } from "../ui/links";
import { Table, type TableColumn } from "../ui/Table";
import { Failures } from "./findings";
import { Summary, Trends, WorstViews } from "./sections";

interface Rule {
  view: string;
  name: string;
  exists: boolean;
  action: Action | null;
  violations: number | null;
  change: string;
  failures: number;
}

/** What src/report/page.cpp puts into the page. */
export interface Saved {
  scope: string;
  notes: string[];
  report: Report;
  rules: Rule[];
}

const ruleColumns: TableColumn<Rule>[] = [
  { title: "Rule", kind: "wide", cell: ({ name, exists }) => (exists ? name : `${name} (gone)`) },
  { title: "View", cell: ({ view }) => view },
  { title: "Action", cell: ({ action }) => action && <ActionBadge action={action} /> },
  { title: "Violations now", kind: "number", cell: ({ violations }) => formatCount(violations) },
  { title: "Change", kind: "number", cell: ({ change }) => change },
  { title: "Refreshes stopped", kind: "number", cell: ({ failures }) => formatCount(failures) },
];

function WorstRules({ rules }: Pick<Saved, "rules">) {
  return (
    rules.length > 0 && (
      <Card title="Rules" aside="worst first">
        <Table columns={ruleColumns} items={rules} firstRows={15} itemKey={({ view, name }) => `${view} ${name}`} />
      </Card>
    )
  );
}

export function SavedReport({ scope, notes, report, rules }: Saved) {
  return (
    <HasPages value={false}>
      <main className="page">
        <PageHeader title={`Data quality of ${report.lake}`} summary={scope} />
        {notes.map((note) => (
          <p key={note} className="muted">
            <EngineText text={note} />
          </p>
        ))}
        {report.views.length > 0 && (
          <>
            <Summary summary={report.summary} />
            <Trends report={report} />
            <WorstViews report={report} />
            <WorstRules rules={rules} />
            <Failures failures={report.failures} />
          </>
        )}
      </main>
    </HasPages>
  );
}
