import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { describeError } from "../api/client";
import { rowsQuery } from "../api/queries";
import { download } from "../api/transfers";
import type { Rows } from "../api/types";
import { formatCount } from "../text/numbers";
import { Input, Select } from "./controls";
import { Card } from "./layout";
import { describeRows, type RowHandler, RowsGrid } from "./RowsGrid";
import { ErrorNotice, Loaded } from "./states";
import { useDebounced } from "./useDebounced";

const pageRows = 100;
export const firstRows = 500;

interface RowsExplorerProps {
  /** The query that gives the rows. If null, they can be paged, but not filtered or downloaded. */
  sql: string | null;
  session?: string;
  /** The rows, if they have been fetched already. */
  given?: Rows;
  /** See rowsQuery. */
  version?: string;
  /** The card's title, which defaults to the count of rows. */
  title?: string;
  fileName: string;
  aside?: ReactNode;
  arrange?: (rows: Rows) => Rows;
  onTrace?: RowHandler;
}

interface PagesProps {
  rows: Rows;
  canGrow: boolean;
  onGrow: () => void;
  onTrace?: RowHandler;
}

function Pages({ rows, canGrow, onGrow, onTrace }: PagesProps) {
  const [wanted, setPage] = useState(0);
  const count = rows.rows.length;
  const page = Math.min(wanted, Math.max(Math.ceil(count / pageRows) - 1, 0));
  const [first, end] = [page * pageRows, Math.min((page + 1) * pageRows, count)];
  const shown = useMemo(() => ({ ...rows, rows: rows.rows.slice(first, end) }), [rows, first, end]);
  const next = () => {
    setPage(page + 1);
    if (end === count) onGrow();
  };
  return (
    <>
      <RowsGrid result={shown} onTrace={onTrace} />
      {count === 0 && <p className="body muted">There are no such rows.</p>}
      {(count > pageRows || rows.truncated) && (
        <footer className="row pager">
          <span className="muted">
            Rows {formatCount(first + 1)} to {formatCount(end)}
            {end === count && rows.truncated && !canGrow && ". For the rest, filter or download them."}
          </span>
          <button aria-label="Previous page" disabled={page === 0} onClick={() => setPage(page - 1)}>
            <ChevronLeft />
          </button>
          <button aria-label="Next page" disabled={end === count && !canGrow} onClick={next}>
            <ChevronRight />
          </button>
        </footer>
      )}
    </>
  );
}

const formats = [
  ["spreadsheet", "For a spreadsheet"],
  ["exact", "Exact CSV"],
] as const;

/**
 * Rows to page, filter and download. The server filters and downloads all of them. Further pages are fetched together
 * with the earlier ones, since a query need not give its rows in the same order twice.
 */
export function RowsExplorer({
  sql,
  session,
  given,
  version,
  title,
  fileName,
  aside,
  arrange,
  onTrace,
}: RowsExplorerProps) {
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(firstRows);
  const [format, setFormat] = useState<"spreadsheet" | "exact">("spreadsheet");
  const search = useDebounced(typed);
  const isGiven = given !== undefined && search === "" && limit === firstRows;
  const fetched = useQuery({
    ...rowsQuery({ sql: sql ?? "", session, search, max_rows: limit }, version),
    enabled: sql !== null && !isGiven,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const data = isGiven ? given : (fetched.data ?? given);
  const rows = useMemo(() => data && (arrange?.(data) ?? data), [data, arrange]);
  const save = useMutation({
    mutationFn: (text: string) =>
      download(fileName, { sql: text, session, search, for_spreadsheet: format === "spreadsheet" }),
  });
  const controls = sql !== null && (
    <>
      <Input type="search" aria-label="Filter rows" placeholder="Filter rows" value={typed} onChange={setTyped} />
      <Select label="Kind of download" value={format} options={formats} onChange={setFormat} />
      <button disabled={save.isPending} onClick={() => save.mutate(sql)}>
        <Download />
        Download
      </button>
    </>
  );
  return (
    <Card
      title={(search ? undefined : title) ?? (rows ? describeRows(rows) : "Rows")}
      aside={
        <>
          {aside}
          {controls}
        </>
      }
    >
      {save.error && <ErrorNotice error={describeError(save.error)} />}
      <Loaded query={{ data: rows, error: isGiven ? null : fetched.error }}>
        {(all) => (
          <Pages
            key={search}
            rows={all}
            onTrace={onTrace}
            canGrow={sql !== null && all.truncated && all.rows.length >= limit}
            onGrow={() => setLimit(4 * limit)}
          />
        )}
      </Loaded>
    </Card>
  );
}
