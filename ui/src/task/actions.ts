// What the human can do to a task. The engine says which actions a task allows, and this gives them words.

import {
  Archive,
  ArchiveRestore,
  ArrowUpToLine,
  Check,
  Eye,
  type LucideIcon,
  Pencil,
  Play,
  RotateCcw,
  Square,
  Undo2,
} from "lucide-react";
import { toast } from "sonner";
import { call } from "../api/backend";
import type { Task, TaskAction } from "../api/generated";
import { BINDINGS } from "../commands/keys";
import type { Command } from "../commands/registry";
import { act, complain } from "../state/queries";
import { showTab, useRemembered } from "../state/remembered";
import { askToEdit } from "./EditDialog";
import { askToRedo } from "./RedoDialog";
import { askToRevert } from "./RevertDialog";

export type Action = Command & { icon: LucideIcon; short: string };

/** Stops a task, or all of a batch. */
export async function stop({ id, title }: Pick<Task, "id" | "title">) {
  const survivors = (await act("stop", { tasks: [id] }))?.flatMap(({ survivors }) => survivors);
  if (survivors?.length) {
    const description = `Still running: ${survivors.join(", ")}. End them yourself.`;
    toast.error(`Some processes of “${title}” did not end`, { description, duration: Infinity });
  }
}

async function close(task: Task) {
  // Undo must work after the human has moved to another project.
  const { repo } = useRemembered.getState();
  if (!(await act("close", { task: task.id }))) return;
  const onClick = () => call("restore", { task: task.id }, repo).catch(complain);
  toast(`Closed “${task.title}”`, { action: { label: "Undo", onClick }, duration: 10_000 });
}

/** What can be taken back after an approval. */
export function landingActions(task: Task): Action[] {
  const actions: Omit<Action, "group">[] = [
    {
      label: "Withdraw from the landing queue",
      short: "Withdraw",
      icon: Undo2,
      when: task.actions.includes("withdraw"),
      run: () => stop(task),
    },
    {
      label: `Revert the task on ${task.target}`,
      short: "Revert",
      icon: Undo2,
      when: task.actions.includes("revert"),
      run: () => askToRevert(task),
    },
  ];
  return offered(actions);
}

const offered = (actions: Omit<Action, "group">[]) =>
  actions.filter(({ when }) => when).map((action) => ({ ...action, group: "Task" }));

export function actionsFor(task: Task): Action[] {
  const allows = (action: TaskAction) => task.actions.includes(action);
  const params = { task: task.id };
  const startAnyway = () => act("edit", { ...params, after: [] });
  const of = task.batch ?? task.parent ?? undefined;
  const actions: Omit<Action, "group">[] = [
    {
      label: "Review the submission",
      short: "Review",
      icon: Eye,
      when: allows("approve"),
      run: () => showTab("changes"),
    },
    {
      label: "Start anyway, without waiting for other tasks",
      short: "Start anyway",
      icon: Play,
      when: task.blocked && task.state === "queued" && task.after.length > 0,
      run: startAnyway,
    },
    {
      label: "Redo the task, with feedback",
      short: "Redo",
      icon: RotateCcw,
      when: task.state === "landed" && task.reverted !== null,
      run: () => askToRedo(task),
    },
    {
      ...BINDINGS.first,
      short: "Move to front",
      icon: ArrowUpToLine,
      when: allows("prioritize"),
      run: () => act("set_limits", { of, first: [task.id] }),
    },
    {
      label: "Resume the task",
      short: "Resume",
      icon: Play,
      // A proposed task needs a message or a request for changes to have anything to do.
      when: allows("resume") && task.state !== "proposed",
      run: () => act("resume", params),
    },
    {
      label: "Restore the task",
      short: "Restore",
      icon: ArchiveRestore,
      when: allows("restore") && task.state === "closed",
      run: () => act("restore", params),
    },
    {
      label: "Stop agent: its work stays, and Resume carries on",
      short: "Stop agent",
      icon: Square,
      when: allows("stop"),
      run: () => stop(task),
    },
    {
      label: "Send to review, as the work stands",
      short: "Send to review",
      icon: Check,
      // In any other state its work has been submitted already.
      when: allows("finish") && ["running", "stopped", "failed"].includes(task.state),
      run: () => act("finish", params),
    },
    {
      label: "Close task: put its worktree away",
      short: "Close task",
      icon: Archive,
      when: allows("close"),
      run: () => close(task),
    },
    { label: "Edit the task", short: "Edit", icon: Pencil, when: allows("edit"), run: () => askToEdit(task) },
    {
      label: "Restore its worktree",
      short: "Restore",
      icon: ArchiveRestore,
      when: allows("restore") && task.state !== "closed",
      run: () => act("restore", params),
    },
    {
      label: "Redo the task, with feedback",
      short: "Redo",
      icon: RotateCcw,
      when: task.state === "closed" && (task.reverted !== null || task.landed === null),
      run: () => askToRedo(task),
    },
  ];
  return [...offered(actions), ...landingActions(task)];
}
