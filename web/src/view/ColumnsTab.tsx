import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { breaksQuery } from "../api/queries";
import type { View } from "../api/types";
import { Callouts } from "../quality/findings";
import { countOf } from "../text/numbers";
import { paths, useParameter } from "../text/paths";
import { isQueryable } from "../text/statuses";
import { Card } from "../ui/layout";
import { Table, type TableColumn } from "../ui/Table";
import { ColumnLineage } from "./ColumnLineage";
import { ColumnProfile } from "./ColumnProfile";
import { useVersion } from "./version";

export function ColumnsTab({ view }: { view: View }) {
  const [chosen] = useParameter("column");
  const columns: TableColumn<View["columns"][number]>[] = [
    {
      title: "Name",
      cell: ({ name }) => (
        <div className="row">
          <Link className="name" to={paths.column(view.name, name)}>
            {name}
          </Link>
          {view.partition_columns.includes(name) && <span className="tag">partition</span>}
        </div>
      ),
    },
    { title: "Type", cell: ({ type }) => <code>{type}</code> },
    { title: "Description", kind: "wide", cell: ({ description }) => description },
  ];
  const column = view.columns.find(({ name }) => name.toLowerCase() === chosen.toLowerCase());
  const breaks = useQuery(breaksQuery(view.name, useVersion(view))).data ?? [];
  return (
    <>
      <Callouts callouts={breaks} />
      {column && isQueryable(view) && <ColumnProfile view={view} column={column} />}
      {chosen && <ColumnLineage key={`${view.name}.${chosen}`} table={view.name} column={chosen} />}
      <Card title={countOf(view.columns.length, "column")} aside="Select a column for its profile and its lineage.">
        <Table columns={columns} items={view.columns} itemKey={({ name }) => name} />
      </Card>
    </>
  );
}
