import { useQuery } from "@tanstack/react-query";
import { explanationQuery, historyQuery } from "../api/queries";
import type { View } from "../api/types";
import { NodeFacts, NodeNotices } from "../lineage/NodeFacts";
import { isOfStoredView, isRefreshable } from "../text/statuses";
import { PolicyBadge } from "../ui/badges";
import { Card, Fact } from "../ui/layout";
import { RunLink, ViewLink } from "../ui/links";
import { Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { RefreshOutcome } from "./RefreshOutcome";
import { Surroundings } from "./Surroundings";

function LastRefresh({ name }: { name: string }) {
  const history = useQuery(historyQuery(name));
  const last = history.data?.find(isOfStoredView);
  // "Nothing has changed" does not say how the rows came to be.
  const lastWork = history.data?.find(({ status, policy }) => status === "Completed" && policy !== "NoRefresh");
  return (
    <Loaded query={history}>
      {() =>
        [last, lastWork === last ? undefined : lastWork].map(
          (refresh, index) =>
            refresh && (
              <Card
                key={index}
                title={index ? "Last completed refresh with work to do" : "Last refresh"}
                aside={
                  <>
                    <Time value={refresh.started} />
                    <RunLink id={refresh.run_id} />
                  </>
                }
              >
                <div className="body">
                  <RefreshOutcome refresh={refresh} />
                </div>
              </Card>
            ),
        )
      }
    </Loaded>
  );
}

function NextRefresh({ name }: { name: string }) {
  const explanation = useQuery(explanationQuery(name));
  return (
    <Card title="A refresh now would be">
      <Loaded query={explanation}>
        {({ policy, reason, sources, stale_upstream }) => (
          <div className="body stack tight">
            <div className="row">
              <PolicyBadge policy={policy} />
              <p className="sentence">{reason}</p>
            </div>
            {stale_upstream.length > 0 && (
              <p className="toned warn">Refresh these first, as they are stale: {stale_upstream.join(", ")}</p>
            )}
            <dl className="facts">
              {sources.map((source) => (
                <Fact key={source.name} label={source.name}>
                  <span className={source.changed ? "toned warn" : undefined}>{source.description}</span>
                </Fact>
              ))}
            </dl>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function Neighbours({ title, names }: { title: string; names: string[] }) {
  return (
    names.length > 0 && (
      <Card title={title}>
        <div className="body stack tight">
          {names.map((name) => (
            <ViewLink key={name} name={name} />
          ))}
        </div>
      </Card>
    )
  );
}

export function OverviewTab({ view }: { view: View }) {
  return (
    <>
      <NodeNotices node={view} />
      <div className="columns">
        <div className="stack major">
          {isRefreshable(view) && <LastRefresh name={view.name} />}
          {view.kind === "materialized view" && view.freshness !== "broken" && <NextRefresh name={view.name} />}
          <Surroundings view={view} />
        </div>
        <div className="stack">
          <Card title="About">
            <div className="body">
              <NodeFacts node={view} />
            </div>
          </Card>
          <Neighbours title="Upstream" names={view.sources} />
          <Neighbours title="Downstream" names={view.dependants} />
        </div>
      </div>
    </>
  );
}
