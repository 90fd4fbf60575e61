import type { Schedule, ScheduleRequest, Trigger, Weekday } from "../api/types";
import { secondsPer, type TimeUnit, timeUnits } from "../text/times";

/** What the form holds. It has the fields of every trigger, so that trying another one loses nothing. */
export interface Draft {
  name: string;
  selectors: string;
  type: Trigger["type"];
  amount: string;
  unit: TimeUnit;
  expression: string;
  times: string;
  every: string;
  weekdays: Weekday[];
  /** "" for a day of the month, or else which occurrence of the weekday. */
  week: string;
  weekday: Weekday;
  day: string;
  timeZone: string;
  start: string;
  end: string;
  full: boolean;
  atomic: boolean;
}

export function toRequest({
  selectors,
  trigger,
  time_zone,
  start,
  end,
  full,
  atomic,
  enabled,
  labels,
}: Schedule): ScheduleRequest {
  return { selectors, trigger, time_zone, start, end, full, atomic, enabled, labels };
}

/** An instant as a datetime-local input takes it: in the browser's zone, without naming it. */
function toLocalTime(instant: string | null | undefined): string {
  if (!instant) return "";
  const time = new Date(instant);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function toInstant(localTime: string): string | null {
  // Null for an empty field, and for one that is half typed.
  return new Date(localTime).toJSON();
}

export function makeDraft(name: string, { trigger, ...request }: ScheduleRequest): Draft {
  const seconds = trigger.seconds ?? 900;
  const unit =
    timeUnits.find((candidate) => seconds >= secondsPer[candidate] && seconds % secondsPer[candidate] === 0) ??
    "second";
  return {
    name,
    selectors: request.selectors?.join(", ") ?? "",
    type: trigger.type,
    amount: String(seconds / secondsPer[unit]),
    unit,
    expression: trigger.expression ?? "0 6 * * 1-5",
    times: trigger.times?.join(", ") ?? "06:00",
    every: String(trigger.every ?? 1),
    weekdays: trigger.weekdays ?? ["Monday"],
    week: String(trigger.week ?? ""),
    weekday: trigger.weekday ?? "Monday",
    day: String(trigger.day ?? 1),
    timeZone: request.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    start: toLocalTime(request.start),
    end: toLocalTime(request.end),
    full: request.full ?? false,
    atomic: request.atomic ?? false,
  };
}

/** A comma within backticks is part of a name. */
function splitList(text: string): string[] {
  return (text.match(/(?:`[^`]*`|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

function triggerOf(draft: Draft): Trigger {
  const { type, weekday, weekdays, expression } = draft;
  const times = splitList(draft.times);
  const every = Number(draft.every);
  switch (type) {
    case "interval":
    case "change":
      return { type, seconds: Number(draft.amount) * secondsPer[draft.unit] };
    case "cron":
      return { type, expression };
    case "daily":
      return { type, times, every };
    case "weekly":
      return { type, times, weekdays };
    case "monthly":
      return {
        type,
        times,
        every,
        ...(draft.week ? { week: Number(draft.week), weekday } : { day: Number(draft.day) }),
      };
  }
}

/** Returns the fields of a schedule that decide when it fires. */
export function timingOf(draft: Draft): ScheduleRequest {
  return {
    trigger: triggerOf(draft),
    time_zone: draft.timeZone,
    start: toInstant(draft.start),
    end: toInstant(draft.end),
  };
}

/** Merges the draft into the original schedule, keeping fields that the form does not show, such as labels. */
export function applyDraft(draft: Draft, original: ScheduleRequest): ScheduleRequest {
  const { full, atomic } = draft;
  return { ...original, ...timingOf(draft), selectors: splitList(draft.selectors), full, atomic };
}
