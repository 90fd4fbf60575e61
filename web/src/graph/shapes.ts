import type { Rect, XYPosition } from "@xyflow/react";

export const nodeSize = { width: 204, height: 76 };
export const gap = { x: 52, y: 22 };
/** The ratio of width to height that a layout aims for. */
export const screenRatio = 1.5;

/** A titled box around the nodes of one group. */
export interface Block extends Rect {
  title: string;
  members: string[];
  /** The room above the nodes. */
  titleHeight: number;
}

export interface Arrangement {
  /** The centre of each node. */
  positions: Map<string, XYPosition>;
  /** The boxes around groups of nodes. Only a map has any. */
  blocks: Block[];
}
