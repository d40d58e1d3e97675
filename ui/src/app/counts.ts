import type { Overview, State, Task } from "../api/generated";
import { standsAlone } from "../task/purpose";
import { isBusy } from "../task/status";

/** What was asked of a coordinator does not wait on the human. Nor does a notice, unless it is of a broken run. */
export function needsHuman({ inbox, tasks, batches }: Overview) {
  const broken = new Set(batches.flatMap(({ id, pipeline }) => (pipeline?.state === "broken" ? id : [])));
  const isStuck = (id: string) =>
    tasks.some((task) => task.id === id && task.parent === null && broken.has(task.batch ?? ""));
  return inbox.filter((item) => !item.for_parent && (item.kind !== "notice" || isStuck(item.task)));
}

/**
 * The state of each thing that the human asked for. A pipeline's run or a contest is one such thing, however many
 * tasks it takes; so is a chain or a gathered batch, which its last task stands for.
 */
function outcomes({ tasks, batches }: Overview): State[] {
  const present = tasks.filter(
    ({ role, state, landed, reverted }) => role === "worker" && !reverted && (state !== "closed" || landed),
  );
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
    ...present.filter(isOutcome).map(({ state, landed }) => (landed ? "landed" : state)),
    ...undecided.map((members) => (members.some(isBusy) ? "running" : "stopped")),
  ];
}

export function counts(overview: Overview) {
  const { tasks } = overview;
  const having = (wanted: State) => tasks.filter(({ role, state }) => role === "worker" && state === wanted).length;
  const all = outcomes(overview);
  const costs = tasks.flatMap(({ usage }) => usage.cost_usd ?? []);
  return {
    running: having("running"),
    needYou: needsHuman(overview).length,
    review: tasks.filter(({ state }) => state === "review").length,
    queued: having("queued"),
    /** These three count outcomes, for the progress bar. */
    underWay: all.filter((state) => state === "running").length,
    finished: all.filter((state) => state === "landed" || state === "done").length,
    total: all.length,
    /** Null until some agent has reported one. */
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
  };
}
