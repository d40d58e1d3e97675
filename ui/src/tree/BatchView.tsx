import { Layers, SquareCheckBig } from "lucide-react";
import { lazy } from "react";
import type { Batch, Join } from "../api/generated";
import { progressOf, progressWords } from "../app/counts";
import { Button } from "../design/Button";
import { useOverview } from "../state/queries";
import { isBusy } from "../task/status";
import { TaskLink } from "../task/TaskLink";
import { Allowance } from "./Allowance";
import { HandOver } from "./HandOver";
import { selectTasks } from "./selection";
import { Workers } from "./Workers";

const RunView = lazy(() => import("../pipeline/RunView"));

const JOINS: Record<Join, string> = {
  all: "Batch",
  any: "Race: the first to pass wins",
  best: "Contest: the best score wins",
};

export function BatchView({ batch }: { batch: Batch }) {
  const all = useOverview().tasks.filter((task) => task.batch === batch.id && task.role === "worker");
  if (batch.pipeline) return <RunView batch={batch} progress={batch.pipeline} />;
  const judges = all.filter(({ purpose }) => purpose === "judge");
  const work = all.filter(({ purpose }) => purpose !== "judge");
  const selectAll = () => selectTasks(all.flatMap(({ id, state }) => (state === "closed" ? [] : id)));
  return (
    <div className="pane">
      <header className="task-header batch-header">
        <div className="row">
          <Layers data-tone="grey" />
          <h1 className="grow clip">{batch.title}</h1>
          <Button icon={SquareCheckBig} onClick={selectAll}>
            Select its tasks
          </Button>
          <HandOver batch={batch} />
        </div>
        <p className="facts muted small">
          <span>{JOINS[batch.join]}</span>
          {batch.winner ? (
            <span className="clip">
              won by <TaskLink id={batch.winner} />
            </span>
          ) : (
            <span className="figure">
              {batch.join === "all"
                ? progressWords(progressOf(work))
                : `${work.filter(isBusy).length} of ${work.length} still trying`}
            </span>
          )}
          <Allowance batch={batch} busy={all.some(isBusy)} />
        </p>
      </header>
      <Workers of={batch.id} slots={batch.slots} tasks={[...work, ...judges]} />
    </div>
  );
}
