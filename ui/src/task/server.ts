// Trying a task's work: the project's `run` command, started on a copy of it and on the task's own port.

import { toast } from "sonner";
import { create } from "zustand";
import { call, isDesktop, openLink } from "../api/backend";
import { explain } from "../api/errors";
import type { Server, Task } from "../api/generated";
import { locate } from "../api/place";
import { complain } from "../state/queries";
import { useRemembered } from "../state/remembered";

/** A start can take minutes, and outlives the view that asked for it. */
type Attempt = { kind: "starting" | "asking" } | { kind: "failed"; error: unknown };

const useAttempts = create<Record<string, Attempt | undefined>>(() => ({}));
const keyOf = (repo: string | null, task: Task) => JSON.stringify([repo, task.id]);

export function useAttempt(task: Task) {
  const repo = useRemembered((now) => now.repo);
  return useAttempts((now) => now[keyOf(repo, task)]);
}

export const setAttempt = (task: Task, attempt?: Attempt, repo = useRemembered.getState().repo) =>
  useAttempts.setState({ [keyOf(repo, task)]: attempt });

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** The machine that a project's servers run on, if it is not this one. They listen on its loopback only. */
export function elsewhere(repo: string | null) {
  const { host } = locate(repo);
  if (host !== null) return host;
  return isDesktop || LOOPBACK.includes(location.hostname) ? null : location.hostname;
}

export const openServer = ({ url }: Server) => openLink(url).catch(complain);

/** The tasks whose servers have their place on screen, where a failure is shown. */
export const watched = new Set<string>();

/** With a command, it is something else that was not found, and asking for one again would not help. */
const ownCommand = ({ target }: Task, repo: string | null) =>
  call("settings", { target }, repo).then(
    ({ project }) => project.run,
    () => undefined,
  );

export async function tryIt(task: Task, repo = useRemembered.getState().repo) {
  const current = () => useAttempts.getState()[keyOf(repo, task)];
  if (current()?.kind === "starting") return;
  const attempt: Attempt = { kind: "starting" };
  setAttempt(task, attempt, repo);
  try {
    const server = await call("start_server", { task: task.id }, repo);
    if (current() !== attempt) return;
    setAttempt(task, undefined, repo);
    const machine = elsewhere(repo);
    if (machine === null) await openServer(server);
    else toast(`“${task.title}” is running on ${machine}`, { description: `There, it is at ${server.url}.` });
  } catch (error) {
    const hasNoCommand = explain(error).code === "not_found" && !(await ownCommand(task, repo));
    // A start that was cancelled fails, which is no news.
    if (current() !== attempt) return;
    const isWatched = watched.has(task.id);
    setAttempt(task, hasNoCommand && isWatched ? { kind: "asking" } : { kind: "failed", error }, repo);
    if (!isWatched) toast.error(`The server of “${task.title}” did not start`, { description: "Its page says why." });
  }
}

export async function stopServer(task: Task) {
  const { repo } = useRemembered.getState();
  setAttempt(task, undefined, repo);
  try {
    await call("stop_server", { task: task.id }, repo);
    toast(`Stopped the server of “${task.title}”`, { action: { label: "Undo", onClick: () => tryIt(task, repo) } });
  } catch (error) {
    complain(error);
  }
}
