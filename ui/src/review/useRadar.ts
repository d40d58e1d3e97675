// The conflict radar runs merges, so it is read only while something on screen shows it, and never in a burst.

import { useEffect } from "react";
import { coalesce } from "../state/coalesce";
import { queries, useOverview, useRead } from "../state/queries";

const DEBOUNCE_MS = 400;
const GAP_MS = 2500;

const look = coalesce(GAP_MS, () => {
  const all = queries.getQueryCache().findAll({ queryKey: ["radar"] });
  return Promise.all(all.filter((query) => query.getObserversCount() > 0).map((query) => query.fetch()));
});

/** `also` is anything else whose change calls for a new look. */
export function useRadar(also?: string) {
  const { tasks } = useOverview();
  const target = useRead("branches", {}).data?.commit;
  const work = tasks.map(({ state, submission }) => `${state}${submission?.number}`).join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what the reply depends on
  useEffect(() => {
    const timer = setTimeout(look, DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [work, target, also]);
  return useRead("radar", {}, { enabled: false });
}
