// Reading from the engine and asking things of it, on behalf of the project on screen.

import { QueryClient, type UseQueryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { toast } from "sonner";
import { explain } from "../api/errors";
import type { Overview } from "../api/generated";
import { call, type Method, type Params, type Reply } from "../api/tauri";
import { useRemembered } from "./remembered";

export const queries = new QueryClient({
  defaultOptions: {
    // The engine is on this machine, and says when to look again.
    queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

type ReadOptions<M extends Method> = Omit<UseQueryOptions<Reply<M>>, "queryKey" | "queryFn"> & {
  /** Whatever else the reply depends on. */
  version?: unknown;
};

export function useRead<M extends Method>(method: M, params: Params<M>, { version, ...options }: ReadOptions<M> = {}) {
  const repo = useRemembered((now) => now.repo);
  return useQuery({ queryKey: [method, repo, params, version], queryFn: () => call(method, params, repo), ...options });
}

const request = <M extends Method>(method: M, params: Params<M>) => call(method, params, useRemembered.getState().repo);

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
