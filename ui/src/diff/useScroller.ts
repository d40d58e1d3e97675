// The virtual list of a diff's rows: which are in view, and what stays still when rows come and go.

import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Row } from "./rows";
import type { Reading } from "./useReading";
import { lineHeightAt, useZoom } from "./Zoom";

/** Guesses; rows are measured. */
const HEIGHTS: Record<Exclude<Row["kind"], "code">, number> = {
  remark: 24,
  file: 36,
  folded: 48,
  unread: 120,
  failed: 56,
  images: 260,
  comment: 76,
  sent: 100,
  absent: 36,
  editor: 140,
};

function useHeight() {
  const element = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(0);
  useLayoutEffect(() => {
    const measured = element.current;
    if (!measured) return;
    const measure = () => setHeight(measured.offsetHeight);
    const observer = new ResizeObserver(measure);
    observer.observe(measured);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, height] as const;
}

export function useScroller({ rows, cursor, setCursor, writing }: Reading) {
  const element = useRef<HTMLElement>(null);
  const [leadElement, leadHeight] = useHeight();
  const zoom = useZoom();
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => element.current,
    // A height that was measured at one zoom says nothing about another.
    getItemKey: useCallback((index: number) => `${zoom} ${rows[index]?.key ?? index}`, [rows, zoom]),
    estimateSize(index) {
      const kind = rows[index]?.kind ?? "code";
      return kind === "code" ? lineHeightAt(zoom) : HEIGHTS[kind];
    },
    scrollMargin: leadHeight,
    overscan: 12,
    // Clear of the pinned file name, and with a few lines to read beyond the cursor.
    scrollPaddingStart: cursor?.key.startsWith("file:") ? 0 : HEIGHTS.file + 40,
    scrollPaddingEnd: 60,
  });
  const shown = list.getVirtualItems();
  const cursorAt = useMemo(() => rows.findIndex(({ key }) => key === cursor?.key), [rows, cursor?.key]);

  // Files above the view load, fold and change. The row at the top stays where it is.
  const anchor = useRef<{ key?: string; offset: number }>(undefined);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only these move the rows
  useLayoutEffect(() => {
    const held = anchor.current;
    const item = held && list.measurementsCache[rows.findIndex(({ key }) => key === held.key)];
    if (item && element.current) element.current.scrollTop = item.start - held.offset;
  }, [rows, zoom, leadHeight]);
  useLayoutEffect(() => {
    // The list itself hears of a move only with the next scroll event, and the rows may change again before that.
    const top = element.current?.scrollTop ?? 0;
    const from = list.getVirtualItemForOffset(top)?.index ?? 0;
    const skipped = rows.slice(from, from + shown.length).findIndex(({ kind }) => kind !== "unread");
    const item = skipped < 0 ? undefined : list.measurementsCache[from + skipped];
    anchor.current = item && top > leadHeight ? { key: rows[item.index]?.key, offset: item.start - top } : undefined;
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: files that load meanwhile move the target
  useEffect(() => {
    if (cursor?.scroll && cursorAt >= 0) list.scrollToIndex(cursorAt, { align: cursor.scroll });
  }, [cursor, cursorAt, rows.length, zoom]);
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
  const nameInView = top <= leadHeight || (firstRow?.kind === "file" && top - (first?.start ?? 0) < 1);
  const pinnedPath = nameInView ? undefined : firstRow?.path;
  const paddingTop = (shown[0]?.start ?? leadHeight) - leadHeight;
  return { element, leadElement, list, shown, paddingTop, pinnedPath, at: inView ? cursorAt : startIndex, release };
}
