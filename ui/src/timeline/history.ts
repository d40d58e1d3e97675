import { useQuery } from "@tanstack/react-query";
import { call } from "../api/backend";
import { queries } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { extend, type History, NO_HISTORY } from "./spans";

const PAGE = 10_000;

export async function catchUp(history: History, repo: string | null): Promise<History> {
  const events = await call("events", { cursor: history.cursor }, repo);
  const longer = events.length > 0 ? extend(history, events) : history;
  return events.length < PAGE ? longer : catchUp(longer, repo);
}

/** Each refresh reads only the events that are new. */
export function useHistory() {
  const repo = useRemembered((now) => now.repo);
  const queryKey = ["events", repo];
  return useQuery({
    queryKey,
    queryFn: () => catchUp(queries.getQueryData<History>(queryKey) ?? NO_HISTORY, repo),
    structuralSharing: false,
  });
}
