// Where a task stands for the human. The header's counts and the tree's filter both use these, so they agree.

import type { Overview, Task } from "../api/generated";

/** What was asked of a coordinator does not wait on the human. Nor does a notice, unless it is of a broken run. */
export function needsHuman({ inbox, tasks, batches }: Overview) {
  const broken = new Set(batches.flatMap(({ id, pipeline }) => (pipeline?.state === "broken" ? id : [])));
  const isStuck = (id: string) =>
    tasks.some((task) => task.id === id && task.parent === null && broken.has(task.batch ?? ""));
  return inbox.filter((item) => !item.for_parent && (item.kind !== "notice" || isStuck(item.task)));
}

/** Its agent or its check is getting on with it. */
export function isAtWork({ state, activity, blocked }: Task) {
  if (state === "checking") return !blocked;
  return state === "running" && (activity === null || ["starting", "working", "unknown"].includes(activity));
}

export const STANDINGS = {
  needsYou: "Needs you",
  working: "Working",
  review: "To review",
  queued: "Queued",
  paused: "Paused by a limit",
  failed: "Failed",
  stopped: "Stopped",
  landing: "Landing",
  proposed: "Pull request open",
  landed: "Landed",
  done: "Nothing to land",
  closed: "Closed",
};

export type Standing = keyof typeof STANDINGS;

/** A task may have two standings: a failed one also needs the human. */
export function standings(overview: Overview): Record<Standing, (task: Task) => boolean> {
  const needy = new Set(needsHuman(overview).map(({ task }) => task));
  const is = (wanted: Task["state"]) => (task: Task) => task.state === wanted;
  return {
    needsYou: ({ id }) => needy.has(id),
    working: (task) => task.role === "worker" && isAtWork(task) && !needy.has(task.id),
    review: is("review"),
    queued: ({ role, state }) => role === "worker" && state === "queued",
    paused: ({ state, retry_at }) => retry_at !== null && (state === "queued" || state === "running"),
    failed: is("failed"),
    stopped: is("stopped"),
    landing: is("landing"),
    proposed: is("proposed"),
    landed: ({ state, reverted }) => state === "landed" && !reverted,
    done: is("done"),
    closed: is("closed"),
  };
}

export type Pause = { agent: string; until: number; queued: Task[] };

/** The agents that have met a usage or rate limit. None of their queued tasks starts until then. */
export function pauses(overview: Overview): Pause[] {
  const untils = new Map<string, number>();
  for (const { agent, retry_at } of overview.tasks.filter(standings(overview).paused))
    untils.set(agent, Math.max(untils.get(agent) ?? 0, retry_at ?? 0));
  return [...untils].map(([agent, until]) => ({
    agent,
    until,
    queued: overview.tasks.filter((task) => task.agent === agent && task.state === "queued"),
  }));
}
