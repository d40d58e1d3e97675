// The tasks that are selected to be acted on together. Going anywhere else ends the selection.

import { create } from "zustand";
import { showView, useRemembered } from "../state/remembered";

/** Null unless the human is selecting. */
export const useSelection = create<{ ids: ReadonlySet<string> | null }>(() => ({ ids: null }));

export const useSelecting = () => useSelection((now) => now.ids !== null);

export function selectTasks(ids: Iterable<string>) {
  showView("tasks");
  useSelection.setState({ ids: new Set(ids) });
}

export const endSelection = () => useSelection.setState({ ids: null });

useRemembered.subscribe((now, before) => {
  if (now.repo !== before.repo || now.view !== before.view || now.selected !== before.selected) endSelection();
});

/** Adds `ids`, or takes them away if they are all there. */
export function toggled(selection: ReadonlySet<string>, ids: string[]) {
  const next = new Set(selection);
  const hasAll = ids.every((id) => selection.has(id));
  for (const id of ids) {
    if (hasAll) next.delete(id);
    else next.add(id);
  }
  return next;
}
