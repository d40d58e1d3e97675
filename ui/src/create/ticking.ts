// Starting only some of an import's plans.

import type { PlanEntry } from "../api/generated";

/** The paths that are ticked. Null is all of them, including any that turn up later. */
export type Ticked = ReadonlySet<string> | null;

export const isTicked = (ticked: Ticked, path: string) => ticked === null || ticked.has(path);

/**
 * Which of the plans that could run do start. One that depends on an unticked plan, directly or through others, is
 * held back: it would build on work that does not exist. `lacking` gives the unticked plans that each of those needs.
 */
export function chooseAmong(plans: PlanEntry[], ticked: Ticked) {
  const lacking = new Map<string, string[]>();
  if (ticked === null) return { starting: plans, lacking };
  const dependants = new Map<string, string[]>();
  for (const { path, after } of plans)
    for (const needed of after) dependants.set(needed, [...(dependants.get(needed) ?? []), path]);
  for (const { path: unticked } of plans.filter(({ path }) => !ticked.has(path))) {
    // A set visits what is added to it meanwhile, and only once, so a cycle ends.
    const reached = new Set([unticked]);
    for (const path of reached) for (const dependant of dependants.get(path) ?? []) reached.add(dependant);
    for (const path of reached) {
      if (!ticked.has(path)) continue;
      const lacks = lacking.get(path) ?? [];
      lacks.push(unticked);
      lacking.set(path, lacks);
    }
  }
  return { starting: plans.filter(({ path }) => ticked.has(path) && !lacking.has(path)), lacking };
}
