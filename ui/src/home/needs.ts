// What needs the human, in the order that loses the least time.

import type { InboxKind, Task } from "../api/generated";
import type { Site } from "../app/everywhere";
import { needsHuman } from "../app/standing";
import { type Entry, entriesOf } from "../inbox/queue";

export type Need = { key: string; site: Site } & (
  | { kind: "item"; entry: Entry }
  | { kind: "interviews" | "notices"; entries: Entry[] }
  | { kind: "review" | "blocked"; tasks: Task[] }
);

/** An agent that sits and waits comes first, then whatever holds up many tasks, then what holds up one. */
const ITEM_RANKS: Record<InboxKind, number> = {
  permission: 0,
  dialog: 0,
  question: 0,
  stuck: 1,
  stalled: 1,
  paused: 1,
  held: 1,
  unapproved: 1,
  notice: 1,
  failed: 3,
  idle: 3,
  undelivered: 3,
  comment: 3,
  limit: 3,
  plan_changed: 3,
};
const GROUP_RANKS = { interviews: 2, review: 4, blocked: 5, notices: 6 };

function needsAt(site: Site): Need[] {
  const { tasks } = site.overview;
  const needed = new Set(needsHuman(site.overview));
  const entries = entriesOf([site]).filter(({ item }) => !item.for_parent);
  const inInbox = new Set(entries.map(({ task }) => task.id));
  const isInterview = ({ item, task }: Entry) => item.kind === "question" && task.interview;
  const of = (name: string) => ({ key: `${site.project.place} ${name}`, site });
  const all: Need[] = [
    ...entries
      .filter((entry) => needed.has(entry.item) && !isInterview(entry))
      .map((entry): Need => ({ ...of(entry.id), kind: "item", entry })),
    { ...of("interviews"), kind: "interviews", entries: entries.filter(isInterview) },
    { ...of("review"), kind: "review", tasks: tasks.filter(({ state }) => state === "review") },
    { ...of("blocked"), kind: "blocked", tasks: tasks.filter(({ id, blocked }) => blocked && !inInbox.has(id)) },
    { ...of("notices"), kind: "notices", entries: entries.filter(({ item }) => !needed.has(item)) },
  ];
  return all.filter((need) => need.kind === "item" || ("tasks" in need ? need.tasks : need.entries).length > 0);
}

/** Among equals, the one that most tasks depend on is first, and then the oldest. */
export function needsIn(sites: Site[]): Need[] {
  const rank = (need: Need) => (need.kind === "item" ? ITEM_RANKS[need.entry.item.kind] : GROUP_RANKS[need.kind]);
  return sites.flatMap(needsAt).sort((left, right) => {
    if (left.kind !== "item" || right.kind !== "item") return rank(left) - rank(right);
    const [one, other] = [left.entry.item, right.entry.item];
    return rank(left) - rank(right) || other.unblocks - one.unblocks || one.created_at - other.created_at;
  });
}
