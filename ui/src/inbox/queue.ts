// One inbox for every project. Showing an item puts its project on screen, so all that is beside it is that project's.

import { useLayoutEffect } from "react";
import { create } from "zustand";
import type { InboxItem, Task } from "../api/generated";
import { type Site, useEverywhere, visit } from "../app/everywhere";
import { useRemembered } from "../state/remembered";
import { useSession } from "../state/session";

export type Entry = { id: string; site: Site; item: InboxItem; task: Task };

/** The item on screen, and how far down its project's items it is. */
type Position = { id: string; place: string; index: number };

/** A project's items stay together, in its own order. */
export function entriesOf(sites: Site[]): Entry[] {
  return sites.flatMap((site) => {
    const tasks = new Map(site.overview.tasks.map((task) => [task.id, task]));
    return site.overview.inbox.flatMap((item) => {
      const task = tasks.get(item.task);
      return task ? { id: `${site.project.place}#${item.id}`, site, item, task } : [];
    });
  });
}

const within = (entries: Entry[], place: string) => entries.filter(({ site }) => site.project.place === place);

/**
 * The entry to show. It stays put while others arrive. When it goes, the next is of the same project, and after
 * that project's last comes another's. An empty inbox never changes project by itself.
 */
export function follow(entries: Entry[], at: Position | "start" | null, here: string): Entry | undefined {
  if (at === null) return within(entries, here)[0];
  const own = within(entries, at === "start" ? here : at.place);
  const next = at === "start" ? own[0] : (own.find(({ id }) => id === at.id) ?? own[at.index] ?? own.at(-1));
  return next ?? entries.find(({ item }) => !item.for_parent && item.kind !== "notice");
}

/** It is kept here because a change of project draws the view afresh. Null while nothing is shown. */
const usePosition = create<{ at: Position | "start" | null }>(() => ({ at: "start" }));

useRemembered.subscribe((now, before) => {
  if (before.view === "inbox" && now.view !== "inbox") usePosition.setState({ at: "start" });
});

export function showEntry({ id, site, item }: Entry) {
  usePosition.setState({ at: { id, place: site.project.place, index: site.overview.inbox.indexOf(item) } });
  visit(site, "inbox");
}

/** The items of a host that cannot be reached are left out, unless its project is on screen. */
export function useEntries() {
  const { here, sites } = useEverywhere();
  const hosts = useSession((now) => now.hosts);
  const isReached = ({ project }: Site) => !hosts?.some(({ name, away }) => away && name === project.host);
  return { here, entries: entriesOf(sites.filter((site) => site === here || isReached(site))) };
}

export function useInbox() {
  const { here, entries } = useEntries();
  const { at } = usePosition();
  // A form that is open belongs to the project that it was opened on.
  const mayLeave = useSession((now) => now.dialog === null);
  const current = follow(mayLeave ? entries : within(entries, here.project.place), at, here.project.place);
  const own = current?.site.overview.inbox.indexOf(current.item);
  // biome-ignore lint/correctness/useExhaustiveDependencies: an entry is made afresh each time, and these say which it is
  useLayoutEffect(() => {
    if (current) showEntry(current);
    else usePosition.setState({ at: null });
  }, [current?.id, own]);

  function moveTo(index: number) {
    const entry = entries[index];
    if (entry) showEntry(entry);
  }
  return { here, entries, cursor: { current, index: current ? entries.indexOf(current) : 0, moveTo } };
}
