// What can be done to several tasks together. Each task is done or refused by itself, and a refusal says why.

import { Archive, ArchiveRestore, ArrowUpToLine, CircleStop, type LucideIcon, Pencil, Play } from "lucide-react";
import { call } from "../api/backend";
import { explain } from "../api/errors";
import type { EditTask, Task, TaskAction } from "../api/generated";
import { statusOf } from "../task/status";

/** Undo must work after the human has moved to another project, so each call names its place. */
type Work = (tasks: Task[], place: string | null) => Promise<Refusals>;

/** Why, by task id. */
type Refusals = Map<string, string>;

export type BulkAction = {
  label: string;
  icon: LucideIcon;
  /** What it does, for someone who has not tried it. */
  about: string;
  /** "Stopped", as in "Stopped 3 tasks". */
  did: string;
  allows(task: Task): boolean;
  /** What it takes, for a task that does not allow it. */
  rule: string;
  run: Work;
  /** It is given the tasks as they were before. */
  undo?: Work;
};

function reasonOf(error: unknown) {
  const { message, hint } = explain(error);
  return `${message.replace(/\.$/, "")}. ${hint}`;
}

/** In turn, so that they keep their order in the queue. */
const each =
  (ask: (task: Task, place: string | null) => Promise<unknown>): Work =>
  async (tasks, place) => {
    const refusals: Refusals = new Map();
    for (const task of tasks) await ask(task, place).catch((error) => refusals.set(task.id, reasonOf(error)));
    return refusals;
  };

const idsOf = (tasks: Task[]) => tasks.map(({ id }) => id);
const refuseAll = (tasks: Task[]) => (error: unknown) => new Map(tasks.map(({ id }) => [id, reasonOf(error)]));
const has = (action: TaskAction) => (task: Task) => task.actions.includes(action);

/** In one call, or stopping one would start the next. */
const stop: Work = (tasks, place) =>
  call("stop", { tasks: idsOf(tasks) }, place).then((replies) => {
    const refusals: Refusals = new Map();
    for (const { id, state, survivors } of replies) {
      if (survivors.length > 0)
        refusals.set(id, `Its processes ${survivors.join(", ")} did not end. End them yourself.`);
      else if (state !== "stopped") refusals.set(id, "It had moved on by then, so there was nothing to stop.");
    }
    return refusals;
  }, refuseAll(tasks));

const resume = each(({ id }, place) => call("resume", { task: id }, place));
const restore = each(({ id }, place) => call("restore", { task: id }, place));

/** The queued ones go first, or closing a working task would start one of them. */
const close: Work = (tasks, place) => {
  const ordered = tasks.toSorted((left, right) => Number(right.state === "queued") - Number(left.state === "queued"));
  return each(({ id }) => call("close", { task: id }, place))(ordered, place);
};

const putFirst = (first: Task[], moved: Task[], place: string | null) =>
  call("set_limits", { first: idsOf(first) }, place).then((): Refusals => new Map(), refuseAll(moved));

/** `all` is the project's tasks, whose order an undone move goes back to. */
export function bulkActions(all: Task[]): BulkAction[] {
  const queue = all.filter(has("prioritize"));
  return [
    {
      label: "Stop agents",
      icon: CircleStop,
      about: "Their work stays, and Resume carries on",
      did: "Stopped",
      allows: has("stop"),
      rule: "Only a task that is queued or at work can be stopped.",
      run: stop,
      undo: resume,
    },
    {
      label: "Resume or retry",
      icon: Play,
      about: "Queues stopped and failed tasks again, in the same worktrees",
      did: "Resumed",
      // A proposed task needs a message or a request for changes to have anything to do.
      allows: (task) => has("resume")(task) && task.state !== "proposed",
      rule: "Only a stopped or failed task that still has its worktree can be resumed.",
      run: resume,
      undo: stop,
    },
    {
      label: "Move to front",
      icon: ArrowUpToLine,
      about: "They start next, in the order of this list",
      did: "Moved",
      allows: has("prioritize"),
      rule: "Only a queued task can be moved.",
      run: (tasks, place) => putFirst(tasks, tasks, place),
      undo: (tasks, place) => {
        const moved = new Set(idsOf(tasks));
        return putFirst(queue.slice(0, queue.findLastIndex(({ id }) => moved.has(id)) + 1), tasks, place);
      },
    },
    {
      label: "Close tasks",
      icon: Archive,
      about: "Puts their worktrees away. Restore brings them back",
      did: "Closed",
      allows: (task) => has("close")(task) && task.state !== "closed",
      rule: "A task cannot be closed twice, or while it lands.",
      run: close,
      undo: restore,
    },
    {
      label: "Restore",
      icon: ArchiveRestore,
      about: "Brings closed tasks back, with their worktrees",
      did: "Restored",
      allows: (task) => has("restore")(task) && task.state === "closed",
      rule: "Only a closed task can be restored.",
      run: restore,
      undo: close,
    },
  ];
}

export type Change = Omit<EditTask, "task" | "prompt">;

export function changing(change: Change): BulkAction {
  const asItWas = ({ id, agent, model, after }: Task): EditTask => ({
    task: id,
    ...((change.agent !== undefined || change.model !== undefined) && { agent, model: model ?? "" }),
    ...(change.after && { after }),
  });
  return {
    label: "Change…",
    icon: Pencil,
    about: "Their agent, model or check, or what they wait for",
    did: "Changed",
    allows: has("edit"),
    rule: "A task cannot be changed once it is approved, closed or has handed its worktree on.",
    run: each(({ id }, place) => call("edit", { task: id, ...change }, place)),
    // A task's own check cannot be read, so it cannot be put back.
    undo: change.check === undefined ? each((task, place) => call("edit", asItWas(task), place)) : undefined,
  };
}

export type Outcome = { did: string; done: Task[]; refusals: Refusals; undo?(): Promise<Outcome> };

export async function perform(action: BulkAction, tasks: Task[], place: string | null): Promise<Outcome> {
  const { did, allows, rule, run, undo } = action;
  const allowed = tasks.filter(allows);
  const refusals = await run(allowed, place);
  for (const task of tasks) if (!allows(task)) refusals.set(task.id, `${statusOf(task).label}. ${rule}`);
  const done = allowed.filter(({ id }) => !refusals.has(id));
  if (!undo || done.length === 0) return { did, done, refusals };
  return {
    did,
    done,
    refusals,
    undo: async () => {
      const refusals = await undo(done, place);
      return { did: "Undid that for", done: done.filter(({ id }) => !refusals.has(id)), refusals };
    },
  };
}
