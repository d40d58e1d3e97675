import type { PipelineRun, Task } from "../api/generated";
import { dollars, Elapsed } from "../design/figures";
import { Prose } from "../design/states";
import { byId, VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { StatusIcon, sentence } from "../task/status";
import { openTask } from "../task/TaskLink";

/** Each task of a run, the latest first. The graph shows only a step's last. */
export function Trail({ run: { visits, steps } }: { run: PipelineRun }) {
  const tasks = new Map(useOverview().tasks.map((task) => [task.id, task]));
  const trail = visits.toReversed().flatMap(({ task: id, step, governor }) => {
    const task = tasks.get(id);
    return task ? { id, task, name: governor ? `Governor ${governor}` : (steps[step]?.id ?? task.title) } : [];
  });
  return (
    <aside className="trail" aria-label="History">
      <h2 className="label">History, latest first</h2>
      <VirtualList items={trail} keyOf={byId} rowHeight={46}>
        {({ task, name }) => <Entry task={task} name={name} />}
      </VirtualList>
    </aside>
  );
}

function Entry({ task, name }: { task: Task; name: string }) {
  const said = task.verdict?.feedback || (sentence(task.reason) ?? task.summary);
  return (
    <button type="button" className="item trail-entry" onClick={() => openTask(task)}>
      <span className="row">
        <StatusIcon task={task} />
        <span className="grow clip">{name}</span>
        <span className="small muted figure">
          {task.started_at && <Elapsed since={task.started_at} until={task.finished_at} />}
          {task.usage.cost_usd !== null && ` · ${dollars(task.usage.cost_usd)}`}
        </span>
      </span>
      {said && (
        <span className="clip small muted" title={said}>
          <Prose text={said} />
        </span>
      )}
    </button>
  );
}
