// The virtual list of a diff's rows: which are in view, and what stays still when rows come and go.

import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import type { Row } from "./rows";
import type { Reading } from "./useReading";

/** Guesses; rows are measured. */
const HEIGHTS: Record<Row["kind"], number> = {
  code: 20,
  remark: 24,
  file: 36,
  folded: 48,
  unread: 120,
  failed: 56,
  images: 260,
  comment: 76,
  editor: 140,
};

export function useScroller({ rows, cursor, setCursor, writing }: Reading) {
  const element = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => element.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => HEIGHTS[rows[index]?.kind ?? "code"],
    overscan: 12,
    // Clear of the pinned file name, and with a few lines to read beyond the cursor.
    scrollPaddingStart: cursor?.key.startsWith("file:") ? 0 : HEIGHTS.file + 40,
    scrollPaddingEnd: 60,
  });
  const shown = list.getVirtualItems();
  const cursorAt = useMemo(() => rows.findIndex(({ key }) => key === cursor?.key), [rows, cursor?.key]);

  // Files above the view load, fold and change. The row at the top stays where it is.
  const anchor = useRef<{ key: unknown; offset: number }>(undefined);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change of rows moves them
  useLayoutEffect(() => {
    const held = anchor.current;
    const item = held && list.measurementsCache[rows.findIndex(({ key }) => key === held.key)];
    if (item && element.current) element.current.scrollTop = item.start - held.offset;
  }, [rows]);
  useLayoutEffect(() => {
    const top = list.scrollOffset ?? 0;
    const item = shown.find(({ end, index }) => end > top && rows[index]?.kind !== "unread");
    anchor.current = item && top > 0 ? { key: item.key, offset: item.start - top } : undefined;
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: files that load meanwhile move the target
  useEffect(() => {
    if (cursor?.scroll && cursorAt >= 0) list.scrollToIndex(cursorAt, { align: cursor.scroll });
  }, [cursor, cursorAt, rows.length]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only opening the editor shows it
  useEffect(() => {
    if (writing) list.scrollToIndex(rows.findIndex(({ kind }) => kind === "editor"));
  }, [writing]);

  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  // The last files cannot reach the top, so the cursor says which is current for as long as it is in view.
  const inView = cursorAt >= 0 && (cursor?.scroll !== undefined || (cursorAt >= startIndex && cursorAt <= endIndex));
  const release = () => cursor?.scroll && setCursor({ ...cursor, scroll: undefined });
  // The pinned name is that of the lines just below it, and not of those that it hides.
  const top = list.scrollOffset ?? 0;
  const first = shown.find(({ end }) => end > top + HEIGHTS.file - 1);
  const firstRow = first && rows[first.index];
  const nameInView = firstRow?.kind === "file" && top - (first?.start ?? 0) < 1;
  const pinnedPath = nameInView ? undefined : firstRow?.path;
  return { element, list, shown, pinnedPath, at: inView ? cursorAt : startIndex, release };
}
