import type { Task } from "../api/generated";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";

/** Shows a task on the tab that has most to say about it. A step that only checks has no terminal. */
export const openTask = ({ id, state, run, purpose }: Task) =>
  select(
    id,
    state === "review" ? "changes" : run === 0 && purpose === "step" && state !== "queued" ? "checks" : "terminal",
  );

/** An id that is no task's, such as a share's, is shown as it is. */
export function TaskLink({ id }: { id: string }) {
  const task = useOverview().tasks.find((task) => task.id === id);
  if (!task) return <code>{id}</code>;
  return (
    <button type="button" className="task-link clip" title={task.title} onClick={() => openTask(task)}>
      {task.title}
    </button>
  );
}
