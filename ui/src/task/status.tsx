// How a task's state is shown: always a shape and a word as well as a colour.

import {
  Archive,
  Circle,
  CircleArrowUp,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleDotDashed,
  CircleEllipsis,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleStop,
  CircleX,
  CornerUpLeft,
  Eye,
  GitMerge,
  GitPullRequest,
  Hourglass,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Moon,
  ShieldAlert,
  Undo2,
} from "lucide-react";
import type { Activity, State, Task } from "../api/generated";
import { isSpent, mayFail } from "./purpose";

export type Tone = "blue" | "amber" | "violet" | "green" | "red" | "grey";
export type Status = { label: string; icon: LucideIcon; tone: Tone };

const STATES: Record<State, Status> = {
  interviewing: { label: "Waiting for your answers", icon: MessageCircleQuestion, tone: "amber" },
  queued: { label: "Queued", icon: CircleDashed, tone: "grey" },
  running: { label: "Started", icon: Circle, tone: "blue" },
  checking: { label: "Checking", icon: ListChecks, tone: "blue" },
  review: { label: "In review", icon: Eye, tone: "violet" },
  landing: { label: "Landing", icon: CircleArrowUp, tone: "green" },
  proposed: { label: "Pull request open", icon: GitPullRequest, tone: "violet" },
  landed: { label: "Landed", icon: GitMerge, tone: "green" },
  done: { label: "Nothing to land", icon: CircleCheck, tone: "green" },
  failed: { label: "Failed", icon: CircleX, tone: "red" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "grey" },
  closed: { label: "Closed", icon: Archive, tone: "grey" },
};

const ACTIVITIES: Record<Activity, Status> = {
  starting: { label: "Starting", icon: CircleDotDashed, tone: "blue" },
  working: { label: "Working", icon: CircleDot, tone: "blue" },
  idle: { label: "Idle", icon: CirclePause, tone: "grey" },
  question: { label: "Has a question", icon: MessageCircleQuestion, tone: "amber" },
  permission: { label: "Needs permission", icon: ShieldAlert, tone: "amber" },
  rate_limited: { label: "Rate limited", icon: Hourglass, tone: "amber" },
  parked: { label: "Idle, agent ended", icon: Moon, tone: "grey" },
  unknown: { label: "Started, status unknown", icon: CircleEllipsis, tone: "blue" },
};

const BLOCKED: Status = { label: "Blocked", icon: CircleSlash, tone: "amber" };
const INTERVIEW: Status = { label: "Reading its plan", icon: CircleDotDashed, tone: "blue" };
const HELD: Status = { label: "Approved, and held", icon: CirclePause, tone: "amber" };
const SENT_BACK: Status = { label: "Sent back", icon: CornerUpLeft, tone: "amber" };
const LOST: Status = { label: "Did not win", icon: CircleMinus, tone: "grey" };
const REVERTED: Status = { label: "Reverted", icon: Undo2, tone: "grey" };
const UNPASSED: Status = { label: "Did not pass", icon: CircleX, tone: "grey" };

export function statusOf(task: Task): Status {
  const { state, activity, purpose } = task;
  if (state === "running" && task.interview && activity !== "permission" && activity !== "rate_limited")
    return INTERVIEW;
  if (state === "running" && activity) return ACTIVITIES[activity];
  if ((state === "queued" || state === "checking") && task.blocked) return BLOCKED;
  if (state === "queued" && task.sent_back) return SENT_BACK;
  if (state === "landing" && task.blocked) return HELD;
  if (state === "landed" && task.reverted) return REVERTED;
  if (purpose === "loser" && isSpent(task)) return LOST;
  if (state === "failed" && mayFail(task)) return purpose === "judge" ? { ...UNPASSED, label: "No verdict" } : UNPASSED;
  return STATES[state];
}

export const isBusy = ({ state }: Task) => ["queued", "running", "checking", "landing"].includes(state);

export const isComplete = ({ state, reverted }: Task) => (state === "landed" && !reverted) || state === "done";

/** The engine's reasons may be fragments. */
export const sentence = (reason: string | null) => reason && reason.charAt(0).toUpperCase() + reason.slice(1);

/** A reason without the log that may follow it. */
export const headline = (reason: string) => reason.split(":\n\n")[0] ?? reason;

/** What a row says below a task's title. */
export function noteOn({ state, reason, sent_back }: Task) {
  if (sent_back) return `${state === "review" ? "Came back" : "Sent back"}: ${headline(sent_back)}`;
  return sentence(reason && headline(reason));
}

export function StatusIcon({ task }: { task: Task }) {
  const { icon: Icon, label, tone } = statusOf(task);
  return (
    <Icon data-tone={tone} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}
