import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";
import type { Kind } from "../api/types";
import { splitName } from "../text/names";
import { formatShortCount } from "../text/numbers";
import { type State, stateTones } from "../text/statuses";
import { KindIcon, StateBadge } from "../ui/badges";

export interface NodeFace {
  name: string;
  /** The two lines of the label. They default to the schema and to the rest of the name. */
  caption?: string;
  title?: string;
  kind: Kind;
  state: State | undefined;
  detail: string;
  rowsDropped: number;
  /** True if the table is stored outside this lake. */
  isOutside?: boolean;
}

type NodeData = Pick<NodeFace, keyof NodeFace> & { isSelected: boolean; isDimmed: boolean; isFarAway: boolean };
export type FlowNode = Node<NodeData, "lake">;

function Content({ name, caption, title, kind, state, detail, rowsDropped }: NodeFace) {
  const { schema, base } = splitName(name);
  return (
    <>
      <span className="row">
        <KindIcon kind={kind} />
        <small className="muted clipped">{caption ?? (schema || kind)}</small>
      </span>
      <strong className="clipped">{title ?? base}</strong>
      <span className="row">
        {state && <StateBadge state={state} />}
        <small className="muted clipped">{detail}</small>
      </span>
      {rowsDropped > 0 && <span className="badge warn dropped">{formatShortCount(rowsDropped)} dropped</span>}
    </>
  );
}

/** From afar it is an empty box: nobody could read it, and a thousand texts and icons are slow to draw. */
const Face = memo(function Face({ isSelected, isDimmed, isFarAway, ...face }: NodeData) {
  const { name, state } = face;
  // React Flow takes any element of the class "source" or "target" for the end of an edge.
  const classes = ["node", state ? stateTones[state] : "quiet stateless", isDimmed ? "dimmed" : ""];
  if (face.isOutside) classes.push("outside");
  return (
    <button
      className={classes.join(" ")}
      title={name}
      aria-label={isFarAway ? [name, state].join(" ") : undefined}
      aria-pressed={isSelected}
    >
      {!isFarAway && <Content {...face} />}
    </button>
  );
});

export function GraphNode({ data }: NodeProps<FlowNode>) {
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Face {...data} />
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
