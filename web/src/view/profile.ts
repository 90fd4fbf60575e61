import type { Column } from "../api/types";
import { plainName, quoteColumn, quoteIdentifier, quoteName, quoteText } from "../text/names";
import { isNumericType } from "../text/numbers";

export interface Profile {
  rows: number;
  nulls: number;
  distinct: number;
  least: string | null;
  greatest: string | null;
}

const bins = 12;
const mostListedValues = 12;

const isNumber = ({ type }: Column) => isNumericType(type);
const isTime = ({ type }: Column) => /^(date|timestamp)/.test(type);
const isNested = ({ type }: Column) => /^(array|map|struct|variant)/.test(type);

/** Nested values are compared as their text, since a map has no order. */
function valueOf(column: Column): string {
  return isNested(column) ? `CAST(${quoteColumn(column.name)} AS STRING)` : quoteColumn(column.name);
}

export function profileSql(table: string, column: Column): string {
  const value = valueOf(column);
  return `SELECT count(*), count_if(${value} IS NULL), count(DISTINCT ${value}), min(${value}), max(${value})
    FROM ${quoteName(table)}`;
}

export function toProfile([rows, nulls, distinct, least, greatest]: unknown[]): Profile {
  const text = (value: unknown) => (typeof value === "string" ? value : null);
  return {
    rows: Number(rows),
    nulls: Number(nulls),
    distinct: Number(distinct),
    least: text(least),
    greatest: text(greatest),
  };
}

export function hasRanges(column: Column, { distinct }: Profile): boolean {
  return (isNumber(column) || isTime(column)) && distinct > mostListedValues;
}

/** Each row has the least and the greatest value of a bar, and its count: equal ranges, or the commonest values. */
export function histogramSql(table: string, column: Column, profile: Profile): string {
  const values = `(SELECT ${valueOf(column)} AS v FROM ${quoteName(table)} WHERE ${valueOf(column)} IS NOT NULL)`;
  if (!hasRanges(column, profile))
    return `SELECT v, v, count(*) AS n FROM ${values} GROUP BY v ORDER BY n DESC, v LIMIT ${mostListedValues}`;
  const place = isTime(column) ? "CAST(CAST(v AS TIMESTAMP) AS DOUBLE)" : "CAST(v AS DOUBLE)";
  return `WITH placed AS (SELECT v, ${place} AS x FROM ${values}),
    span AS (SELECT min(x) AS low, max(x) AS high FROM placed WHERE abs(x) < double('inf'))
    SELECT min(v), max(v), count(*) FROM placed, span
    GROUP BY least(greatest(width_bucket(x, low, high, ${bins}), 1), ${bins}) ORDER BY 1`;
}

function literalOf(column: Column, text: string): string {
  return isNumber(column) && /^-?[\d.]+$/.test(text) ? text : quoteText(text);
}

/** Rules that would keep the column as it is now, or mend its NULLs. */
export function suggestRules(column: Column, profile: Profile, values: string[]) {
  const { rows, nulls, distinct, least, greatest } = profile;
  const name = quoteIdentifier(column.name);
  const orNull = nulls > 0 ? ` OR ${name} IS NULL` : "";
  const rules = [{ title: "Not NULL", ending: "not_null", rule: `CHECK (${name} IS NOT NULL)` }];
  if (isNested(column) || least === null || greatest === null) return named(column, rules);
  if (distinct >= 0.9 * (rows - nulls)) rules.push({ title: "Unique", ending: "unique", rule: `UNIQUE (${name})` });
  if (isNumber(column) || isTime(column)) {
    const range = `${name} BETWEEN ${literalOf(column, least)} AND ${literalOf(column, greatest)}`;
    rules.push({ title: "Within this range", ending: "in_range", rule: `CHECK (${range}${orNull})` });
  }
  if (distinct === values.length && !hasRanges(column, profile) && column.type !== "binary") {
    const list = values.map((value) => literalOf(column, value)).join(", ");
    rules.push({ title: "One of these values", ending: "known", rule: `CHECK (${name} IN (${list})${orNull})` });
  }
  return named(column, rules);
}

function named(column: Column, rules: { title: string; ending: string; rule: string }[]) {
  return rules.map(({ title, ending, rule }) => ({ title, rule, name: `${plainName(column.name)}_${ending}` }));
}
