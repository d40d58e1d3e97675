// What there is to draw of a pipeline, and how far a run has come through it.

import type { EdgeKind, PipelineRun, Task, Visit } from "../api/generated";

export type Node = { key: string } & (
  | { kind: "step"; step: number }
  | { kind: "governor"; step: number; name: string }
  | { kind: "end" }
);
export type Arrow = { key: string; from: string; to: string; kind: EdgeKind; label: string; back: boolean };
export type Shape = { nodes: Node[]; arrows: Arrow[] };

const END = "end";

/** A governor is drawn beside each step that consults it: one shared node would have lines from everywhere. */
export const keyOf = ({ step, governor }: Pick<Visit, "step" | "governor">) =>
  governor === null ? `step ${step}` : `governor ${step} ${governor}`;

export function shapeOf({ steps, edges }: Pick<PipelineRun, "steps" | "edges">): Shape {
  const nodes = steps.flatMap((_, step): Node[] => {
    const governors = new Set(edges.flatMap((edge) => (edge.from === step ? (edge.governor ?? []) : [])));
    return [
      { key: keyOf({ step, governor: null }), kind: "step", step },
      ...[...governors].map((name): Node => ({ key: keyOf({ step, governor: name }), kind: "governor", step, name })),
    ];
  });
  const arrows = edges.map(({ from, to, kind, keyword, governor }, index) => ({
    key: `${index}`,
    from: keyOf({ step: from, governor: null }),
    to: governor === null && to === null ? END : keyOf({ step: to ?? from, governor }),
    kind,
    label: kind === "retry" ? `says “${keyword}”` : kind === "failure" ? "fails" : governor === null ? "" : "passes",
    back: to !== null && to <= from,
  }));
  return { nodes: [...nodes, { key: END, kind: "end" }], arrows };
}

export type Course = {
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
    const fits = ({ from, to, kind }: Arrow) =>
      from === key && to === stops[index + 1]?.key && (kind === "failure") === (task.state === "failed");
    const arrow = arrows.find(fits);
    if (arrow) taken.add(arrow.key);
  });
  return { tasks, taken, at: stops.at(-1)?.key };
}
