// Narrowing and ordering the tasks. With either in use the tree is one flat list, so that nothing hides in a fold.

import { create } from "zustand";
import type { Overview, Task } from "../api/generated";
import { unfoldSidebar } from "../app/folding";
import { isAtWork, type Standing, standings } from "../app/standing";
import { showView, useRemembered } from "../state/remembered";
import { statusOf } from "../task/status";

export const SORTS = {
  tree: "By batch, as a tree",
  urgency: "What needs me first",
  title: "Title",
  longest: "Working longest",
  newest: "Newest",
  cost: "Highest cost",
  size: "Largest change",
};

export type Sort = keyof typeof SORTS;
export type Filter = { text: string; standing: Standing | null; sort: Sort };

export const NO_FILTER: Filter = { text: "", standing: null, sort: "tree" };

/** It is not remembered, since a forgotten filter would look like lost tasks. */
export const useFilter = create<Filter & { wantsFocus: boolean }>(() => ({ ...NO_FILTER, wantsFocus: false }));

export const clearFilter = () => useFilter.setState({ text: "", standing: null });
useRemembered.subscribe((now, before) => now.repo !== before.repo && clearFilter());

export function showStanding(standing: Standing) {
  showView("tasks");
  unfoldSidebar();
  useFilter.setState({ text: "", standing });
}

export function focusFilter() {
  unfoldSidebar();
  useFilter.setState({ wantsFocus: true });
}

export const isNarrowed = ({ text, standing }: Filter) => text.trim() !== "" || standing !== null;
export const isFlat = (filter: Filter) => isNarrowed(filter) || filter.sort !== "tree";

const URGENCY: Standing[] = ["needsYou", "failed", "review", "working", "landing", "proposed", "stopped", "queued"];
const titles = new Intl.Collator(undefined, { numeric: true });

/** Closed tasks are listed only when they are asked for. */
export function filtered(overview: Overview, { text, standing, sort }: Filter): Task[] {
  const tests = standings(overview);
  const batches = new Map(overview.batches.map(({ id, title }) => [id, title]));
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  function hasWords(task: Task) {
    if (words.length === 0) return true;
    const { title, name, agent, model, plan, batch } = task;
    const about = [title, name, agent, model, plan, batches.get(batch ?? ""), statusOf(task).label].join("\n");
    return words.every((word) => about.toLowerCase().includes(word));
  }
  const tasks = overview.tasks
    .filter((task) => (standing ? tests[standing](task) : task.state !== "closed"))
    .filter(hasWords);
  if (sort === "tree") return tasks;
  if (sort === "title") return tasks.sort((left, right) => titles.compare(left.title, right.title));

  const ranks: Record<typeof sort, (task: Task) => number> = {
    urgency: (task) => [...URGENCY.map((name) => tests[name](task)), true].indexOf(true),
    longest: (task) => (isAtWork(task) && task.run_started_at) || Number.MAX_SAFE_INTEGER,
    newest: ({ created_at }) => -created_at,
    cost: ({ usage }) => -(usage.cost_usd ?? 0),
    size: ({ submission }) => (submission ? -submission.stat.additions - submission.stat.deletions : 0),
  };
  return tasks.sort((left, right) => ranks[sort](left) - ranks[sort](right));
}
