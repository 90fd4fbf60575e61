import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { columnLineageQuery } from "../api/queries";
import type { ColumnGraph } from "../api/types";
import { Graph, type GraphItem } from "../graph/Graph";
import { paths, useParameter } from "../text/paths";
import { Segments } from "../ui/controls";
import { EngineText } from "../ui/EngineText";
import { Card } from "../ui/layout";
import { Loaded, Notice } from "../ui/states";
import { Table, type TableColumn } from "../ui/Table";

type ColumnNode = ColumnGraph["nodes"][number];
type ColumnEdge = ColumnGraph["edges"][number];

const reaches = [
  ["", "Direct only"],
  ["all", "All"],
] as const;

function addressOf({ table, kind, column }: ColumnNode): string {
  return column === null || kind === "folder" ? paths.view(table) : paths.column(table, column);
}

function toItem(node: ColumnNode, edges: ColumnEdge[]): GraphItem {
  const incoming = edges.filter(({ target }) => target === node.name);
  return {
    name: node.name,
    caption: node.table,
    title: node.column ?? "all rows",
    group: node.table,
    sources: incoming.map(({ source }) => source),
    indirectSources: incoming.filter(({ direct }) => !direct).map(({ source }) => source),
    kind: node.kind,
    state: undefined,
    detail: [node.type, node.description].filter(Boolean).join(" · "),
    rowsDropped: 0,
  };
}

function Edges({ nodes, edges }: Pick<ColumnGraph, "nodes" | "edges">) {
  const link = (name: string) => {
    const node = nodes.find((other) => other.name === name);
    return node && <Link to={addressOf(node)}>{name}</Link>;
  };
  const columns: TableColumn<ColumnEdge>[] = [
    { title: "Relation", cell: ({ relation }) => relation },
    { title: "Source", cell: ({ source }) => link(source) },
    { title: "Target", cell: ({ target }) => link(target) },
    { title: "How", kind: "wide", cell: ({ how }) => how.join(", ") },
    {
      title: "Effect",
      cell: ({ direct }) => (
        <span className={`badge ${direct ? "busy" : "quiet"}`}>{direct ? "direct" : "indirect"}</span>
      ),
    },
  ];
  return (
    <Table
      columns={columns}
      items={edges}
      itemKey={({ source, target }) => JSON.stringify([source, target])}
      firstRows={20}
    />
  );
}

function Paths({ graph, isDirectOnly }: { graph: ColumnGraph; isDirectOnly: boolean }) {
  const { nodes, edges, items } = useMemo(() => {
    const isShown = ({ direct }: { direct: boolean }) => direct || !isDirectOnly;
    const [nodes, edges] = [graph.nodes.filter(isShown), graph.edges.filter(isShown)];
    return { nodes, edges, items: nodes.map((node) => toItem(node, edges)) };
  }, [graph, isDirectOnly]);
  const bright = useMemo(() => new Set(nodes.filter(({ direct }) => direct).map(({ name }) => name)), [nodes]);
  const open = (name: string) => {
    const node = nodes.find((other) => other.name === name);
    if (node) navigate(addressOf(node));
  };
  if (edges.length === 0)
    return <p className="body muted">No other column is {isDirectOnly && "directly "}linked to this one.</p>;
  return (
    <>
      <div style={{ height: Math.min(60 * nodes.length + 80, 460) }}>
        <Graph
          key={nodes.length}
          items={items}
          selected={graph.name}
          highlighted={bright}
          isEmbedded
          onSelect={open}
          onOpen={open}
        />
      </div>
      <Edges nodes={nodes} edges={edges} />
    </>
  );
}

export function ColumnLineage({ table, column }: { table: string; column: string }) {
  const [reach, setReach] = useParameter("reach");
  const lineage = useQuery(columnLineageQuery(table, column));
  // The column may have been chosen far down a long list.
  useEffect(() => {
    document.querySelector("main")?.scrollTo({ top: 0 });
  }, []);
  return (
    <div className="stack">
      {lineage.data?.gaps.map(({ view, reason }) => (
        <Notice key={view} tone="warn">
          The lineage stops at {view}: <EngineText text={reason} />
        </Notice>
      ))}
      <Card
        title={`Lineage of ${column}`}
        aside={
          <>
            <span>Dashed links decide rows or choices, and carry no values here.</span>
            <Segments label="Links" value={reach} options={reaches} onChange={setReach} />
          </>
        }
      >
        <Loaded query={lineage}>{(graph) => <Paths graph={graph} isDirectOnly={reach !== "all"} />}</Loaded>
      </Card>
    </div>
  );
}
