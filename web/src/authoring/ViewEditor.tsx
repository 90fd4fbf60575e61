import type { EditorView } from "@codemirror/view";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { describeError } from "../api/client";
import { draftQuery, viewQuery } from "../api/queries";
import type { DraftRequest, View } from "../api/types";
import { clearMarks, markError } from "../editor/marks";
import { Workbench } from "../editor/Workbench";
import { countOf, formatCount } from "../text/numbers";
import { paths, useSegment } from "../text/paths";
import { Field, Input, WriteButton } from "../ui/controls";
import { Card, PageHeader } from "../ui/layout";
import { RowsGrid } from "../ui/RowsGrid";
import { useStore } from "../ui/store";
import { Loaded, Notice } from "../ui/states";
import { useDebounced } from "../ui/useDebounced";
import "./authoring.css";
import { draftOf, emptyDraft, parseDraft, storedDraft, type ViewDraft } from "./draft";
import { LayoutFields } from "./LayoutFields";
import { Review } from "./Review";
import { RuleFields } from "./RuleFields";

/** Asks the server about the draft whenever the typing pauses. A request that is outdated is cancelled. */
function useFindings({ query, rules, settings }: ViewDraft) {
  const typed = JSON.stringify({ query, rules: rules.map((rule) => ({ ...rule, name: "" })), settings });
  const debounced = useDebounced(typed);
  const asked = JSON.parse(debounced) as Omit<DraftRequest, "part">;
  const preview = useQuery({
    ...draftQuery({ part: "rows", query: asked.query, settings: asked.settings }),
    enabled: asked.query.trim() !== "",
    placeholderData: keepPreviousData,
  });
  const counts = useQuery({
    ...draftQuery({ part: "counts", ...asked }),
    enabled: preview.isSuccess && !preview.isPlaceholderData,
  });
  return { askedQuery: asked.query, preview, counts: typed === debounced ? counts.data?.counts : undefined };
}

function Form({ view }: { view: View | undefined }) {
  const stored = storedDraft(view?.name ?? "");
  const text = useStore(stored);
  const draft = parseDraft(text, view ? draftOf(view) : emptyDraft);
  const change = (fields: Partial<ViewDraft>) => stored.set(JSON.stringify({ ...draft, ...fields }));
  const [isReviewing, setReviewing] = useState(false);
  const editorRef = useRef<EditorView>(null);
  const { askedQuery, preview, counts } = useFindings(draft);
  useEffect(() => {
    const editor = editorRef.current;
    if (!editor) return;
    clearMarks(editor);
    if (preview.error) markError(editor, { text: askedQuery, from: 0 }, describeError(preview.error));
  }, [preview.error, askedQuery]);
  const finish = (name: string) => {
    navigate(paths.view(name));
    stored.set("");
  };
  const lacking = (!draft.name.trim() && "Give it a name first") || (!draft.query.trim() && "Write its query first");
  const total =
    counts &&
    (counts.rows_kept === null || counts.rows_kept === counts.rows
      ? countOf(counts.rows, "row")
      : `${countOf(counts.rows, "row")}, of which the rules keep ${formatCount(counts.rows_kept)}`);
  return (
    <div className="page view-form">
      <PageHeader
        title={view ? `Edit ${view.name}` : "New view"}
        summary="Its rows are stored as a Delta table, and each refresh brings them up to date"
      >
        <button disabled={!text} onClick={() => stored.set("")}>
          Discard draft
        </button>
        <WriteButton
          className="primary"
          disabled={Boolean(lacking)}
          title={lacking || undefined}
          onClick={() => setReviewing(true)}
        >
          Review and save
        </WriteButton>
      </PageHeader>
      {view && draft.origin !== view.sql && (
        <Notice tone="warn">
          The view has been changed elsewhere since this draft was begun. Saving would undo that.
        </Notice>
      )}
      <div className="fields">
        <Field label="Name" hint={!view && "Its schema is created if it is missing"}>
          <Input
            placeholder="silver.orders"
            disabled={view !== undefined}
            value={draft.name}
            onChange={(name) => change({ name })}
          />
        </Field>
        <Field label="Comment">
          <Input placeholder="Optional" value={draft.comment} onChange={(comment) => change({ comment })} />
        </Field>
      </div>
      <Workbench
        editorRef={editorRef}
        text={draft.query}
        onChange={(query) => change({ query })}
        onRun={() => void preview.refetch()}
      />
      <Card title="Preview" aside={total}>
        {askedQuery.trim() ? (
          <div className="draft-rows">
            <Loaded query={preview}>{({ rows }) => rows && <RowsGrid result={rows} />}</Loaded>
          </div>
        ) : (
          <p className="body muted">The first rows appear here as you write the query.</p>
        )}
      </Card>
      <RuleFields rules={draft.rules} counts={counts} onChange={(rules) => change({ rules })} />
      <LayoutFields draft={draft} change={change} />
      {isReviewing && <Review draft={draft} isNew={!view} onSaved={finish} onClose={() => setReviewing(false)} />}
    </div>
  );
}

function StoredView({ name }: { name: string }) {
  return (
    <Loaded query={useQuery(viewQuery(name))}>
      {(view) =>
        view.has_only_common_clauses ? (
          <Form view={view} />
        ) : (
          <Notice tone="warn">This form cannot hold all that {name} is. Choose Edit on its tab Definition.</Notice>
        )
      }
    </Loaded>
  );
}

/** Makes a materialized view, or changes one. */
export function ViewEditor() {
  const name = useSegment(1);
  return name ? <StoredView name={name} /> : <Form view={undefined} />;
}
