// The workers of a coordinator or a batch, with the controls for their queue.

import "./tree.css";
import { ArrowUpToLine, Minus, Pause, Play, Plus, Users } from "lucide-react";
import type { Slots, Task } from "../api/generated";
import { isAtWork } from "../app/standing";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { LineCounts } from "../design/figures";
import { Empty, Prose } from "../design/states";
import { byId, VirtualList } from "../design/VirtualList";
import { act, useOverview } from "../state/queries";
import { StatusIcon, sentence, statusOf } from "../task/status";
import { openTask } from "../task/TaskLink";
import { describeLimit, Marks } from "./progress";

export function Workers({ of, slots, tasks }: { of: string; slots: Slots | null; tasks: Task[] }) {
  // A coordinator's batch has a limit and a pause of its own, which matter when they are the tighter.
  const tighter = useOverview().batches.filter(
    ({ id, slots: own }) =>
      id !== of &&
      (own.paused || (own.limit ?? Infinity) < (slots?.limit ?? Infinity)) &&
      tasks.some(({ batch, state }) => batch === id && state === "queued"),
  );
  return (
    <>
      {slots && <Limits of={of} slots={slots} />}
      {tighter.map(({ id, title, slots }) => (
        <Limits key={id} of={id} slots={slots} batch={title} />
      ))}
      {tasks.length === 0 ? (
        <Empty icon={Users} title="No workers yet" text="The tasks that this coordinator starts appear here." />
      ) : (
        <VirtualList className="workers" items={tasks} keyOf={byId} rowHeight={34}>
          {(task) => <Worker of={of} task={task} />}
        </VirtualList>
      )}
    </>
  );
}

function Limits({ of, slots, batch }: { of: string; slots: Slots; batch?: string }) {
  const { machine } = useOverview();
  const limit = slots.limit ?? machine.limit ?? Math.max(1, slots.used);
  const change = (by: number) => () => act("set_limits", { of, max_parallel: limit + by });
  const fewer = { label: "Lower max parallel", group: "Queue", when: limit > 1, run: change(-1) };
  const more = { label: "Raise max parallel", group: "Queue", run: change(1) };
  const pause = {
    label: slots.paused ? "Resume the queue" : "Pause the queue",
    group: "Queue",
    run: () => act("set_limits", { of, paused: !slots.paused }),
  };
  useCommands(
    [fewer, more, pause].map((command) => (batch ? { ...command, label: `${command.label}: ${batch}` } : command)),
  );
  return (
    <div className="bar limits">
      <span className="grow clip muted">
        {batch ? `Batch “${batch}”` : "All workers"} · {describeLimit(slots)}
      </span>
      <span className="muted">Max parallel</span>
      <div className="stepper">
        <IconButton icon={Minus} label={fewer.label} disabled={!fewer.when} onClick={fewer.run} />
        <output className="figure">{limit}</output>
        <IconButton icon={Plus} label={more.label} onClick={more.run} />
      </div>
      <Button icon={slots.paused ? Play : Pause} title="Tasks that have started carry on" onClick={pause.run}>
        {pause.label}
      </Button>
    </div>
  );
}

function Worker({ of, task }: { of: string; task: Task }) {
  const { label, tone } = statusOf(task);
  return (
    <div className="item worker">
      <button type="button" className="row grow" onClick={() => openTask(task)}>
        <StatusIcon task={task} />
        <span className="clip worker-title">{task.title}</span>
        <span className="small figure worker-state" data-tone={tone}>
          {label}
        </span>
        <span className="grow clip muted small">
          <Prose text={(isAtWork(task) ? task.doing : null) ?? sentence(task.reason) ?? task.summary ?? ""} />
        </span>
        <Marks task={task} />
        {task.verdict?.score != null && (
          <span className="figure small muted">score {task.verdict.score.toFixed(2)}</span>
        )}
        {task.submission && <LineCounts {...task.submission.stat} />}
      </button>
      {task.state === "queued" && (
        <IconButton
          icon={ArrowUpToLine}
          label={`Move ${task.title} to the front`}
          onClick={() => act("set_limits", { of, first: [task.id] })}
        />
      )}
    </div>
  );
}
