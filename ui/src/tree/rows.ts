// Turns an overview into the rows of the tree.

import type { Batch, Overview, Task } from "../api/generated";
import { isComplete } from "../task/status";

export type Fold = "queued" | "in review" | "finished" | "closed";

export type Row = {
  key: string;
  depth: number;
  /** Undefined for a row with nothing beneath it. */
  open?: boolean;
} & ({ kind: "task"; task: Task } | { kind: "batch"; batch: Batch } | { kind: "fold"; fold: Fold; tasks: Task[] });

/** Fewer than this take hardly more room than their fold would. */
const FOLD_FROM = 4;

export const batchKey = (id: string) => `batch:${id}`;

/** The tasks beneath each coordinator and batch, by row key; those at the top are under "". */
export function families({ tasks, batches }: Overview) {
  const present = tasks.filter(({ state }) => state !== "closed");
  const keys = new Set([...present.map(({ id }) => id), ...batches.map(({ id }) => batchKey(id))]);
  const members = new Map<string, Task[]>();
  for (const task of present) {
    const batch = task.role === "worker" && task.batch ? batchKey(task.batch) : null;
    const key = [task.parent, batch].find((key) => key && keys.has(key)) ?? "";
    const family = members.get(key) ?? [];
    family.push(task);
    members.set(key, family);
  }
  return members;
}

export function treeRows(overview: Overview, opened: Record<string, boolean>, selected?: string): Row[] {
  const members = families(overview);

  function branch(row: Row): Row[] {
    const children = members.get(row.key);
    if (!children) return [row];
    const open = opened[row.key] ?? true;
    return [{ ...row, open }, ...(open ? list(row.key, children, row.depth + 1) : [])];
  }

  const taskRows = (tasks: Task[], depth: number) =>
    tasks.flatMap((task) => branch({ kind: "task", key: task.id, depth, task }));

  function folded(owner: string, fold: Fold, tasks: Task[], depth: number): Row[] {
    if (tasks.length < (fold === "closed" ? 1 : FOLD_FROM)) return taskRows(tasks, depth);
    const key = `${fold.replace(" ", "-")}:${owner}`;
    const open = opened[key] ?? fold === "in review";
    // The task on screen keeps its row when it moves into a fold.
    const shown = open ? tasks : tasks.filter(({ id }) => id === selected);
    return [{ kind: "fold", key, depth, open, fold, tasks }, ...taskRows(shown, depth + 1)];
  }

  function list(owner: string, tasks: Task[], depth: number, between: Row[] = []): Row[] {
    const foldOf = (task: Task) => {
      if (members.has(task.id) || (task.flag && !isComplete(task))) return null;
      if (task.state === "review") return "in review";
      return task.state === "queued" ? "queued" : isComplete(task) ? "finished" : null;
    };
    const having = (fold: Fold | null) => tasks.filter((task) => foldOf(task) === fold);
    // Lone tasks come first, or one that needs the human could sit below fifty workers.
    const active = having(null).sort((left, right) => Number(members.has(left.id)) - Number(members.has(right.id)));
    return [
      ...taskRows(active, depth),
      ...between,
      ...folded(owner, "queued", having("queued"), depth),
      ...folded(owner, "in review", having("in review"), depth),
      ...folded(owner, "finished", having("finished"), depth),
    ];
  }

  const { project, batches, tasks } = overview;
  const groups = batches
    .filter(({ id }) => members.has(batchKey(id)))
    .flatMap((batch) => branch({ kind: "batch", key: batchKey(batch.id), depth: 0, batch }));
  const closed = tasks.filter(({ state }) => state === "closed");
  return [...list(project.id, members.get("") ?? [], 0, groups), ...folded(project.id, "closed", closed, 0)];
}
