import { Route } from "lucide-react";
import { memo } from "react";
import type { Rows } from "../api/types";
import { countOf, isNumericType } from "../text/numbers";

export function describeRows({ rows, truncated }: Rows): string {
  return `${truncated ? "The first " : ""}${countOf(rows.length, "row")}`;
}

/** A callback that receives a single row, together with its columns. */
export type RowHandler = (row: Rows) => void;

/** The result of a query. Values are shown as the server spells them. */
export const RowsGrid = memo(function RowsGrid({ result, onTrace }: { result: Rows; onTrace?: RowHandler }) {
  const { columns, rows } = result;
  const alignments = columns.map(({ type }) => (isNumericType(type) ? "number" : undefined));
  return (
    <div className="table grid" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {onTrace && <th aria-label="Trace" className="action" />}
            {columns.map(({ name, type }, index) => (
              <th key={index} className={alignments[index]}>
                {name}
                <small>{type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, rowIndex) => (
            <tr key={rowIndex}>
              {onTrace && (
                <th scope="row" className="action">
                  <button
                    aria-label="Trace this row"
                    title="Trace this row"
                    onClick={() => onTrace({ ...result, rows: [row] })}
                  >
                    <Route />
                  </button>
                </th>
              )}
              {row.map((value, index) => (
                <td key={index} className={alignments[index]}>
                  {value === null ? <i>NULL</i> : String(value)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
});
