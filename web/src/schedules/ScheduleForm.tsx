import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refetchLakeQueries, storeSchedule } from "../api/actions";
import { describeError } from "../api/client";
import { timetableQuery } from "../api/queries";
import type { ScheduleRequest } from "../api/types";
import { formatTime } from "../text/times";
import { Checkbox, Field, Input, Segments } from "../ui/controls";
import { FormDialog } from "../ui/dialogs";
import { ErrorNotice, Notice } from "../ui/states";
import { applyDraft, type Draft, makeDraft, timingOf } from "./draft";
import { type DraftProps, TriggerFields } from "./TriggerFields";

const types = [
  ["interval", "Interval"],
  ["daily", "Daily"],
  ["weekly", "Weekly"],
  ["monthly", "Monthly"],
  ["cron", "Cron"],
  ["change", "On change"],
] as const;
const timeZones = ["UTC", ...Intl.supportedValuesOf("timeZone")];

function Timetable({ draft, replaces }: { draft: Draft; replaces: string | undefined }) {
  const { data, error } = useQuery(timetableQuery(timingOf(draft), replaces));
  if (error)
    return (
      <Notice tone="warn">
        <p className="sentence">{error.message}</p>
      </Notice>
    );
  return (
    <section className="inset stack tight" aria-label="Next runs">
      <code>{data?.description}</code>
      {data?.times.slice(0, 3).map((time) => (
        <small key={time} className="muted">
          {formatTime(time)}
        </small>
      ))}
    </section>
  );
}

function Validity({ draft, change }: DraftProps) {
  return (
    <div className="fields">
      <Field label="Start" hint="Optional, in your local time">
        <Input type="datetime-local" step={1} value={draft.start} onChange={(start) => change({ start })} />
      </Field>
      <Field label="End" hint="Optional, in your local time">
        <Input type="datetime-local" step={1} value={draft.end} onChange={(end) => change({ end })} />
      </Field>
    </div>
  );
}

function TimeZone({ draft, change }: DraftProps) {
  return (
    <Field label="Time zone" hint="IANA's or Windows's name">
      <Input list="time-zones" required value={draft.timeZone} onChange={(timeZone) => change({ timeZone })} />
      <datalist id="time-zones">
        {timeZones.map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </Field>
  );
}

/** The dialog that creates or edits a schedule. `name` is empty for a new one. */
export function ScheduleForm({
  name,
  original,
  changed,
  onClose,
}: {
  name: string;
  original: ScheduleRequest;
  changed?: string;
  onClose: () => void;
}) {
  const isNew = name === "";
  const [draft, setDraft] = useState(() => makeDraft(name, original));
  // The list is read again while the form is open, but the draft is of the schedule as it was then.
  const [draftedFrom] = useState(changed);
  const change = (fields: Partial<Draft>) => setDraft({ ...draft, ...fields });
  const store = useMutation({ mutationFn: storeSchedule, onSettled: refetchLakeQueries });
  const submit = () =>
    store.mutate(
      { name: draft.name.trim(), body: applyDraft(draft, original), changed: draftedFrom },
      { onSuccess: onClose },
    );
  return (
    <FormDialog
      title={isNew ? "New schedule" : `Schedule ${name}`}
      action="Save"
      className="broad"
      isPending={store.isPending}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="fields">
        <Field label="Name">
          <Input
            required
            pattern=".*\S.*"
            disabled={!isNew}
            placeholder="nightly"
            value={draft.name}
            onChange={(text) => change({ name: text })}
          />
        </Field>
        <Field label="Views" hint="Such as silver.*, area:finance, +gold.sales">
          <Input placeholder="All views" value={draft.selectors} onChange={(selectors) => change({ selectors })} />
        </Field>
      </div>
      <Segments label="Trigger" value={draft.type} options={types} onChange={(type) => change({ type })} />
      <div className="fields">
        <TriggerFields draft={draft} change={change} />
        {draft.type !== "interval" && draft.type !== "change" && <TimeZone draft={draft} change={change} />}
      </div>
      <Validity draft={draft} change={change} />
      <Checkbox label="Always rebuild in full" checked={draft.full} onChange={(full) => change({ full })} />
      <Checkbox label="Publish all or none" checked={draft.atomic} onChange={(atomic) => change({ atomic })} />
      <Timetable draft={draft} replaces={isNew ? undefined : name} />
      {store.error && <ErrorNotice error={describeError(store.error)} />}
    </FormDialog>
  );
}
