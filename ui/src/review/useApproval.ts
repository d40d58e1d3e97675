// A refusal can outlive the view that asked: a task whose worktree has changed leaves Review to be
// checked again, just before or just after the engine answers.

import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { toast } from "sonner";
import { create } from "zustand";
import { call } from "../api/backend";
import { explain } from "../api/errors";
import type { Submission, Task } from "../api/generated";
import { complain, request } from "../state/queries";
import { select, useRemembered } from "../state/remembered";

type Refused = { error: unknown; submission: number };

/** The engine lands nothing for this long. */
const UNDO_MS = 4000;

const useRefused = create<Record<string, Refused | undefined>>(() => ({}));
const onScreen = new Set<string>();
const keyOf = (repo: string | null, task: string) => JSON.stringify([repo, task]);

function tellIfOutOfSight(repo: string | null, task: string, error: unknown) {
  const id = keyOf(repo, task);
  if (onScreen.has(id)) return;
  const { message, hint } = explain(error);
  const isHere = () => useRemembered.getState().repo === repo;
  const show = { label: "Show", onClick: () => isHere() && select(task, "changes") };
  toast.error(message, { id, description: hint, duration: 30_000, action: isHere() ? show : undefined });
}

async function withdraw(repo: string | null, task: string) {
  const [stopped] = (await call("stop", { tasks: [task] }, repo).catch(complain)) ?? [];
  if (stopped && stopped.state !== "review") toast.error("It was too late to withdraw the approval");
}

export function useApproval({ id: task, title }: Task, { number }: Submission) {
  const repo = useRemembered((now) => now.repo);
  const key = keyOf(repo, task);
  useEffect(() => {
    onScreen.add(key);
    if (useRefused.getState()[key]) toast.dismiss(key);
    return () => {
      onScreen.delete(key);
      const refused = useRefused.getState()[key];
      // The next submission may take this one's place in the same render.
      if (refused?.submission === number) queueMicrotask(() => tellIfOutOfSight(repo, task, refused.error));
    };
  }, [key, repo, task, number]);

  const approval = useMutation({
    mutationFn: (message: string | undefined) =>
      request("approve", { task, submission: number, undo_ms: UNDO_MS, ...(message !== undefined && { message }) }),
    onMutate: () => useRefused.setState({ [key]: undefined }),
    onSuccess() {
      const action = { label: "Undo", onClick: () => withdraw(repo, task) };
      toast(`Approved “${title}”`, { action, duration: UNDO_MS });
    },
    onError(error) {
      if (explain(error).code === "wrong_state") useRefused.setState({ [key]: { error, submission: number } });
      tellIfOutOfSight(repo, task, error);
    },
  });

  // It explains the submission that replaced the refused one, and no later one.
  const refused = useRefused((now) => now[key]);
  const kept = refused && number <= refused.submission + 1 ? refused.error : null;
  return { send: approval.mutate, isPending: approval.isPending, error: approval.error ?? kept };
}
