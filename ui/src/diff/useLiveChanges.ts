// A task's changes, kept current by a long poll for as long as they are on screen.

import { useEffect, useState, useSyncExternalStore } from "react";
import { call } from "../api/backend";
import type { Changes, Task } from "../api/generated";
import { queries, reading, useRead } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { useStanding } from "../state/session";

/** Each look runs git over the whole worktree, and a busy agent changes it all the time. */
const REST_MS = 400;

// A poll cannot be called off, so a view that comes back joins the one that it left.
const polls = new Map<string, Promise<Changes>>();

function poll(repo: string | null, task: string, head: string) {
  const key = `${repo} ${task} ${head}`;
  const reply = polls.get(key) ?? call("await_changes", { task, head }, repo).finally(() => polls.delete(key));
  polls.set(key, reply);
  return reply;
}

function onVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Without a worktree, only a submission is left to show. */
export const hasChanges = ({ base, worktree, submission }: Task) => base !== null && (worktree ?? submission) !== null;

export function useLiveChanges(task: Task) {
  const { id, state } = task;
  const repo = useRemembered((now) => now.repo);
  const { connection } = useStanding();
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  const read = useRead("changes", { task: id }, { enabled: hasChanges(task), version: state });
  const [stalled, setStalled] = useState<unknown>(null);
  const head = task.worktree !== null && read.data?.submission === null ? read.data.head : undefined;

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new connection or a fresh read ends a stall
  useEffect(() => {
    setStalled(null);
    if (head === undefined || hidden) return;
    let wanted = true;
    const timer = setTimeout(async () => {
      try {
        const changes = await poll(repo, id, head);
        if (wanted) queries.setQueryData(reading("changes", { task: id }, repo, state).queryKey, changes);
      } catch (error) {
        if (wanted) setStalled(error);
      }
    }, REST_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [repo, id, state, head, hidden, connection, read.dataUpdatedAt]);
  return { read, stalled };
}
