import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { refetchLakeQueries } from "../api/actions";
import { answer, api, describeError } from "../api/client";
import { draftQuery } from "../api/queries";
import type { DraftFindings } from "../api/types";
import { SqlListing } from "../editor/SqlEditor";
import { quoteName } from "../text/names";
import { countOf, formatCount } from "../text/numbers";
import { FormDialog } from "../ui/dialogs";
import { EngineText } from "../ui/EngineText";
import { Fact } from "../ui/layout";
import { ErrorNotice, Loaded, Notice } from "../ui/states";
import { toDefinition, type ViewDraft } from "./draft";

type Changes = NonNullable<DraftFindings["changes"]>;

function describeColumns({ columns, old_columns }: Changes): string {
  const typeIn = (list: Changes["columns"], wanted: string) =>
    list.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.type;
  const added = columns.filter(({ name }) => !typeIn(old_columns, name)).map(({ name, type }) => `${name} (${type})`);
  if (old_columns.length === 0) return added.join(", ");
  const retyped = columns.flatMap(({ name, type }) => {
    const old = typeIn(old_columns, name) ?? type;
    return old === type ? [] : [`${name} from ${old} to ${type}`];
  });
  const gone = old_columns.filter(({ name }) => !typeIn(columns, name)).map(({ name }) => name);
  return Object.entries({ Adds: added, Changes: retyped, Removes: gone })
    .flatMap(([verb, names]) => (names.length > 0 ? [`${verb} ${names.join(", ")}`] : []))
    .join(". ");
}

function describeRowChanges({ rows, old_rows, rows_are_exact, rows_added, rows_removed }: Changes): string {
  const count = `${rows_are_exact ? "" : "At most "}${countOf(rows, "row")}`;
  if (old_rows === null) return count;
  const difference =
    rows_added === null ? "" : `: ${formatCount(rows_added)} new or changed, ${formatCount(rows_removed)} gone`;
  return `${count}, where it has ${formatCount(old_rows)} now${difference}`;
}

function ChangeList({ changes }: { changes: Changes }) {
  return (
    <section className="stack" aria-label="Changes">
      <dl className="facts">
        <Fact label="Columns">{describeColumns(changes) || "They stay the same"}</Fact>
        <Fact label="Rows">{describeRowChanges(changes)}</Fact>
      </dl>
      {changes.broken.map(({ name, message }) => (
        <Notice key={name} tone="warn">
          <EngineText text={`This breaks ${name}: ${message}`} />
        </Notice>
      ))}
    </section>
  );
}

interface ReviewProps {
  draft: ViewDraft;
  isNew: boolean;
  onSaved: (name: string) => void;
  onClose: () => void;
}

/** Shows what saving would do, and then does it. */
export function Review({ draft, isNew, onSaved, onClose }: ReviewProps) {
  const { query, rules, settings } = draft;
  const name = isNew ? draft.name.trim() : quoteName(draft.name);
  const findings = useQuery(draftQuery({ part: "changes", name, query, rules, settings }));
  const changes = findings.data?.changes;
  // The server cancels the work of a client that hangs up, so closing this leaves the lake as it was.
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);
  const save = useMutation({
    mutationFn: () => {
      const body = toDefinition(
        draft,
        changes?.columns.map((column) => column.name) ?? draft.descriptions.map(({ column }) => column),
      );
      const { signal } = (request.current = new AbortController());
      return isNew
        ? answer(api.POST("/api/v1/views", { body: { ...body, name }, signal }))
        : answer(api.PUT("/api/v1/views/{name}", { params: { path: { name } }, body, signal }));
    },
    onSettled: refetchLakeQueries,
  });
  return (
    <FormDialog
      title={`${isNew ? "Create" : "Change"} ${name}?`}
      action={isNew ? "Create" : "Save"}
      className="broad"
      isDangerous={Boolean(changes?.broken.length)}
      isPending={save.isPending}
      isBlocked={!isNew && findings.isPending}
      onSubmit={() => save.mutate(undefined, { onSuccess: (view) => onSaved(view.name) })}
      onClose={onClose}
    >
      <div className="card reviewed">
        <SqlListing text={query} />
      </div>
      <Loaded query={findings}>{() => changes && <ChangeList changes={changes} />}</Loaded>
      {save.isPending && (
        <Notice tone="busy">Its rows are being computed. Cancel stops that, and saves nothing.</Notice>
      )}
      {save.error && <ErrorNotice error={describeError(save.error)} />}
    </FormDialog>
  );
}
