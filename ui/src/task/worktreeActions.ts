// What the human can do with a task's worktree, without touching its agent.

import { CirclePlay, CircleStop, Copy, SquarePen } from "lucide-react";
import { toast } from "sonner";
import { isDesktop } from "../api/backend";
import type { Task } from "../api/generated";
import { locate } from "../api/place";
import { REVIEW_KEYS } from "../review/keys";
import { act } from "../state/queries";
import { useRemembered } from "../state/remembered";
import type { Action } from "./actions";
import { setAttempt, stopServer, tryIt } from "./server";

const hostOnScreen = () => locate(useRemembered.getState().repo).host;

/** A queued task has a path, and no folder there yet. */
const hasWorktree = ({ worktree, base }: Task) => worktree !== null && base !== null;

async function copyPath(path: string) {
  const host = hostOnScreen();
  const description = host === null ? path : `${path} on ${host}`;
  try {
    await navigator.clipboard.writeText(path);
    toast("Copied the worktree’s path", { description });
  } catch {
    // A browser keeps its clipboard from a page that came over plain HTTP.
    toast.error("The clipboard cannot be used here. The path is:", { description, duration: 30_000 });
  }
}

async function openEditor({ id, title }: Task) {
  if ((await act("open_editor", { task: id })) !== undefined) toast(`Opened “${title}” in your editor`);
}

export const tryAction = (task: Task): Action => ({
  ...REVIEW_KEYS.tryIt,
  short: "Try it",
  icon: CirclePlay,
  when: hasWorktree(task),
  run: () => tryIt(task),
});

export function worktreeActions(task: Task): Action[] {
  const { worktree, server } = task;
  if (worktree === null || !hasWorktree(task)) return [];
  const group = "Task";
  const actions: Action[] = [
    {
      ...REVIEW_KEYS.editor,
      short: "Open in my editor",
      icon: SquarePen,
      // The editor opens on the machine that has the worktree.
      when: isDesktop && hostOnScreen() === null,
      run: () => openEditor(task),
    },
    { label: "Copy the worktree’s path", group, short: "Copy path", icon: Copy, run: () => copyPath(worktree) },
    {
      label: "Change the command for Try it",
      group,
      short: "Change the command",
      icon: CirclePlay,
      run: () => setAttempt(task, { kind: "asking" }),
    },
    {
      label: "Stop server",
      group,
      short: "Stop server",
      icon: CircleStop,
      when: !!server,
      run: () => stopServer(task),
    },
  ];
  return actions.filter(({ when }) => when !== false);
}
