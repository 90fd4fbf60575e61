import { useQuery } from "@tanstack/react-query";
import { Ban, Hourglass, RotateCcw } from "lucide-react";
import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useCancelRun, useRetryRun } from "../api/actions";
import { isUnderWay, runQuery } from "../api/queries";
import type { Run } from "../api/types";
import { Graph, type GraphItem } from "../graph/Graph";
import { formatCount } from "../text/numbers";
import { paths, useParameter, useSegment } from "../text/paths";
import { policyNames } from "../text/statuses";
import { formatDuration, formatTime } from "../text/times";
import { StateBadge } from "../ui/badges";
import { WriteButton } from "../ui/controls";
import { Card, Figure, PageHeader } from "../ui/layout";
import { shortId, ViewLink, ViolationLinks } from "../ui/links";
import { Empty, ErrorNotice, Loaded, WarningNotice } from "../ui/states";
import { RefreshOutcome } from "../view/RefreshOutcome";
import { RunOrigin } from "./RunOrigin";
import "./runs.css";
import { Timeline } from "./Timeline";

type Step = Run["views"][number];

function RunActions({ run }: { run: Run }) {
  const cancel = useCancelRun();
  const retry = useRetryRun();
  if (isUnderWay(run.status)) {
    const isCancelling = cancel.isPending || cancel.isSuccess;
    return (
      <WriteButton disabled={isCancelling} onClick={() => cancel.mutate(run.run_id)}>
        <Ban />
        {isCancelling ? "Cancelling" : "Cancel run"}
      </WriteButton>
    );
  }
  // A retry repeats a refresh, and cannot repeat a definition.
  if (["create", "apply", "rollback"].includes(run.trigger)) return null;
  const start = () => retry.mutate(run.run_id, { onSuccess: ({ run_id }) => navigate(paths.run(run_id)) });
  return (
    run.views.some((step) => step.status !== "Completed") && (
      <WriteButton
        className="primary"
        title="Run again what did not complete"
        disabled={retry.isPending}
        onClick={start}
      >
        <RotateCcw />
        Retry
      </WriteButton>
    )
  );
}

function RunFigures({ run }: { run: Run }) {
  const sum = (count: (step: Step) => number) => run.views.reduce((total, step) => total + count(step), 0);
  const failed = sum((step) => Number(step.status === "Failed"));
  const dropped = sum((step) => step.rows_dropped);
  return (
    <div className="figures">
      <Figure label="Duration">{formatDuration(run.duration_ms)}</Figure>
      <Figure label="Steps completed">
        {formatCount(sum((step) => Number(step.status === "Completed")))} of {formatCount(run.views.length)}
      </Figure>
      <Figure label="Steps failed" tone={failed ? "bad" : undefined}>
        {formatCount(failed)}
      </Figure>
      <Figure label="Rows processed">{formatCount(sum((step) => step.rows_processed))}</Figure>
      <Figure label="Rows dropped" tone={dropped ? "warn" : undefined}>
        {formatCount(dropped)}
      </Figure>
    </div>
  );
}

function toGraphItem(step: Step): GraphItem {
  return {
    name: step.name,
    sources: step.after,
    kind: step.kind === "task" ? "task" : "materialized view",
    state: step.status,
    detail: step.policy ? policyNames[step.policy] : "",
    rowsDropped: step.rows_dropped,
  };
}

function RunGraph({ steps }: { steps: Step[] }) {
  const [selected, select] = useParameter("select");
  const items = useMemo(() => steps.map(toGraphItem), [steps]);
  const step = steps.find(({ name }) => name === selected);
  return (
    <div className={steps.length > 6 ? "run-graph tall" : "run-graph"}>
      <Graph
        items={items}
        selected={selected}
        isEmbedded
        onSelect={select}
        onOpen={(name) => navigate(paths.view(name))}
      />
      {step && (
        <aside className="stack tight">
          <ViewLink name={step.name} />
          <RefreshOutcome refresh={step} />
        </aside>
      )}
    </div>
  );
}

function RunDetail({ run }: { run: Run }) {
  return (
    <div className="page">
      <PageHeader
        title={`Run ${shortId(run.run_id)}`}
        badges={<StateBadge state={run.status} />}
        summary={
          <>
            <RunOrigin run={run} /> · {formatTime(run.started)}
            {run.atomic && " · all or none"}
            {run.git_commit && ` · commit ${run.git_commit.replace(/^(\w{7})\w*/, "$1")}`}
          </>
        }
      >
        <RunActions run={run} />
      </PageHeader>
      <RunFigures run={run} />
      {run.views.map(
        ({ name, status, error, violations }) =>
          status === "Failed" &&
          error && (
            <ErrorNotice key={name} error={error} isBrief title={<ViewLink name={name} />}>
              <ViolationLinks view={name} violations={violations} />
            </ErrorNotice>
          ),
      )}
      <WarningNotice warnings={[...run.warnings, ...run.views.flatMap((step) => step.warnings)]} />
      {run.views.length > 0 ? (
        <>
          <Card title="Graph">
            <RunGraph steps={run.views} />
          </Card>
          <Card title="Timeline">
            <Timeline run={run} />
          </Card>
        </>
      ) : (
        <Empty icon={Hourglass} title={isUnderWay(run.status) ? "Waiting for its turn" : "This run took on no view"} />
      )}
    </div>
  );
}

export function RunPage() {
  const run = useQuery(runQuery(useSegment(1)));
  return <Loaded query={run}>{(data) => <RunDetail run={data} />}</Loaded>;
}
