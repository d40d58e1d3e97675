// What there is to draw of a pipeline, and how far a run has come through it.

import type { EdgeKind, PipelineRun, Task, Visit } from "../api/generated";

export type Node = { key: string } & (
  | { kind: "step"; step: number }
  | { kind: "governor"; step: number; name: string }
  | { kind: "jump"; name: string; target: string }
  | { kind: "end" }
);
/** It is drawn to the node `to`, which is `target` or a jump that stands in for it. */
type Arrow = {
  key: string;
  from: string;
  to: string;
  target: string;
  kind: EdgeKind;
  label: string;
  back: boolean;
};
export type Shape = { nodes: Node[]; arrows: Arrow[] };

const END = "end";
/** Each longer arrow would take a lane beside all the steps that it passes, and make a long graph wide too. */
const FARTHEST = 8;

/** A governor is drawn beside each step that consults it: one shared node would have lines from everywhere. */
export const keyOf = ({ step, governor }: Pick<Visit, "step" | "governor">) =>
  governor === null ? `step ${step}` : `governor ${step} ${governor}`;

export function shapeOf({ steps, edges }: Pick<PipelineRun, "steps" | "edges">): Shape {
  const nodes = new Map<string, Node>();
  const arrows: Arrow[] = [];
  steps.forEach((_, step) => {
    const from = keyOf({ step, governor: null });
    nodes.set(from, { key: from, kind: "step", step });
    for (const { to, kind, keyword, governor } of edges.filter((edge) => edge.from === step)) {
      const target = governor === null && to === null ? END : keyOf({ step: to ?? step, governor });
      const distance = governor === null ? (to ?? steps.length) - step : 1;
      const isFar = Math.abs(distance) > FARTHEST;
      const key = isFar ? `jump ${step} ${target}` : target;
      if (governor !== null) nodes.set(key, { key, kind: "governor", step, name: governor });
      else if (isFar) nodes.set(key, { key, kind: "jump", name: steps[to ?? -1]?.id ?? "the end", target });
      const label = { retry: `says “${keyword}”`, failure: "fails", success: governor === null ? "" : "passes" }[kind];
      arrows.push({ key: `${arrows.length}`, from, to: key, target, kind, label, back: distance <= 0 && !isFar });
    }
  });
  return { nodes: [...nodes.values(), { key: END, kind: "end" }], arrows };
}

type Course = {
  /** By node, oldest first. */
  tasks: Map<string, Task[]>;
  /** The arrows that the run has followed. */
  taken: Set<string>;
  /** The node that the run is at, or ended on. */
  at: string | undefined;
};

export function courseOf({ visits, progress }: PipelineRun, { arrows }: Shape, known: Map<string, Task>): Course {
  const stops = visits.map((visit) => ({ key: keyOf(visit), task: known.get(visit.task) }));
  if (progress?.result) stops.push({ key: END, task: known.get(progress.result) });
  const tasks = new Map<string, Task[]>();
  const taken = new Set<string>();
  stops.forEach(({ key, task }, index) => {
    if (!task) return;
    tasks.set(key, [...(tasks.get(key) ?? []), task]);
    // After a stop, it was the human who chose where to go on.
    if (task.state === "stopped") return;
    const fits = ({ from, target, kind }: Arrow) =>
      from === key && target === stops[index + 1]?.key && (kind === "failure") === (task.state === "failed");
    const arrow = arrows.find(fits);
    if (arrow) taken.add(arrow.key);
  });
  return { tasks, taken, at: stops.at(-1)?.key };
}
