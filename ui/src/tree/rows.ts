// Turns an overview into the rows of the tree.

import type { Batch, Overview, Task } from "../api/generated";
import { isSpent } from "../task/purpose";
import { isComplete } from "../task/status";

export type Fold = "queued" | "in review" | "landed" | "with nothing to land" | "supporting" | "closed";

export type Row = {
  key: string;
  depth: number;
  /** Undefined for a row with nothing beneath it. */
  open?: boolean;
} & ({ kind: "task"; task: Task } | { kind: "batch"; batch: Batch } | { kind: "fold"; fold: Fold; tasks: Task[] });

/** Fewer than this take hardly more room than their fold would. */
const FOLD_FROM = 4;

export const batchKey = (id: string) => `batch:${id}`;

export const flatRows = (tasks: Task[]): Row[] => tasks.map((task) => ({ kind: "task", key: task.id, depth: 0, task }));

/** The tasks that selecting a row selects. A coordinator is a task like any other, and does not bring its workers. */
export function tasksOf({ tasks }: Overview, row: Row): Task[] {
  if (row.kind === "task") return [row.task];
  if (row.kind === "fold") return row.tasks;
  return tasks.filter(({ batch, role, state }) => batch === row.batch.id && role === "worker" && state !== "closed");
}

/** The tasks beneath each coordinator and batch, by row key; those at the top are under "". */
function families({ tasks, batches }: Overview) {
  const present = tasks.filter(({ state }) => state !== "closed");
  const keys = new Set([...present.map(({ id }) => id), ...batches.map(({ id }) => batchKey(id))]);
  const runs = new Set(batches.flatMap(({ id, pipeline }) => (pipeline ? batchKey(id) : [])));
  const members = new Map<string, Task[]>();
  for (const task of present) {
    const batch = task.role === "worker" && task.batch ? batchKey(task.batch) : null;
    // A run keeps its own row under a coordinator, since that row leads to its graph.
    const key = [batch && runs.has(batch) ? batch : task.parent, batch].find((key) => key && keys.has(key)) ?? "";
    const family = members.get(key) ?? [];
    family.push(task);
    members.set(key, family);
  }
  return members;
}

export function treeRows(overview: Overview, opened: Record<string, boolean>, selected?: string): Row[] {
  const members = families(overview);
  const inInbox = new Set(overview.inbox.map(({ task }) => task));
  const present = new Set(overview.tasks.flatMap(({ id, state }) => (state === "closed" ? [] : id)));
  const groups = overview.batches.flatMap((batch) => {
    const [first] = members.get(batchKey(batch.id)) ?? [];
    return first ? { batch, owner: first.parent && present.has(first.parent) ? first.parent : "" } : [];
  });
  const owners = new Set(groups.map(({ owner }) => owner));
  const leads = ({ id }: Task) => members.has(id) || owners.has(id);

  const groupRows = (of: string, depth: number) =>
    groups
      .filter(({ owner }) => owner === of)
      .flatMap(({ batch }) => branch({ kind: "batch", key: batchKey(batch.id), depth, batch }));

  function branch(row: Row): Row[] {
    const children = members.get(row.key) ?? [];
    if (children.length === 0 && !owners.has(row.key)) return [row];
    const open = opened[row.key] ?? true;
    const depth = row.depth + 1;
    return [{ ...row, open }, ...(open ? list(row.key, children, depth, groupRows(row.key, depth)) : [])];
  }

  const taskRows = (tasks: Task[], depth: number) =>
    tasks.flatMap((task) => branch({ kind: "task", key: task.id, depth, task }));

  function folded(owner: string, fold: Fold, tasks: Task[], depth: number): Row[] {
    if (tasks.length < (fold === "closed" || fold === "supporting" ? 1 : FOLD_FROM)) return taskRows(tasks, depth);
    const key = `${fold.replaceAll(" ", "-")}:${owner}`;
    const open = opened[key] ?? fold === "in review";
    // The task on screen keeps its row when it moves into a fold.
    const shown = open ? tasks : tasks.filter(({ id }) => id === selected);
    return [{ kind: "fold", key, depth, open, fold, tasks }, ...taskRows(shown, depth + 1)];
  }

  function list(owner: string, tasks: Task[], depth: number, between: Row[] = []): Row[] {
    const foldOf = (task: Task) => {
      if (leads(task) || (task.flag && !isComplete(task))) return null;
      if (task.sent_back && task.state === "queued") return null;
      if (isSpent(task)) return inInbox.has(task.id) ? null : "supporting";
      if (task.state === "review") return "in review";
      if (isComplete(task)) return task.state === "landed" ? "landed" : "with nothing to land";
      return task.state === "queued" ? "queued" : null;
    };
    const having = (fold: Fold | null) => tasks.filter((task) => foldOf(task) === fold);
    // Lone tasks come first, or one that needs the human could sit below fifty workers.
    const active = having(null).sort((left, right) => Number(leads(left)) - Number(leads(right)));
    return [
      ...taskRows(active, depth),
      ...between,
      ...folded(owner, "queued", having("queued"), depth),
      ...folded(owner, "in review", having("in review"), depth),
      ...folded(owner, "landed", having("landed"), depth),
      ...folded(owner, "with nothing to land", having("with nothing to land"), depth),
      ...folded(owner, "supporting", having("supporting"), depth),
    ];
  }

  const { project, tasks } = overview;
  const closed = tasks.filter(({ state }) => state === "closed");
  return [...list(project.id, members.get("") ?? [], 0, groupRows("", 0)), ...folded(project.id, "closed", closed, 0)];
}
