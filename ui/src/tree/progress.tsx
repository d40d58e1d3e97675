// What a row says of a task's progress: what it is doing, for how long, and what it has running or open.

import { Globe } from "lucide-react";
import type { Slots, Task } from "../api/generated";
import { isAtWork } from "../app/standing";
import { Countdown, Elapsed } from "../design/figures";
import { firstLine } from "../inbox/kinds";
import { noteOn, statusOf } from "../task/status";

export function describeLimit({ used, limit, paused }: Slots) {
  const use = limit === null ? `${used} started` : `${used} started, max parallel ${limit}`;
  return paused ? `paused · ${use}` : use;
}

/** One line on what it is doing, or else on why it is not. */
export function detailOf(task: Task) {
  if (isAtWork(task)) return task.doing ?? noteOn(task) ?? statusOf(task).label;
  const needsWords = ["running", "interviewing", "proposed"].includes(task.state);
  const note = noteOn(task);
  if (note && task.activity === "question") return firstLine(note);
  return note ?? (needsWords ? statusOf(task).label : null);
}

export const pullRequestNumber = (address: string) => /\/(\d+)\/?$/.exec(address)?.[1];

export function Marks({ task }: { task: Task }) {
  const { server, pull_request, retry_at, run_started_at, state } = task;
  const number = state === "proposed" && pull_request && pullRequestNumber(pull_request);
  return (
    <>
      {server && (
        <Globe data-tone="green" role="img" aria-label="Its server is running">
          <title>{`Its server is running at ${server.url}`}</title>
        </Globe>
      )}
      {number && (
        <span className="figure small muted" title={pull_request}>
          #{number}
        </span>
      )}
      {retry_at !== null && (
        <span className="figure small muted" title="When it tries again">
          <Countdown key={retry_at} to={retry_at} />
        </span>
      )}
      {state === "running" && task.role === "worker" && isAtWork(task) && run_started_at !== null && (
        <span className="figure small muted elapsed" title="Since its agent started">
          <Elapsed key={run_started_at} since={run_started_at} />
        </span>
      )}
    </>
  );
}
