import {
  Background,
  Controls,
  type Edge,
  type FitViewOptions,
  MiniMap,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  type XYPosition,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { useEffect, useMemo, useState } from "react";
import { stateTones } from "../text/statuses";
import { Blocks } from "./Blocks";
import { arrangeFlows } from "./flows";
import "./graph.css";
import { type FlowNode, GraphNode, type NodeFace } from "./GraphNode";
import { arrangeMap } from "./map";
import { nodeSize, screenRatio } from "./shapes";
import { Topology, type Vertex } from "./topology";

export type GraphItem = NodeFace &
  Vertex & { /** Those of its sources whose edges are dashed. */ indirectSources?: string[] };

interface GraphProps {
  items: GraphItem[];
  selected: string;
  /** The nodes that a search found. By default, the lineage of the selected node is highlighted. */
  highlighted?: Set<string>;
  /** True if the graph is part of a scrolling page, where the mouse wheel scrolls instead of zooming. */
  isEmbedded?: boolean;
  /** Whether all nodes are in view at first, however small that makes them. */
  showsAll?: boolean;
  onSelect: (name: string) => void;
  onOpen: (name: string) => void;
}

const nodeTypes = { lake: GraphNode };
// These leave room for the search box, and for the buttons that zoom.
const fitting: FitViewOptions = { padding: { x: "28px", y: "56px" }, maxZoom: 1.1 };
const embeddedFitting: FitViewOptions = { padding: { x: "56px", y: "24px" }, maxZoom: 1 };
const indirectStyle = { stroke: "var(--muted)", strokeDasharray: "5 4", strokeWidth: 1.2 };
const embeddedRatio = 3.5;
const readableZoom = 0.3;
const legibleZoom = 0.6;
const comfortableZoom = 0.8;
/** Beyond this many nodes a graph does not fit on a screen with its names. */
const fewNodes = 40;
/** Beyond this, edges are a tangle that takes seconds to arrange, so the graph becomes a map. */
const mostNodesWithEdges = 150;

// Given sizes and handles, the graph need not measure a node, nor draw one that is out of sight.
const fixedShape = {
  ...nodeSize,
  type: "lake" as const,
  measured: nodeSize,
  handles: [
    { type: "target" as const, position: Position.Left, x: 0, y: nodeSize.height / 2 },
    { type: "source" as const, position: Position.Right, x: nodeSize.width, y: nodeSize.height / 2 },
  ],
};

/** Lays out the graph only when its structure changes, so that status updates do not move the nodes. */
function useArrangement(items: GraphItem[], isMap: boolean, ratio: number) {
  const shape = useMemo(
    () => JSON.stringify(items.map(({ name, sources, group }) => ({ name, sources, group }))),
    [items],
  );
  return useMemo(() => {
    const topology = new Topology(JSON.parse(shape) as Vertex[]);
    return { topology, ...(isMap ? arrangeMap(topology, ratio) : arrangeFlows(topology)) };
  }, [shape, isMap, ratio]);
}

/** Returns the initial viewport. A map shows everything; other graphs stay large enough to read the names. */
function openingView(count: number, isMap: boolean, selected: string | undefined): FitViewOptions {
  if (selected && count > fewNodes) return { nodes: [{ id: selected }], maxZoom: comfortableZoom };
  return isMap ? fitting : { ...fitting, minZoom: 0.5 };
}

function makeEdges(items: GraphItem[], topology: Topology, lineage: Set<string> | undefined, isMap: boolean): Edge[] {
  const edges = items.flatMap(({ name, state, indirectSources }) =>
    topology.sourcesOf(name).map((source) => ({
      id: JSON.stringify([source, name]),
      source,
      target: name,
      animated: state === "Running",
      style: indirectSources?.includes(source) ? indirectStyle : undefined,
      className: lineage && (lineage.has(source) && lineage.has(name) ? "traced" : "dimmed"),
    })),
  );
  return isMap ? edges.filter((edge) => edge.className === "traced") : edges;
}

/** Brings the selected node into view if it is out of it, or too small to read. A graph may open as it is instead. */
function FollowSelection({ centre, keepsOpening }: { centre: XYPosition | undefined; keepsOpening: boolean }) {
  const flow = useReactFlow();
  const [kept] = useState(keepsOpening ? centre : undefined);
  useEffect(() => {
    if (!centre || centre === kept || !flow.viewportInitialized) return;
    const frame = requestAnimationFrame(() => {
      const { x, y } = flow.flowToScreenPosition(centre);
      const isInSight = document.elementFromPoint(x, y)?.closest(".node") && flow.getZoom() >= readableZoom;
      if (!isInSight)
        void flow.setCenter(centre.x, centre.y, { zoom: Math.max(flow.getZoom(), comfortableZoom), duration: 250 });
    });
    return () => cancelAnimationFrame(frame);
  }, [centre, kept, flow]);
  return null;
}

export function Graph({
  items,
  selected,
  highlighted,
  isEmbedded = false,
  showsAll = false,
  onSelect,
  onOpen,
}: GraphProps) {
  const isMap = items.length > (isEmbedded ? fewNodes : mostNodesWithEdges);
  const { topology, positions, blocks } = useArrangement(items, isMap, isEmbedded ? embeddedRatio : screenRatio);
  const [isFarAway, setFarAway] = useState(isMap);
  const centre = positions.get(selected);
  const lineage = useMemo(() => centre && topology.lineageOf(selected), [centre, topology, selected]);
  const edges = useMemo(() => makeEdges(items, topology, lineage, isMap), [items, topology, lineage, isMap]);
  const states = useMemo(() => new Map(items.map(({ name, state }) => [name, state])), [items]);
  const opening = showsAll ? fitting : openingView(items.length, isMap, centre && selected);
  const embeddedOpening = { ...embeddedFitting, minZoom: isMap ? undefined : legibleZoom };
  const bright = highlighted ?? lineage;
  const nodes = useMemo(
    () =>
      items.map(({ name, caption, title, kind, state, detail, rowsDropped, isOutside }): FlowNode => ({
        ...fixedShape,
        id: name,
        position: positions.get(name) ?? { x: 0, y: 0 },
        data: {
          name,
          caption,
          title,
          kind,
          state,
          detail,
          rowsDropped,
          isOutside,
          isSelected: name === selected,
          isDimmed: bright?.has(name) === false,
          isFarAway,
        },
      })),
    [items, positions, selected, bright, isFarAway],
  );
  return (
    <ReactFlow
      className={isFarAway ? "far-away" : undefined}
      onViewportChange={({ zoom }) => setFarAway(zoom < readableZoom)}
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      nodeOrigin={[0.5, 0.5]}
      fitView
      fitViewOptions={isEmbedded ? embeddedOpening : opening}
      minZoom={0.02}
      maxZoom={1.6}
      onlyRenderVisibleElements={isMap}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      zoomOnScroll={!isEmbedded}
      preventScrolling={!isEmbedded}
      attributionPosition="bottom-right"
      onNodeClick={(_, node) => onSelect(node.id)}
      onNodeDoubleClick={(_, node) => onOpen(node.id)}
      onPaneClick={() => onSelect("")}
    >
      <Background gap={20} />
      {isMap && <Blocks blocks={blocks} states={states} />}
      <Controls
        orientation={isEmbedded ? "vertical" : "horizontal"}
        showInteractive={false}
        fitViewOptions={isEmbedded ? embeddedFitting : fitting}
      />
      {items.length > fewNodes / 2 && !isFarAway && !isEmbedded && (
        <MiniMap<FlowNode>
          pannable
          zoomable
          nodeClassName={({ data }) => (data.state ? stateTones[data.state] : "quiet")}
        />
      )}
      {isMap && !isEmbedded && !centre && (
        <Panel position="top-right" className="tag">
          Select a title to zoom in, or a node to trace its lineage.
        </Panel>
      )}
      {!isEmbedded && <FollowSelection centre={centre} keepsOpening={showsAll} />}
    </ReactFlow>
  );
}
