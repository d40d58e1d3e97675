// Selecting with the tree's rows: one at a time, or a range of them.

import { useRef } from "react";
import type { Overview } from "../api/generated";
import { type Row, tasksOf } from "./rows";
import { selectTasks, toggled, useSelection } from "./selection";

type Range = { from: string; base: ReadonlySet<string>; made: ReadonlySet<string> | null };

/** `shown` is the row whose page is on screen. A selection starts with its task, as in a file manager. */
export function useSelectingRows(overview: Overview, rows: Row[], shown: Row | undefined) {
  const ids = useSelection((now) => now.ids);
  const range = useRef<Range>(undefined);
  const idsOf = (row: Row) => tasksOf(overview, row).map(({ id }) => id);

  function toggle(row: Row) {
    const start = shown?.kind === "task" && shown.key !== row.key ? [shown.key] : [];
    selectTasks(toggled(ids ?? new Set(start), idsOf(row)));
    const made = useSelection.getState().ids;
    range.current = { from: row.key, base: made ?? new Set(), made };
  }

  /** Extending again from the same row replaces the range, so it can shrink. */
  function extend(to: Row, cursor: Row | undefined) {
    const goesOn = ids !== null && range.current?.made === ids ? range.current : undefined;
    const { from, base } = goesOn ?? { from: (cursor ?? to).key, base: ids ?? new Set<string>() };
    const end = rows.indexOf(to);
    const found = rows.findIndex(({ key }) => key === from);
    const start = found < 0 ? end : found;
    // What is beneath an open row has rows of its own, which the range may stop short of.
    const within = rows
      .slice(Math.min(start, end), Math.max(start, end) + 1)
      .filter(({ kind, open }) => kind === "task" || !open);
    selectTasks([...base, ...within.flatMap(idsOf)]);
    range.current = { from, base, made: useSelection.getState().ids };
  }

  function tickOf(row: Row) {
    if (ids === null) return undefined;
    const own = idsOf(row);
    const count = own.filter((id) => ids.has(id)).length;
    return count > 0 && (count === own.length || ("mixed" as const));
  }

  return { isSelecting: ids !== null, toggle, extend, tickOf };
}
