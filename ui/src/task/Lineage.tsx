// Where a task stands in a composition, and what it was given.

import { ChevronDown } from "lucide-react";
import type { Task } from "../api/generated";
import { Menu, MenuItem } from "../design/overlays";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { batchKey } from "../tree/rows";
import { PURPOSES } from "./purpose";
import { statusOf } from "./status";
import { openTask, TaskLink } from "./TaskLink";

/** More inputs than this go in a menu. */
const MOST_IN_LINE = 2;

export const hasLineage = ({ purpose, from, inputs }: Task) => purpose !== "work" || from !== null || inputs.length > 0;

export function Lineage({ task }: { task: Task }) {
  const batch = useOverview().batches.find(({ id }) => id === task.batch);
  const part = PURPOSES[task.purpose];
  const inputs = task.inputs.filter((id) => id !== task.from);
  return (
    <p className="facts lineage muted small">
      {part && <span>{part}</span>}
      {part && batch && (
        <span>
          in
          <button type="button" className="task-link clip" onClick={() => select(batchKey(batch.id))}>
            {batch.title}
          </button>
        </span>
      )}
      {task.from && (
        <span>
          continues <TaskLink id={task.from} />
        </span>
      )}
      {inputs.length > 0 && (
        <span>
          given
          {inputs.length > MOST_IN_LINE ? <Inputs ids={inputs} /> : inputs.map((id) => <TaskLink key={id} id={id} />)}
        </span>
      )}
    </p>
  );
}

function Inputs({ ids }: { ids: string[] }) {
  const tasks = new Map(useOverview().tasks.map((task) => [task.id, task]));
  const trigger = (
    <button type="button" className="task-link row">
      {ids.length} results
      <ChevronDown />
    </button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {ids.map((id) => {
        const task = tasks.get(id);
        return task ? (
          <MenuItem key={id} icon={statusOf(task).icon} onSelect={() => openTask(task)}>
            <span className="clip">{task.title}</span>
          </MenuItem>
        ) : (
          <code key={id} className="item muted">
            {id}
          </code>
        );
      })}
    </Menu>
  );
}
