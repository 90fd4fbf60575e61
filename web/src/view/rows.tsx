import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { historyQuery, rejectsQuery } from "../api/queries";
import type { Rows, View } from "../api/types";
import { quoteName } from "../text/names";
import { countOf, formatCount } from "../text/numbers";
import { useParameter } from "../text/paths";
import { Select } from "../ui/controls";
import { Card } from "../ui/layout";
import { RowsExplorer } from "../ui/RowsExplorer";
import { Empty, Loaded } from "../ui/states";
import { TraceDialog } from "./TraceDialog";
import { useVersion } from "./version";

/** Rows of a table or view, any of which can be traced. */
function TraceableRows({
  view,
  isRejected = false,
  ...rest
}: { view: View; isRejected?: boolean } & ComponentProps<typeof RowsExplorer>) {
  const [row, setRow] = useState<Rows>();
  return (
    <>
      <RowsExplorer {...rest} onTrace={view.rows === null && !isRejected ? undefined : setRow} />
      {row && <TraceDialog name={view.name} row={row} isRejected={isRejected} onClose={() => setRow(undefined)} />}
    </>
  );
}

export function PreviewTab({ view }: { view: View }) {
  return (
    <TraceableRows
      view={view}
      sql={`SELECT * FROM ${quoteName(view.name)}`}
      version={useVersion(view)}
      title={view.rows === null ? undefined : countOf(view.rows, "row")}
      fileName={view.name}
    />
  );
}

/** The keys of the joins are long, and would push the row's own values out of sight. */
function withKeysLast(result: Rows): Rows {
  const index = result.columns.findIndex(({ name }) => name === "_keys");
  const move = <Item,>(items: Item[]) => [...items.toSpliced(index, 1), ...items.slice(index, index + 1)];
  return index < 0 ? result : { ...result, columns: move(result.columns), rows: result.rows.map(move) };
}

/** How many rows broke the rule, of which fewer may have been kept. */
function useViolations(view: View, name: string): number {
  const last = useQuery(historyQuery(view.name)).data?.[0];
  const rule = view.rules.find((other) => other.name === name);
  const stopped = last?.status === "Failed" && rule?.action !== "DROP" && rule?.action !== "WARN";
  return (stopped ? last.violations[name] : rule?.violations) ?? 0;
}

export function RejectsTab({ view }: { view: View }) {
  const [rule, setRule] = useParameter("rule");
  const version = useVersion(view);
  const rejects = useQuery(rejectsQuery(view.name, rule, version));
  const violations = useViolations(view, rule);
  const rules = [...new Set(["", ...view.rules.map(({ name }) => name), rule])].map(
    (name) => [name, name || "All rules"] as const,
  );
  const { total = 0, failed = 0, query = null } = rejects.data ?? {};
  const isFlagged = view.rules.some(({ name, action }) => name === rule && action === "WARN");
  const noun = isFlagged ? "flagged row" : "rejected row";
  const title = violations > total ? `${formatCount(total)} of ${countOf(violations, noun)}` : countOf(total, noun);
  const choice = <Select label="Rule" value={rule} options={rules} onChange={setRule} />;
  if (total > 0) {
    const aside = (
      <>
        {failed > 0 && <span>{formatCount(failed)} sampled from the refresh that failed.</span>}
        {choice}
      </>
    );
    return (
      <TraceableRows
        view={view}
        isRejected={!isFlagged}
        key={rule}
        sql={query}
        version={version}
        title={title}
        fileName={`${view.name} ${noun}s`}
        aside={aside}
        arrange={withKeysLast}
      />
    );
  }
  return (
    <Card title={rejects.data ? title : "Rejected rows"} aside={choice}>
      <Loaded query={rejects}>
        {() => (
          <Empty icon={ShieldCheck} title="No rows to show">
            <p>
              Rows that a DROP rule leaves out appear here, as does a sample of those that fail a refresh. Choose a WARN
              rule to see its rows. A sensitive view keeps none, nor does a rule on aggregates or on columns that the
              view leaves out.
            </p>
          </Empty>
        )}
      </Loaded>
    </Card>
  );
}
