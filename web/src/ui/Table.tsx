import { type ReactNode, useState } from "react";
import { formatCount } from "../text/numbers";

export interface TableColumn<Item> {
  title: string;
  cell: (item: Item) => ReactNode;
  /** A number is set right. Columns without a kind keep to one line, and "wide" takes the room that is left. */
  kind?: "number" | "wide";
}

interface TableProps<Item> {
  columns: TableColumn<Item>[];
  items: readonly Item[];
  itemKey: (item: Item) => string;
  /** How many rows are shown at first. By default all are. */
  firstRows?: number;
}

export function Table<Item>({ columns, items, itemKey, firstRows = Infinity }: TableProps<Item>) {
  const [limit, setLimit] = useState(firstRows);
  return (
    <>
      <div className="table" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map(({ title, kind }) => (
                <th key={title} className={kind}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.slice(0, limit).map((item) => (
              <tr key={itemKey(item)}>
                {columns.map(({ title, kind, cell }) => (
                  <td key={title} className={kind}>
                    {cell(item)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {items.length > limit && (
        <button className="plain more" onClick={() => setLimit(2 * limit + 100)}>
          Show more of {formatCount(items.length)}
        </button>
      )}
    </>
  );
}
