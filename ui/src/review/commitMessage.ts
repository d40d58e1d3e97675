// The commit message of a task in review: the human's edit of it, and a hook's refusal of it.

import { useEffect } from "react";
import type { Submission, Task } from "../api/generated";
import { useOverview } from "../state/queries";
import { forgetDrafts, select, useDraft } from "../state/remembered";
import { useSession } from "../state/session";

const draftName = (task: Task) => `commit:${task.id}`;

export function useCommitMessage(task: Task, submission: Submission) {
  // The submission's number, a line break and the text, so that an emptied message is a draft too.
  const [draft, setDraft] = useDraft(draftName(task));
  const [, number, edit] = draft.match(/^(\d+)\n(.*)$/s) ?? [];
  const original = submission.message ?? "";
  const text = edit ?? original;
  const edited = text.trim() !== original.trim();
  return {
    text,
    edited,
    emptied: edited && text.trim() === "",
    /** The earlier submission that the edit was written for. */
    writtenFor: edited && Number(number) !== submission.number ? Number(number) : null,
    setText: (next: string) => setDraft(next === original ? "" : `${submission.number}\n${next}`),
    reset: () => setDraft(""),
  };
}

export type CommitMessage = ReturnType<typeof useCommitMessage>;

/** An edit outlives its approval, because the landing may yet be refused. */
export function useForgetLandedMessages(tasks: Task[]) {
  useEffect(
    () => forgetDrafts(tasks.filter(({ state }) => state === "landed" || state === "proposed").map(draftName)),
    [tasks],
  );
}

export const refusesMessage = (task: Task, text: string | null) =>
  task.state === "review" && text !== null && text.includes("commit-msg hook refused");

/** The window has an editor for this. */
export const withoutCliAdvice = (text: string) =>
  text.replace(/\s*(Give|Approve) it [\w ]+: `coppice approve [^`]*`\./, "");

/** What the hook said, at landing or else at submission. */
export function useMessageRefusal(task: Task) {
  const notices = useOverview().inbox.filter((item) => item.task === task.id);
  const said = [task.reason, ...notices.map(({ text }) => text)].find((text) => refusesMessage(task, text));
  return said ? withoutCliAdvice(said) : null;
}

export function openMessageEditor(task: Task) {
  useSession.setState({ messageToEdit: task.id });
  select(task.id, "changes");
}
