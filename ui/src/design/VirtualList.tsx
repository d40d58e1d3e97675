import { useVirtualizer } from "@tanstack/react-virtual";
import { type ComponentProps, type ReactNode, useCallback, useEffect, useRef } from "react";

type Props<T> = Omit<ComponentProps<"div">, "children"> & {
  items: T[];
  keyOf(item: NoInfer<T>): string | number;
  /** A guess; rows are measured. */
  rowHeight: number;
  /** The key of a row to scroll to when it is chosen. */
  reveal?: string | number;
  children(item: T, index: number): ReactNode;
};

/** Only the rows in view are in the document. */
export function VirtualList<T>({ items, keyOf, rowHeight, reveal, children, className = "", ...rest }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => keyOf(items[index] as T), [items, keyOf]),
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a list that changes must not undo the human's scrolling
  useEffect(() => {
    const index = items.findIndex((item) => keyOf(item) === reveal);
    if (index >= 0) list.scrollToIndex(index);
  }, [reveal]);

  const rows = list.getVirtualItems();
  return (
    <div ref={scroller} className={`scroll ${className}`} {...rest}>
      <div style={{ height: list.getTotalSize(), paddingTop: rows[0]?.start }}>
        {rows.map(({ key, index }) => (
          <div key={key} data-index={index} ref={list.measureElement}>
            {children(items[index] as T, index)}
          </div>
        ))}
      </div>
    </div>
  );
}

export const byId = (item: { id: string | number }) => item.id;
