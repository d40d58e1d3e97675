// Viewed marks and line comments. The engine keeps them; every view of the task's changes is patched to match.

import { toast } from "sonner";
import { call } from "../api/backend";
import type { Changes, FileChange, SentComment } from "../api/generated";
import { act, complain, queries } from "../state/queries";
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

export async function resolveComment(task: string, { id }: SentComment) {
  // Undo must work after the human has moved to another project.
  const { repo } = useRemembered.getState();
  if ((await act("resolve_comment", { task, id, resolved: true })) === undefined) return;
  patch(task, ({ sent_comments }) => ({ sent_comments: sent_comments.filter((comment) => comment.id !== id) }));
  async function reopen() {
    await call("resolve_comment", { task, id, resolved: false }, repo);
    // Its line differs from one view of the changes to the next.
    await queries.invalidateQueries({ queryKey: ["changes", repo, { task }] });
  }
  toast("Comment resolved", { action: { label: "Undo", onClick: () => reopen().catch(complain) }, duration: 10_000 });
}
