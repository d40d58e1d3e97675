import {
  CirclePause,
  CircleX,
  FilePen,
  Flag,
  Info,
  MailWarning,
  MessageCircleQuestion,
  ShieldAlert,
  TriangleAlert,
} from "lucide-react";
import type { InboxItem, InboxKind } from "../api/generated";
import type { Status } from "../task/status";

export const KINDS: Record<InboxKind, Status> = {
  question: { label: "Question", icon: MessageCircleQuestion, tone: "amber" },
  dialog: { label: "Dialog", icon: MessageCircleQuestion, tone: "amber" },
  permission: { label: "Permission", icon: ShieldAlert, tone: "amber" },
  idle: { label: "Idle without finishing", icon: CirclePause, tone: "amber" },
  undelivered: { label: "Message waiting", icon: MailWarning, tone: "amber" },
  failed: { label: "Failed", icon: CircleX, tone: "red" },
  paused: { label: "Batch paused", icon: CirclePause, tone: "red" },
  unapproved: { label: "Reached the target unapproved", icon: Flag, tone: "red" },
  stuck: { label: "Coppice is stuck", icon: TriangleAlert, tone: "red" },
  stalled: { label: "Batch stuck", icon: TriangleAlert, tone: "red" },
  held: { label: "Held", icon: CirclePause, tone: "amber" },
  plan_changed: { label: "Plan changed", icon: FilePen, tone: "amber" },
  notice: { label: "Notice", icon: Info, tone: "blue" },
};

/** An agent is blocked until this is answered. */
export const wantsAnswer = ({ kind }: InboxItem) => kind === "question" || kind === "dialog" || kind === "permission";
