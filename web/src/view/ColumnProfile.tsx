import { useQuery } from "@tanstack/react-query";
import { ShieldPlus } from "lucide-react";
import { rowsQuery } from "../api/queries";
import type { Column, View } from "../api/types";
import { startRule } from "../authoring/draft";
import { formatCount, formatPercent, unknown } from "../text/numbers";
import { WriteButton } from "../ui/controls";
import { Card, Fact } from "../ui/layout";
import { Loaded } from "../ui/states";
import { hasRanges, histogramSql, type Profile, profileSql, suggestRules, toProfile } from "./profile";
import "./profile.css";
import { useVersion } from "./version";

function Figures({ profile: { rows, nulls, distinct, least, greatest } }: { profile: Profile }) {
  return (
    <dl className="facts">
      <Fact label="Rows">{formatCount(rows)}</Fact>
      <Fact label="NULLs">
        {formatCount(nulls)} ({formatPercent(nulls / Math.max(rows, 1))})
      </Fact>
      <Fact label="Distinct values">{formatCount(distinct)}</Fact>
      <Fact label="Least">{least ?? unknown}</Fact>
      <Fact label="Greatest">{greatest ?? unknown}</Fact>
    </dl>
  );
}

function Details({ view, column, profile }: { view: View; column: Column; profile: Profile }) {
  const histogram = useQuery(rowsQuery({ sql: histogramSql(view.name, column, profile) }, useVersion(view)));
  const bars =
    histogram.data?.rows.map(([from, to, count]) => ({ from: String(from), to: String(to), count: Number(count) })) ??
    [];
  const highest = Math.max(...bars.map(({ count }) => count));
  const values = bars.map(({ from }) => from);
  return (
    <div className="profile body">
      <Figures profile={profile} />
      <div role="group" aria-label="Histogram">
        <h3>{hasRanges(column, profile) ? "Rows by range" : "The commonest values"}</h3>
        <Loaded query={histogram}>
          {() =>
            bars.map(({ from, to, count }) => (
              <div key={from} className="bar">
                <span className="clipped" title={from}>
                  {from === to ? from || "(empty)" : `${from} to ${to}`}
                </span>
                <meter value={count} max={highest} aria-label={from || "(empty)"} />
                <span>{formatCount(count)}</span>
              </div>
            ))
          }
        </Loaded>
      </div>
      <div className="stack tight">
        <h3>{view.has_only_common_clauses ? "Make a rule" : "Make a view with a rule"}</h3>
        {suggestRules(column, profile, values).map(({ title, name, rule }) => (
          <WriteButton key={name} title={rule} onClick={() => startRule(view, { name, rule, action: "WARN" })}>
            <ShieldPlus />
            {title}
          </WriteButton>
        ))}
      </div>
    </div>
  );
}

export function ColumnProfile({ view, column }: { view: View; column: Column }) {
  const figures = useQuery(rowsQuery({ sql: profileSql(view.name, column) }, useVersion(view)));
  return (
    <Card title={`Profile of ${column.name}`} aside={<code>{column.type}</code>}>
      <Loaded query={figures}>
        {({ rows }) => <Details view={view} column={column} profile={toProfile(rows[0] ?? [])} />}
      </Loaded>
    </Card>
  );
}
