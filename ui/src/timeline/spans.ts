// Turns the engine's events into stretches of time.

import type { Event, Task } from "../api/generated";

export const PHASES = {
  queued: "Queued",
  working: "Working",
  waiting: "Needs an answer",
  idle: "Idle",
  review: "In review",
  checking: "Checking",
};
export type Phase = keyof typeof PHASES;

/** `to` is null while it lasts. */
type Span = { phase: Phase; from: number; to: number | null };
export type History = { cursor: number; spans: Map<Task["id"], Span[]> };

export const NO_HISTORY: History = { cursor: 0, spans: new Map() };

function phaseOf({ state, activity }: Event): Phase | null {
  if (state === "queued" || state === "review") return state;
  if (state === "checking" || state === "landing") return "checking";
  if (state === "interviewing") return "waiting";
  if (state !== "running") return null;
  if (activity === "question" || activity === "permission") return "waiting";
  return activity === "idle" || activity === "parked" || activity === "rate_limited" ? "idle" : "working";
}

export function extend(history: History, events: Event[]): History {
  const spans = new Map(history.spans);
  for (const event of events) {
    const phase = phaseOf(event);
    const own = spans.get(event.task) ?? [];
    const open = own.at(-1)?.to === null ? own.at(-1) : undefined;
    if (phase === (open?.phase ?? null)) continue;
    const ended = open ? [...own.slice(0, -1), { ...open, to: event.at }] : own;
    spans.set(event.task, phase ? [...ended, { phase, from: event.at, to: null }] : ended);
  }
  return { cursor: events.at(-1)?.seq ?? history.cursor, spans };
}

export type Range = { from: number; to: number };
export type Piece = Range & { phase: Phase };

/** The parts of `spans` that fall within `range`. */
export const within = (spans: Span[], range: Range): Piece[] =>
  spans
    .map(({ phase, from, to }) => ({ phase, from: Math.max(from, range.from), to: Math.min(to ?? range.to, range.to) }))
    .filter(({ from, to }) => to >= from);

export const timeIn = (pieces: Piece[], wanted: Phase) =>
  pieces.reduce((sum, { phase, from, to }) => (phase === wanted ? sum + to - from : sum), 0);

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * 1000, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30].map((count) => count * DAY),
].sort((a, b) => a - b);

/** At most `most` round times on the local clock. */
export function ticks({ from, to }: Range, most: number) {
  const least = (to - from + 1) / most;
  const step = STEPS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
  const zone = new Date(from).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((from - zone) / step) * step + zone;
  const clock = new Intl.DateTimeFormat(undefined, {
    hourCycle: "h23",
    ...(step >= DAY ? { month: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit" }),
    ...(step >= 6 * HOUR && step < DAY && { weekday: "short" }),
    ...(step < MINUTE && { second: "2-digit" }),
  });
  return Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, index) => {
    const at = first + index * step;
    return { at, label: clock.format(at) };
  });
}
