import { Workflow } from "lucide-react";
import { Link } from "wouter";
import type { LakeNode } from "../api/types";
import { startNewView } from "../authoring/draft";
import { openInEditor } from "../editor/tabs";
import { quoteName } from "../text/names";
import { paths } from "../text/paths";
import { PageHeader } from "../ui/layout";
import { Empty } from "../ui/states";

const example = `-- Run this, and then open Lineage.
CREATE TABLE raw_orders AS
SELECT * FROM VALUES (1, 'France', 120), (2, 'Kenya', 80), (3, 'France', -5) AS t (id, country, total);

CREATE MATERIALIZED LAKE VIEW orders (CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP)
AS SELECT * FROM raw_orders;

CREATE MATERIALIZED LAKE VIEW revenue
AS SELECT country, sum(total) AS total FROM orders GROUP BY country;

SELECT * FROM revenue;`;

/** The first page that a new user sees. It leads to SQL that runs as it is. */
export function NoViews({ tables }: { tables: LakeNode[] }) {
  // The ledger's tables come with the lake.
  const first = tables.find(({ name }) => !name.startsWith("dbo.sys_"));
  return (
    <div className="page">
      <PageHeader title="Lineage" summary="What each view reads, and how fresh it is" />
      <Empty icon={Workflow} title="This lake has no views yet">
        <p>Load a file as a table, and define a view over it. The graph draws itself from the queries.</p>
        <div className="row">
          <Link className={first ? "button" : "button primary"} to={paths.load()}>
            Load a file
          </Link>
          {first ? (
            <button className="primary" onClick={() => startNewView(`SELECT *\nFROM ${quoteName(first.name)}`)}>
              Create a view
            </button>
          ) : (
            <button onClick={() => openInEditor("Example", example)}>Try an example</button>
          )}
        </div>
      </Empty>
    </div>
  );
}
