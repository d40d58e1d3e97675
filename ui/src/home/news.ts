// Sums up a stretch of each project's log, as `coppice log --since` does.

import { useQueries } from "@tanstack/react-query";
import { call } from "../api/backend";
import type { EventKind, LogEntry, Task } from "../api/generated";
import { followedKey, type Site } from "../app/everywhere";
import { queries } from "../state/queries";
import { mayFail, standsAlone } from "../task/purpose";

export const HEADINGS = [
  "Landed",
  "Failed",
  "Reverted",
  "Sent back",
  "Pull request opened",
  "Reached review",
  "Nothing to land",
  "Started",
] as const;

export type Heading = (typeof HEADINGS)[number];
export type Happening = { heading: Heading; site: Site; task: Task; entry: LogEntry };

const BY_KIND: Partial<Record<EventKind, Heading>> = {
  landed: "Landed",
  failed: "Failed",
  reverted: "Reverted",
  undone: "Reverted",
  sent_back: "Sent back",
  not_landed: "Sent back",
  proposed: "Pull request opened",
  started: "Started",
};

function headingOf({ kind, state }: LogEntry): Heading | undefined {
  if (kind !== "passed" && kind !== "submitted" && kind !== "won") return BY_KIND[kind];
  return state === "review" ? "Reached review" : state === "done" ? "Nothing to land" : undefined;
}

const SETBACKS: Heading[] = ["Failed", "Sent back"];

/** A task is listed under the furthest that it got, and under each setback on the way. The latest come first. */
export function happenings(site: Site, log: LogEntry[]): Happening[] {
  const tasks = new Map(site.overview.tasks.map((task) => [task.id, task]));
  const latest = new Map<string, Happening>();
  for (const entry of log) {
    const heading = headingOf(entry);
    const task = tasks.get(entry.task);
    if (!heading || !task) continue;
    // A supporting task is news only when it fails and its composition cannot deal with that.
    const isOutcome = standsAlone(task) || task.landed !== null || ["review", "proposed"].includes(task.state);
    if (!isOutcome && (heading !== "Failed" || mayFail(task))) continue;
    // One that is back in the queue, as after its interview, has not started on its work.
    if (heading === "Started" && ["queued", "interviewing"].includes(task.state)) continue;
    const happening = { heading, site, task, entry };
    if (SETBACKS.includes(heading)) {
      latest.set(`${task.id} ${heading}`, happening);
      if (latest.get(task.id)?.heading === "Started") latest.delete(task.id);
    } else latest.set(task.id, happening);
  }
  return [...latest.values()].sort((left, right) => right.entry.at - left.entry.at);
}

type Log = { entries: LogEntry[]; after: number };

const PAGE = 10_000;

/** Reads only what is new since `known`, and keeps only what may be listed. */
async function readOn(known: Log, since: number, place: string): Promise<Log> {
  const page = await call("log", { since, after: known.after }, place);
  const log = { entries: [...known.entries, ...page.filter(headingOf)], after: page.at(-1)?.seq ?? known.after };
  return page.length < PAGE ? log : readOn(log, since, place);
}

export function useNews(sites: Site[], since: number) {
  const reads = useQueries({
    queries: sites.map(({ project }) => {
      const queryKey = [...followedKey(project), "log", since];
      const known = () => queries.getQueryData<Log>(queryKey) ?? { entries: [], after: 0 };
      return { queryKey, queryFn: () => readOn(known(), since, project.place) };
    }),
  });
  return sites.map((site, index) => {
    const read = reads[index];
    return { site, error: read?.error, retry: read?.refetch, news: read?.data && happenings(site, read.data.entries) };
  });
}
