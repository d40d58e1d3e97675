import { useState } from "react";
import type { Task } from "../api/generated";
import { useCursor } from "../state/cursor";

/** The tasks in review, in the `suggested` order. The current one and those before it keep their places. */
export function useReviewQueue(tasks: Task[], suggested: string[] = []) {
  const [held, setHeld] = useState<string[]>([]);
  const ranks = new Map([...new Set([...held, ...suggested])].map((id, rank) => [id, rank]));
  const rank = ({ id }: Task) => ranks.get(id) ?? ranks.size;
  const waiting = tasks.filter(({ state }) => state === "review").sort((left, right) => rank(left) - rank(right));
  const cursor = useCursor(waiting);
  const passed = waiting.slice(0, cursor.index + 1).map(({ id }) => id);
  if (passed.join() !== held.join()) setHeld(passed);
  return { waiting, cursor };
}
