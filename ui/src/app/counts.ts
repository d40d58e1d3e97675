import type { Overview, State } from "../api/generated";
import { isComplete } from "../task/status";

/** What was asked of a coordinator, and notices, do not wait on the human. */
export const needsHuman = ({ inbox }: Overview) => inbox.filter((item) => !item.for_parent && item.kind !== "notice");

export function counts(overview: Overview) {
  const { tasks } = overview;
  const workers = tasks.filter(({ role, state, landed }) => role === "worker" && (state !== "closed" || landed));
  const having = (wanted: State) => workers.filter(({ state }) => state === wanted);
  const costs = tasks.flatMap(({ usage }) => usage.cost_usd ?? []);
  return {
    running: having("running").length,
    needYou: needsHuman(overview).length,
    review: tasks.filter(({ state }) => state === "review").length,
    queued: having("queued").length,
    finished: workers.filter((task) => isComplete(task) || task.landed).length,
    total: workers.length,
    /** Null until some agent has reported one. */
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null,
  };
}
