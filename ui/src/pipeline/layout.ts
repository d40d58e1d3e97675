// Places a pipeline's nodes from top to bottom, and routes its arrows.

import { Graph, layout } from "@dagrejs/dagre";
import type { Node, Shape } from "./shape";

type Point = { x: number; y: number };
export type Box = { left: number; top: number; width: number; height: number };
type Route = { path: string; label: Point };
export type Layout = { width: number; height: number; boxes: Map<string, Box>; routes: Map<string, Route> };

const SIZES: Record<Node["kind"], { width: number; height: number }> = {
  step: { width: 232, height: 72 },
  governor: { width: 188, height: 52 },
  jump: { width: 148, height: 28 },
  end: { width: 188, height: 52 },
};
const MARGIN = 16;
const LOOP = 26;
/** Labels are cut to this in pipeline.css. */
const WIDEST_LABEL = 140;

/** A layout wider than this is worth a second try. */
const ROOM = 900;
const MOST_CENTRED = 16;

/** Centring each node over its branches looks best, but makes a long pipeline drift sideways. */
export function place(shape: Shape): Layout {
  const first = arrange(shape, shape.nodes.length > MOST_CENTRED ? "UR" : undefined);
  if (first.width <= ROOM) return first;
  const second = arrange(shape, "UL");
  return second.width < first.width ? second : first;
}

function arrange({ nodes, arrows }: Shape, align?: "UL" | "UR"): Layout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ align, ranksep: 40, nodesep: 36, edgesep: 28, marginx: MARGIN, marginy: MARGIN });
  for (const { key, kind } of nodes) graph.setNode(key, { ...SIZES[kind] });
  const widthOf = (label: string) => (label ? Math.min(WIDEST_LABEL, 14 + 6.5 * label.length) : 0);
  for (const { key, from, to, kind, label, back } of arrows) {
    const width = widthOf(label) + (from === to ? LOOP : 0);
    // The way that works is kept straight, and a jump back is laid out as if it pointed down.
    const edge = { width, height: label ? 18 : 0, labelpos: "c", weight: kind === "success" && !back ? 8 : 1 };
    graph.setEdge(back ? to : from, back ? from : to, edge, key);
  }
  layout(graph);

  const boxes = new Map<string, Box>();
  for (const { key } of nodes) {
    const { x, y, width, height } = graph.node(key);
    boxes.set(key, { left: x - width / 2, top: y - height / 2, width, height });
  }
  let { width = 0, height = 0 } = graph.graph();
  const routes = new Map<string, Route>();
  const loops = new Map<string, number>();
  for (const { key, from, to, label, back } of arrows) {
    const box = boxes.get(from);
    if (from === to && box) {
      const count = arrows.filter((arrow) => arrow.from === from && arrow.to === to).length;
      const nth = loops.get(from) ?? 0;
      loops.set(from, nth + 1);
      const [x, y] = [box.left + box.width, box.top + (box.height * (nth + 0.5)) / count];
      const path = `M${x},${y + 11}c${LOOP + 6},4 ${LOOP + 6},-26 0,-22`;
      routes.set(key, { path, label: { x: x + LOOP + widthOf(label) / 2, y } });
      width = Math.max(width, x + LOOP + widthOf(label) + MARGIN);
    } else {
      const { points, x = 0, y = 0 } = graph.edge(back ? to : from, back ? from : to, key);
      routes.set(key, { path: curve(back ? points.toReversed() : points), label: { x, y } });
    }
  }
  return { width, height, boxes, routes };
}

/** A line through the points, with its corners rounded. */
function curve(points: Point[]) {
  const piece = ({ x, y }: Point, index: number) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x},${y}`;
    return `L${(before.x + x) / 2},${(before.y + y) / 2}Q${x},${y} ${(after.x + x) / 2},${(after.y + y) / 2}`;
  };
  return points.map(piece).join("");
}
