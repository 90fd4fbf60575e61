import { Link } from "wouter";
import type { RunSummary } from "../api/types";
import { paths } from "../text/paths";

const origins: Record<string, string> = {
  refresh: "Command line",
  create: "New view",
  apply: "Apply",
  rollback: "Rollback",
  api: "Console or API",
  schedule: "Schedule",
  lag: "Target lag",
  retry: "Retry",
  erase: "Erasure",
};

export function RunOrigin({ run: { trigger, schedule } }: { run: Pick<RunSummary, "trigger" | "schedule"> }) {
  if (!schedule) return origins[trigger] ?? trigger;
  return (
    <>
      Schedule <Link to={paths.schedule(schedule)}>{schedule}</Link>
    </>
  );
}
