import type { Overview, State, Task } from "../api/generated";
import { standsAlone } from "../task/purpose";
import { isBusy } from "../task/status";
import { standings } from "./standing";

/** Work that was reverted, or closed before it landed, is no longer something to finish. */
const isWanted = ({ role, state, landed, reverted }: Task) =>
  role === "worker" && !reverted && (state !== "closed" || landed);

const outcome = ({ state, landed }: Task): State => (landed ? "landed" : state);

const progress = (states: State[]) => ({
  landed: states.filter((state) => state === "landed").length,
  nothingToLand: states.filter((state) => state === "done").length,
  total: states.length,
});

export const progressOf = (tasks: Task[]) => progress(tasks.filter(isWanted).map(outcome));

/**
 * The state of each thing that the human asked for. A pipeline's run or a contest is one such thing, however many
 * tasks it takes; so is a chain or a gathered batch, which its last task stands for.
 */
function outcomes({ tasks, batches }: Overview): State[] {
  const present = tasks.filter(isWanted);
  const runs = new Map(batches.map(({ id, pipeline }) => [id, pipeline]));
  const isOutcome = (task: Task) => {
    const run = task.batch ? runs.get(task.batch) : null;
    return run ? run.result === task.id : standsAlone(task);
  };
  const undecided = batches
    .filter(({ pipeline, join, winner }) => (pipeline ? !pipeline.result : join !== "all" && !winner))
    .map(({ id }) => present.filter(({ batch }) => batch === id))
    .filter((members) => members.length > 0);
  return [
    ...present.filter(isOutcome).map(outcome),
    ...undecided.map((members) => (members.some(isBusy) ? "running" : "stopped")),
  ];
}

export type Counts = ReturnType<typeof counts>;

export function counts(overview: Overview) {
  const { tasks } = overview;
  const tests = standings(overview);
  const all = outcomes(overview);
  const costs = tasks.flatMap(({ usage }) => usage.cost_usd ?? []);
  return {
    working: tasks.filter(tests.working).length,
    needYou: tasks.filter(tests.needsYou).length,
    review: tasks.filter(tests.review).length,
    queued: tasks.filter(tests.queued).length,
    /** These four count outcomes, for the progress bar. */
    underWay: all.filter((state) => state === "running").length,
    ...progress(all),
    /** Null until some agent has reported one. */
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
  };
}

export function progressWords({ landed, nothingToLand, total }: Pick<Counts, "landed" | "nothingToLand" | "total">) {
  return `${landed} of ${total} landed${nothingToLand > 0 ? `, ${nothingToLand} with nothing to land` : ""}`;
}
