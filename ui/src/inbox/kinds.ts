import {
  CirclePause,
  CircleX,
  FilePen,
  Flag,
  Hourglass,
  Info,
  MailWarning,
  MessageCircleQuestion,
  MessageSquareText,
  ShieldAlert,
  TriangleAlert,
} from "lucide-react";
import type { InboxItem, InboxKind } from "../api/generated";
import type { Status } from "../task/status";

export const KINDS: Record<InboxKind, Status> = {
  question: { label: "Question", icon: MessageCircleQuestion, tone: "amber" },
  comment: { label: "Pull request comment", icon: MessageSquareText, tone: "violet" },
  dialog: { label: "Dialog", icon: MessageCircleQuestion, tone: "amber" },
  permission: { label: "Permission", icon: ShieldAlert, tone: "amber" },
  idle: { label: "Idle without submitting", icon: CirclePause, tone: "amber" },
  undelivered: { label: "Message waiting", icon: MailWarning, tone: "amber" },
  failed: { label: "Failed", icon: CircleX, tone: "red" },
  paused: { label: "Batch paused", icon: CirclePause, tone: "red" },
  unapproved: { label: "Reached the target unapproved", icon: Flag, tone: "red" },
  stuck: { label: "Coppice is stuck", icon: TriangleAlert, tone: "red" },
  stalled: { label: "Batch stuck", icon: TriangleAlert, tone: "red" },
  held: { label: "Held", icon: CirclePause, tone: "amber" },
  limit: { label: "Usage limit", icon: Hourglass, tone: "amber" },
  plan_changed: { label: "Plan changed", icon: FilePen, tone: "amber" },
  notice: { label: "Notice", icon: Info, tone: "blue" },
};

/** For a row of a list, where Markdown's marks would only be noise. */
export function firstLine(text: string) {
  const line = text.trimStart().split("\n", 1)[0] ?? "";
  return line
    .replace(/^#+ /, "")
    .replace(/\*\*(\S(?:[^*]*\S)?)\*\*/g, "$1")
    .replace(/:$/, "");
}

export const dependants = ({ unblocks }: InboxItem) =>
  unblocks === 1 ? "1 task depends on it" : `${unblocks} tasks depend on it`;

/** An agent is blocked until this is answered. */
export const wantsAnswer = ({ kind }: InboxItem) => kind === "question" || kind === "dialog" || kind === "permission";

/** The field for the human's own words, if the item takes any. `start` goes before what they type. */
export function ownWords({ kind, options }: InboxItem) {
  if (kind === "question")
    return { placeholder: `${options.length ? "Or answer" : "Answer"} in your own words`, verb: "Answer", start: "" };
  if (kind === "comment") return { placeholder: "Or send it with words of your own", verb: "Send", start: "" };
  if (kind === "idle" || kind === "failed") return { placeholder: "Reply to the agent", verb: "Reply", start: "" };
  if (kind === "permission" && options.some((option) => /^(no|reject)\b/i.test(option)))
    return { placeholder: "Or refuse, and say what to do instead", verb: "Refuse", start: "No: " };
  return null;
}

/** What it means to give the answer to the whole batch. */
export function forTheBatch({ kind, permission }: InboxItem) {
  if (permission) {
    const what = permission.kind === "command" ? "this command" : "edits in the worktree";
    return { label: "For the whole batch", detail: `Option 1 then allows ${what} for later tasks too` };
  }
  const detail =
    kind === "question"
      ? "The batch’s other unfinished tasks are told too"
      : "Also answers the batch’s other tasks that show this now";
  return { label: "Applies to all", detail };
}
