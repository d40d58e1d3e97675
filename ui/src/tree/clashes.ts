import { useMemo } from "react";
import { useOverview, useRead } from "../state/queries";

/** What each task will conflict with, in words. The radar runs merges, so this may be half a minute old. */
export function useClashes() {
  const { tasks } = useOverview();
  const enabled = tasks.some(({ state }) => state === "review");
  const radar = useRead("radar", {}, { version: "tree", enabled, meta: { costly: true } }).data;
  return useMemo(() => {
    const open = new Map(
      tasks.filter(({ state }) => ["running", "checking", "review"].includes(state)).map((task) => [task.id, task]),
    );
    const clashes = new Map<string, string>();
    for (const { task, with_target, with_tasks } of (enabled && radar?.conflicts) || []) {
      const target = open.get(task)?.target;
      const others = with_tasks.flatMap((clash) => open.get(clash.task)?.title ?? []);
      const names = with_target.length > 0 ? [target, ...others] : others;
      if (target && names.length > 0) clashes.set(task, `Will conflict with ${names.join(", ")}`);
    }
    return clashes;
  }, [tasks, radar, enabled]);
}
