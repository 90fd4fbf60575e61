import { Pencil } from "lucide-react";
import { Link } from "wouter";
import type { View } from "../api/types";
import { SqlListing } from "../editor/SqlEditor";
import { openInEditor } from "../editor/tabs";
import { paths } from "../text/paths";
import { Card, Fact } from "../ui/layout";

/** The form has the common clauses. Any other view is edited as its statement, after its settings. */
function EditControl({ view: { name, has_only_common_clauses, replacement_sql } }: { view: View }) {
  const label = (
    <>
      <Pencil />
      Edit
    </>
  );
  if (has_only_common_clauses) {
    return (
      <Link className="button" to={paths.editView(name)}>
        {label}
      </Link>
    );
  }
  return replacement_sql && <button onClick={() => openInEditor(name, replacement_sql)}>{label}</button>;
}

export function DefinitionTab({ view }: { view: View }) {
  const { sql, command, properties } = view;
  return (
    <>
      {sql && (
        <Card title="SQL" aside={view.lake === null && <EditControl view={view} />}>
          <SqlListing text={sql} />
        </Card>
      )}
      {command && (
        <Card title="Command">
          <pre className="body">{command}</pre>
        </Card>
      )}
      {Object.keys(properties).length > 0 && (
        <Card title="Properties">
          <dl className="facts body">
            {Object.entries(properties).map(([key, value]) => (
              <Fact key={key} label={key}>
                {value}
              </Fact>
            ))}
          </dl>
        </Card>
      )}
    </>
  );
}
