import { useQuery } from "@tanstack/react-query";
import { SearchX, X } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useLiveSteps } from "../api/live";
import { lineageQuery } from "../api/queries";
import type { LakeNode } from "../api/types";
import { Graph, type GraphItem } from "../graph/Graph";
import { Topology } from "../graph/topology";
import { quoteName, rankMatches } from "../text/names";
import { countOf } from "../text/numbers";
import { paths, useParameter } from "../text/paths";
import { isSource, stateOf } from "../text/statuses";
import { KindIcon, StateBadge } from "../ui/badges";
import { Finder } from "../ui/Finder";
import { PageHeader } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { AreaSelect, areaSelectors } from "./AreaSelect";
import "./lineage.css";
import { NodePanel } from "./NodePanel";
import { NoViews } from "./NoViews";
import { RefreshSelection } from "./RefreshMenu";
import { areasOf, nodesInScope, toGraphItem } from "./scope";
import { StateFilter } from "./StateFilter";

function Header({ items }: { items: GraphItem[] }) {
  const [area, setArea] = useParameter("area", "push");
  const [focus, setFocus] = useParameter("focus", "push");
  const [state, setState] = useParameter("state");
  const views = items.filter((item) => item.kind === "materialized view").length;
  const sources = items.filter((item) => isSource(item.kind)).length;
  return (
    <PageHeader title="Lineage" summary={`${countOf(views, "materialized view")} from ${countOf(sources, "source")}`}>
      <StateFilter items={items} chosen={state} onChange={setState} />
      {focus ? (
        <>
          <button title="Show everything again" onClick={() => setFocus("")}>
            Focus: {focus}
            <X />
          </button>
          <RefreshSelection text="Refresh these" selectors={[`+${quoteName(focus)}+`]} />
        </>
      ) : (
        <>
          <AreaSelect area={area} onChange={setArea} />
          <RefreshSelection text={area ? "Refresh area" : "Refresh all"} selectors={areaSelectors(area)} />
        </>
      )}
    </PageHeader>
  );
}

function Canvas({ items, scope, isFocused }: { items: GraphItem[]; scope: string; isFocused: boolean }) {
  const [search, setSearch] = useParameter("search");
  const [state] = useParameter("state");
  const [selected, select] = useParameter("select");
  const found = useMemo(
    () =>
      search || state
        ? rankMatches(items, ({ name }) => name, search).filter((item) => !state || item.state === state)
        : undefined,
    [items, search, state],
  );
  const highlighted = useMemo(() => found && new Set(found.map((item) => item.name)), [found]);
  const matches = found?.map((item) => ({
    text: item.name,
    icon: <KindIcon kind={item.kind} />,
    aside: item.state && <StateBadge state={item.state} />,
    choose: () => {
      select(item.name);
      setSearch("");
    },
  }));
  return (
    <div className="canvas">
      <Finder label="Search the graph" search={search} onSearch={setSearch} matches={matches} />
      {items.length > 0 ? (
        <Graph
          key={scope}
          items={items}
          selected={selected}
          highlighted={highlighted}
          showsAll={isFocused}
          onSelect={select}
          onOpen={(name) => navigate(paths.view(name))}
        />
      ) : (
        <Empty icon={SearchX} title="Nothing has this area or name">
          <Link to={paths.lineage()}>Show everything</Link>
        </Empty>
      )}
    </div>
  );
}

function Lineage({ nodes }: { nodes: LakeNode[] }) {
  const [area] = useParameter("area");
  const [focus, setFocus] = useParameter("focus", "push");
  const [selected, select] = useParameter("select");
  const steps = useLiveSteps();
  const topology = useMemo(() => new Topology(nodes), [nodes]);
  const areas = useMemo(() => areasOf(nodes, topology), [nodes, topology]);
  const items = useMemo(
    () => nodesInScope(nodes, topology, area, focus).map((node) => toGraphItem(node, steps, areas.get(node.name))),
    [nodes, topology, areas, area, focus, steps],
  );
  const node = nodes.find(({ name }) => name === selected);
  return (
    <div
      className="lineage"
      onKeyDown={({ key, target }) => key === "Escape" && !(target instanceof HTMLInputElement) && select("")}
    >
      <Header items={items} />
      <Canvas items={items} scope={focus || area} isFocused={focus !== ""} />
      {node && (
        <NodePanel
          node={node}
          state={stateOf(node, steps[selected])}
          readers={topology.readersOf(selected)}
          onSelect={select}
          onFocus={() => setFocus(selected)}
        />
      )}
    </div>
  );
}

export function LineagePage() {
  const lineage = useQuery(lineageQuery);
  return (
    <Loaded query={lineage}>
      {(nodes) =>
        nodes.some((node) => node.kind !== "table") ? <Lineage nodes={nodes} /> : <NoViews tables={nodes} />
      }
    </Loaded>
  );
}
