// Viewed marks and line comments. The engine keeps them; every view of the task's changes is patched to match.

import type { Changes, FileChange } from "../api/generated";
import { act, queries } from "../state/queries";
import { useRemembered } from "../state/remembered";
import type { Writing } from "./rows";

function patch(task: string, change: (changes: Changes) => Partial<Changes>) {
  const queryKey = ["changes", useRemembered.getState().repo, { task }];
  queries.setQueriesData<Changes>({ queryKey }, (changes) => changes && { ...changes, ...change(changes) });
}

export async function markViewed(task: string, { path, version }: FileChange, viewed: boolean) {
  const show = (viewed: boolean) =>
    patch(task, ({ files }) => ({
      files: files.map((file) => (file.path === path && file.version === version ? { ...file, viewed } : file)),
    }));
  show(viewed);
  if ((await act("mark_viewed", { task, path, version, viewed })) === undefined) show(!viewed);
}

/** Empty text removes the comment. False if the engine refused. */
export async function saveComment(task: string, { id, path, side, line, quote }: Writing, text: string) {
  const comments = await act("save_comment", { task, id, path, side, line, quote, text });
  if (comments) patch(task, () => ({ comments }));
  return comments !== undefined;
}
