// Working through a queue that changes by itself.

import { useEffect, useState } from "react";

/**
 * The item being looked at. It stays put while others arrive or are reordered; when it goes,
 * the one that took its place is next.
 */
export function useCursor<T extends { id: string | number }>(items: T[]) {
  const [at, setAt] = useState({ id: items[0]?.id, index: 0 });
  const found = items.findIndex((item) => item.id === at.id);
  const index = found >= 0 ? found : Math.max(0, Math.min(at.index, items.length - 1));
  const current = items[index];
  if (current?.id !== at.id || index !== at.index) setAt({ id: current?.id, index });
  const moveTo = (next: number) => next in items && setAt({ id: items[next]?.id, index: next });
  return { current, index, moveTo };
}

const SETTLE_MS = 350;

/** False at first, so that a key meant for the previous item cannot decide one that nobody has seen. */
export function useSettled() {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  return settled;
}
