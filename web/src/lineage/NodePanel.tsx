import { useQuery } from "@tanstack/react-query";
import { Crosshair, X } from "lucide-react";
import { type MouseEvent, useRef } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { historyQuery } from "../api/queries";
import type { LakeNode } from "../api/types";
import { paths } from "../text/paths";
import { isOfStoredView, isRefreshable, type State } from "../text/statuses";
import { StateBadge } from "../ui/badges";
import { RefreshOutcome } from "../view/RefreshOutcome";
import { NodeFacts, NodeNotices } from "./NodeFacts";
import { RefreshNode } from "./RefreshMenu";

interface NodePanelProps {
  node: LakeNode;
  state: State | undefined;
  readers: string[];
  onSelect: (name: string) => void;
  onFocus: () => void;
}

function Neighbours({ title, names, onSelect }: { title: string; names: string[]; onSelect: (name: string) => void }) {
  return (
    names.length > 0 && (
      <section>
        <h3>{title}</h3>
        {names.map((name) => (
          <button key={name} className="plain neighbour" title={name} onClick={() => onSelect(name)}>
            <span className="clipped">{name}</span>
          </button>
        ))}
      </section>
    )
  );
}

export function NodePanel({ node, state, readers, onSelect, onFocus }: NodePanelProps) {
  const last = useQuery({ ...historyQuery(node.name), enabled: isRefreshable(node) }).data?.find(isOfStoredView);
  // The panel may open under the pointer, and then gets the second half of a double click on the node.
  const hasFirstClick = useRef(false);
  const onClickCapture = (event: MouseEvent) => {
    hasFirstClick.current ||= event.detail < 2;
    if (hasFirstClick.current) return;
    event.preventDefault();
    event.stopPropagation();
    navigate(paths.view(node.name));
  };
  return (
    <aside className="node-panel stack" aria-label="Selected node" onClickCapture={onClickCapture}>
      <header>
        <h2>{node.name}</h2>
        <button className="plain" aria-label="Close" onClick={() => onSelect("")}>
          <X />
        </button>
        <div>{state && <StateBadge state={state} />}</div>
      </header>
      {node.comment && <p className="muted">{node.comment}</p>}
      <div className="row wrap">
        <RefreshNode node={node} />
        <button onClick={onFocus}>
          <Crosshair />
          Focus
        </button>
        {node.kind !== "missing" && (
          <Link className="button" to={paths.view(node.name)}>
            Open
          </Link>
        )}
      </div>
      <NodeNotices node={node} />
      {last && (
        <section>
          <h3>Last refresh</h3>
          <RefreshOutcome refresh={last} />
        </section>
      )}
      <NodeFacts node={node} />
      <Neighbours title="Upstream" names={node.sources} onSelect={onSelect} />
      <Neighbours title="Downstream" names={readers} onSelect={onSelect} />
    </aside>
  );
}
