import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Pause, Play, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useDeleteSchedule, useRunSchedule, useStoreSchedule } from "../api/actions";
import { useLake } from "../api/live";
import { schedulesQuery } from "../api/queries";
import type { Schedule } from "../api/types";
import { paths, useParameter, useSegment } from "../text/paths";
import { StateBadge } from "../ui/badges";
import { WriteButton } from "../ui/controls";
import { FormDialog } from "../ui/dialogs";
import { PageHeader } from "../ui/layout";
import { Empty, Loaded, Notice } from "../ui/states";
import { Table, type TableColumn } from "../ui/Table";
import { Time } from "../ui/Time";
import { toRequest } from "./draft";
import { ScheduleForm } from "./ScheduleForm";
import { TargetLags } from "./TargetLags";

/** "DAILY AT '03:00'" as "Daily at 03:00". A cron expression keeps its case. */
function toSentence(sql: string): string {
  const text = sql.replace(/'([^']*)'|[^']+/g, (words, quoted?: string) => quoted ?? words.toLowerCase());
  return text.replace(/^.|\b\w(?=(on|ues|ednes|hurs|ri|atur|un)day)/g, (letter) => letter.toUpperCase());
}

function Actions({ schedule }: { schedule: Schedule }) {
  const { name, enabled } = schedule;
  const [isAsking, setAsking] = useState(false);
  const run = useRunSchedule();
  const store = useStoreSchedule();
  const remove = useDeleteSchedule();
  const toggle = () =>
    store.mutate({ name, body: { ...toRequest(schedule), enabled: !enabled }, changed: schedule.changed });
  const close = () => setAsking(false);
  return (
    <div className="row">
      <WriteButton disabled={run.isPending} onClick={() => run.mutate(name)}>
        <RefreshCw />
        Run now
      </WriteButton>
      <WriteButton aria-label={enabled ? "Pause" : "Resume"} title={enabled ? "Pause" : "Resume"} onClick={toggle}>
        {enabled ? <Pause /> : <Play />}
      </WriteButton>
      <WriteButton aria-label="Delete" title="Delete" onClick={() => setAsking(true)}>
        <Trash2 />
      </WriteButton>
      {isAsking && (
        <FormDialog
          title={`Delete the schedule ${name}?`}
          action="Delete schedule"
          isDangerous
          isPending={remove.isPending}
          onSubmit={() => remove.mutate(name, { onSettled: close })}
          onClose={close}
        >
          <p>Its views and its past runs stay.</p>
        </FormDialog>
      )}
    </div>
  );
}

function NextRun({ schedule: { enabled, next, trigger } }: { schedule: Schedule }) {
  if (!enabled)
    return (
      <span className="badge quiet">
        <Pause />
        Paused
      </span>
    );
  return !next && trigger.type === "change" ? "on a change" : <Time value={next} />;
}

function LastRun({ schedule: { last_run: last } }: { schedule: Schedule }) {
  if (!last?.run_id) return <span className="muted">never</span>;
  return (
    <Link className="row" to={paths.run(last.run_id)}>
      <StateBadge state={last.status ?? "Running"} />
      <Time value={last.time} />
    </Link>
  );
}

function Scope({ schedule: { selectors, full, atomic } }: { schedule: Schedule }) {
  return (
    <div className="row wrap">
      {selectors.length > 0
        ? selectors.map((selector) => (
            <span key={selector} className="tag">
              {selector}
            </span>
          ))
        : "All views"}
      {full && <span className="muted">in full</span>}
      {atomic && <span className="muted">all or none</span>}
    </div>
  );
}

const columns: TableColumn<Schedule>[] = [
  {
    title: "Name",
    cell: ({ name }) => (
      <Link className="name" to={paths.schedule(name)}>
        {name}
      </Link>
    ),
  },
  { title: "Refreshes", cell: (schedule) => <Scope schedule={schedule} /> },
  {
    title: "When",
    kind: "wide",
    cell: ({ description, time_zone }) => (
      <>
        {toSentence(description)}
        <small className="muted sentence">{time_zone}</small>
      </>
    ),
  },
  { title: "Next run", cell: (schedule) => <NextRun schedule={schedule} /> },
  { title: "Last run", cell: (schedule) => <LastRun schedule={schedule} /> },
  { title: "Actions", cell: (schedule) => <Actions schedule={schedule} /> },
];

/** The form that the address asks for, if any. */
function OpenForm({ schedules }: { schedules: Schedule[] }) {
  const name = useSegment(1);
  const [isNew] = useParameter("new");
  const [selectors] = useParameter("selectors");
  const close = () => navigate(paths.schedules());
  if (isNew)
    return (
      <ScheduleForm name="" original={{ trigger: { type: "interval" }, selectors: [selectors] }} onClose={close} />
    );
  const schedule = schedules.find((candidate) => candidate.name === name);
  if (schedule)
    return <ScheduleForm name={name} original={toRequest(schedule)} changed={schedule.changed} onClose={close} />;
  return name && <Notice tone="warn">There is no schedule named {name}.</Notice>;
}

function ScheduleList({ schedules }: { schedules: Schedule[] }) {
  if (schedules.length > 0)
    return (
      <div className="card">
        <Table columns={columns} items={schedules} itemKey={({ name }) => name} />
      </div>
    );
  return (
    <Empty icon={CalendarClock} title="No schedules yet">
      <p>
        A schedule refreshes some views or all: at an interval, at set times, or when their sources change. Views with
        nothing to do cost next to nothing.
      </p>
    </Empty>
  );
}

export function SchedulesPage() {
  const schedules = useQuery(schedulesQuery);
  const isStandby = useLake().data?.fires_schedules === false;
  return (
    <div className="page">
      <PageHeader title="Schedules" summary="What keeps the views fresh while nobody is looking">
        <WriteButton className="primary" onClick={() => navigate(paths.newSchedule())}>
          <Plus />
          New schedule
        </WriteButton>
      </PageHeader>
      {isStandby && (
        <Notice tone="busy">Another server on this lake fires the schedules. This one takes over if it stops.</Notice>
      )}
      <Loaded query={schedules}>
        {(list) => (
          <>
            <OpenForm schedules={list} />
            <ScheduleList schedules={list} />
            <TargetLags />
          </>
        )}
      </Loaded>
    </div>
  );
}
