import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { rowsQuery } from "../api/queries";
import type { Rows } from "../api/types";
import { openInEditor } from "../editor/tabs";
import { quoteColumn, quoteName, quoteText } from "../text/names";
import { countOf } from "../text/numbers";
import { Segments } from "../ui/controls";
import { Dialog } from "../ui/dialogs";
import { RowsGrid } from "../ui/RowsGrid";
import { Loaded } from "../ui/states";

const directions = [
  ["", "Came from"],
  ["FORWARD", "Went to"],
  ["HISTORY", "History"],
] as const;

/** What the server puts before the columns of rejected rows. */
const explanations = new Set(["_status", "_rules", "_keys"]);

/** Finds a row by the texts of its values. Plain types are compared as they are, so that files can be skipped. */
function conditionOf({ columns, rows: [row = []] }: Rows, isRejected: boolean): string {
  const terms = columns.flatMap(({ name, type }, index) => {
    const value = row[index] ?? null;
    if (type.includes("binary") || (isRejected && explanations.has(name))) return [];
    if (value === null) return [`${quoteColumn(name)} IS NULL`];
    const text = quoteText(String(value));
    const isPlain = /^((tiny|small|big)?int|string|date|boolean|decimal\(\d+,\d+\))$/.test(type);
    return [isPlain ? `${quoteColumn(name)} = CAST(${text} AS ${type})` : `string(${quoteColumn(name)}) = ${text}`];
  });
  return terms.join(" AND ") || "true";
}

const counted: Partial<Record<string, (count: number) => string>> = {
  no_match: (count) => `${countOf(count, "key")};`,
  origin: (count) => `${countOf(count, "row")} came with`,
  added: (count) => `${countOf(count, "row")} added by`,
  removed: (count) => `${countOf(count, "row")} removed by`,
};

function Finding({ cells, statement }: { cells: Rows["rows"][number]; statement: string }) {
  const [level, kind = "", object = "", version, count, note, sample] = cells.map((cell) =>
    cell === null ? undefined : String(cell),
  );
  const rows = sample === undefined ? undefined : (JSON.parse(sample) as Rows);
  const lead = count && (counted[kind]?.(Number(count)) ?? `${countOf(Number(count), "row")}${note ? ";" : ""}`);
  return (
    <li className={kind} style={{ marginLeft: 18 * Math.min(Number(level), 8) }}>
      <p>
        <strong>{object}</strong> {version && <span className="tag">version {version}</span>} {lead} {note}
      </p>
      {rows && <RowsGrid result={rows} />}
      {rows && kind === "rows" && rows.rows.length < Number(count) && (
        <button onClick={() => openInEditor("Traced rows", `${statement}\nROWS OF ${quoteName(object)}`)}>
          Open all in the editor
        </button>
      )}
    </li>
  );
}

interface TraceDialogProps {
  name: string;
  row: Rows;
  isRejected: boolean;
  onClose: () => void;
}

/** Where one row came from, where it went, and when it changed. */
export function TraceDialog({ name, row, isRejected, onClose }: TraceDialogProps) {
  const [direction, setDirection] = useState<(typeof directions)[number][0]>("");
  const statement = `TRACE ${isRejected ? "REJECTED" : direction} ${quoteName(name)}\nWHERE ${conditionOf(row, isRejected)}`;
  const findings = useQuery({ ...rowsQuery({ sql: `${statement} LIMIT 5` }), gcTime: 0 });
  return (
    <Dialog title={`A row of ${name}`} className="trace" onClose={onClose}>
      <div className="row">
        {!isRejected && <Segments label="Direction" value={direction} options={directions} onChange={setDirection} />}
        <button onClick={onClose}>Close</button>
      </div>
      <Loaded query={findings}>
        {({ rows }) => (
          <ol>
            {rows.map((cells, index) => (
              <Finding key={index} cells={cells} statement={statement} />
            ))}
            {rows.length === 1 && <li className="muted">The trace leads no further.</li>}
          </ol>
        )}
      </Loaded>
    </Dialog>
  );
}
