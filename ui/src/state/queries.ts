// Reading from the engine and asking things of it, on behalf of the project on screen.

import { QueryClient, type UseQueryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { toast } from "sonner";
import { call, isDesktop, type Method, type Params, type Reply } from "../api/backend";
import { explain } from "../api/errors";
import type { Overview } from "../api/generated";
import { locate } from "../api/place";
import { useRemembered } from "./remembered";

export const queries = new QueryClient({
  defaultOptions: {
    // Each engine says when to look again, and a host's link does its own retrying.
    queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

type ReadOptions<M extends Method> = Omit<UseQueryOptions<Reply<M>>, "queryKey" | "queryFn"> & {
  /** Whatever else the reply depends on. */
  version?: unknown;
};

/** One read, and the key that its reply is cached under. */
export function reading<M extends Method>(method: M, params: Params<M>, repo: string | null, version?: unknown) {
  return { queryKey: [method, repo, params, version], queryFn: () => call(method, params, repo) };
}

export function useRead<M extends Method>(method: M, params: Params<M>, { version, ...options }: ReadOptions<M> = {}) {
  const repo = useRemembered((now) => now.repo);
  return useQuery({ ...reading(method, params, repo, version), ...options });
}

const READ_AHEAD_MS = 150;

/** Spares the first screen a frame of "Loading". If the engine is slow or away, that screen says so. */
export async function readAhead() {
  const { repo } = useRemembered.getState();
  if (repo === null || locate(repo).host !== null) return;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, READ_AHEAD_MS));
  const { queryKey, queryFn } = reading("overview", {}, repo);
  queries.setQueryData(queryKey, await Promise.race([queryFn().catch(() => undefined), late]));
}

const unanswered = new Map<string, Promise<unknown>>();

/** A request can wait long for a link that has gone silent. Asking again meanwhile joins it. */
export function request<M extends Method>(method: M, params: Params<M>) {
  const { repo } = useRemembered.getState();
  if (isDesktop && locate(repo).host === null) return call(method, params, repo);
  const key = JSON.stringify([repo, method, params]);
  const reply = unanswered.get(key) ?? call(method, params, repo).finally(() => unanswered.delete(key));
  unanswered.set(key, reply);
  return reply as Promise<Reply<M>>;
}

/** For a form, which shows its own error beside what was typed. */
export const useRequest = <M extends Method>(method: M, onSuccess?: (reply: Reply<M>) => void) =>
  useMutation({ mutationFn: (params: Params<M>) => request(method, params), onSuccess });

export function complain(error: unknown) {
  const { message, hint } = explain(error);
  toast.error(message, { description: hint, duration: 10_000 });
}

/** For a button or a key. A refusal is shown as a toast, and gives `undefined`. */
export const act = <M extends Method>(method: M, params: Params<M>) =>
  request(method, params).catch((error) => void complain(error));

export const OverviewContext = createContext<Overview | null>(null);

export function useOverview() {
  const overview = use(OverviewContext);
  if (!overview) throw new Error("No project is open");
  return overview;
}
