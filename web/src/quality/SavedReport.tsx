import type { Quality, Report } from "../api/types";
import { EngineText } from "../ui/EngineText";
import { PageHeader } from "../ui/layout";
import { HasPages } from "../ui/links";
import { Failures } from "./findings";
import { Summary, Trends, WorstRules, WorstViews } from "./sections";

/** What src/report/page.cpp puts into the page. */
export interface Saved {
  scope: string;
  notes: string[];
  report: Report;
  rules: Quality["worst_rules"];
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
