import type { EditorView } from "@codemirror/view";
import { useQuery } from "@tanstack/react-query";
import type { RefObject } from "react";
import { lineageQuery } from "../api/queries";
import type { LakeNode } from "../api/types";
import { quoteName } from "../text/names";
import { SqlEditor } from "./SqlEditor";
import { TableList } from "./TableList";

const noNames: string[] = [];

function selectTables({ nodes }: { nodes: LakeNode[] }): LakeNode[] {
  return nodes.filter(({ kind }) => kind === "table" || kind.endsWith("view"));
}

function selectTableNames(lineage: { nodes: LakeNode[] }): string[] {
  return selectTables(lineage).map(({ name }) => name);
}

/** Inserts a table's name. An empty editor gets a whole query, so that one click and Run show the table. */
function insertTable(editor: EditorView, name: string): void {
  const isEmpty = editor.state.doc.toString().trim() === "";
  editor.dispatch(editor.state.replaceSelection(isEmpty ? `SELECT *\nFROM ${quoteName(name)}` : quoteName(name)));
  editor.focus();
}

interface WorkbenchProps {
  editorRef: RefObject<EditorView | null>;
  text: string;
  onChange: (text: string) => void;
  onRun: () => void;
}

/** An editor of SQL, beside the tables that it can name. */
export function Workbench({ editorRef, ...editor }: WorkbenchProps) {
  const tables = useQuery({ ...lineageQuery, select: selectTables }).data ?? [];
  const tableNames = useQuery({ ...lineageQuery, select: selectTableNames }).data ?? noNames;
  return (
    <div className="workbench">
      <div className="card">
        <SqlEditor editorRef={editorRef} tables={tableNames} {...editor} />
      </div>
      {tables.length > 0 && (
        <TableList tables={tables} onChoose={(name) => editorRef.current && insertTable(editorRef.current, name)} />
      )}
    </div>
  );
}
