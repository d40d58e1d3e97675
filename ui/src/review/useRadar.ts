// The conflict radar runs merges, so it is read only while something on screen shows it, and never in a burst.

import { useEffect } from "react";
import type { Radar } from "../api/generated";
import { coalesce } from "../state/coalesce";
import { queries, useOverview, useRead } from "../state/queries";
import { useRemembered } from "../state/remembered";

const DEBOUNCE_MS = 400;
const GAP_MS = 2500;

// The tree reads the radar too, more rarely. Each side uses the other's reply.
const everyRead = () => ({ queryKey: ["radar", useRemembered.getState().repo] });
const lastKnown = () => queries.getQueriesData<Radar>(everyRead()).find(([, radar]) => radar)?.[1];

const look = coalesce(GAP_MS, async () => {
  const reads = everyRead();
  const own = queries.getQueryCache().find({ queryKey: [...reads.queryKey, {}, "review"] });
  if (own?.getObserversCount()) queries.setQueriesData(reads, await own.fetch());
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
  return useRead("radar", {}, { version: "review", enabled: false, placeholderData: lastKnown });
}
