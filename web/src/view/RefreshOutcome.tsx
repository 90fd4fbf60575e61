import type { Refresh } from "../api/types";
import { countOf, formatCount } from "../text/numbers";
import { hasRun } from "../text/statuses";
import { formatDuration } from "../text/times";
import { PolicyBadge, StateBadge } from "../ui/badges";
import { ViolationLinks } from "../ui/links";
import { ErrorNotice, WarningNotice } from "../ui/states";

/** What one refresh did, and why in that way. */
export function RefreshOutcome({ refresh }: { refresh: Refresh }) {
  const { name, status, policy, reason, error } = refresh;
  const didWork = status === "Completed" && (policy === "FullRefresh" || policy === "IncrementalRefresh");
  const violations = <ViolationLinks view={name} violations={refresh.violations} />;
  return (
    <div className="stack tight">
      <div className="row wrap">
        <StateBadge state={status} />
        <PolicyBadge policy={policy} />
        {hasRun(refresh) && <span className="muted">{formatDuration(refresh.duration_ms)}</span>}
      </div>
      <p className="sentence">{reason}</p>
      {didWork && (
        <p className="muted">
          {countOf(refresh.rows_processed, "row")} processed: {formatCount(refresh.rows_inserted)} inserted,{" "}
          {formatCount(refresh.rows_deleted)} deleted, {formatCount(refresh.rows_dropped)} dropped
        </p>
      )}
      {error && (status === "Failed" || error.message !== reason) ? (
        <ErrorNotice error={error} isBrief>
          {violations}
        </ErrorNotice>
      ) : (
        violations
      )}
      <WarningNotice warnings={refresh.warnings} />
    </div>
  );
}
