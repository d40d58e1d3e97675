// What was approved: the trains that are landing, what they sent back, and what has landed.

import { ChevronDown, ChevronUp, ListChecks } from "lucide-react";
import { useState } from "react";
import type { Task, Train, TrainCheck } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Elapsed, plural } from "../design/figures";
import { Prose } from "../design/states";
import { byId, VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { landingActions } from "../task/actions";
import { RevertDialog } from "../task/RevertDialog";
import { isBusy, noteOn, StatusIcon } from "../task/status";
import { Outcome } from "../task/TaskHeader";

export function Landings({ roomy }: { roomy: boolean }) {
  const { tasks, trains } = useOverview();
  const order = trains.flatMap((train) => train.tasks);
  const landing = tasks
    .filter(({ state }) => state === "landing")
    .sort((left, right) => order.indexOf(left.id) - order.indexOf(right.id));
  const landed = tasks
    .filter(({ state }) => state === "landed")
    .sort((left, right) => (right.finished_at ?? 0) - (left.finished_at ?? 0));
  const groups = {
    landing,
    "sent back": tasks.filter((task) => task.sent_back && isBusy(task) && task.state !== "landing"),
    proposed: tasks.filter(({ state }) => state === "proposed"),
    landed: landed.filter(({ reverted }) => !reverted),
    reverted: landed.filter(({ reverted }) => reverted),
  };
  const all = Object.values(groups).flat();
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? roomy;
  useCommands([
    { label: "Show or hide the landing queue", group: "Review", when: all.length > 0, run: () => setOpen(!open) },
  ]);
  const counts = Object.entries(groups).filter(([, tasks]) => tasks.length > 0);
  if (all.length === 0 && trains.length === 0) return null;
  const Chevron = open ? ChevronDown : ChevronUp;
  return (
    <section className="landings" aria-label="Landing queue">
      {all.length > 0 && (
        <button type="button" className="row small" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="label figure">
            {counts
              .map(([word, tasks]) =>
                word === "proposed" ? plural(tasks.length, "open pull request") : `${tasks.length} ${word}`,
              )
              .join(" · ")}
          </span>
          <span className="grow clip muted">{!open && landing.map(({ title }) => title).join(", ")}</span>
          <Chevron data-tone="grey" />
        </button>
      )}
      {trains.map((train) => train.check && <RunningCheck key={train.target} train={train} check={train.check} />)}
      {open && all.length > 0 && (
        <VirtualList items={all} keyOf={byId} rowHeight={32}>
          {(task) => <Landing task={task} />}
        </VirtualList>
      )}
      <RevertDialog />
    </section>
  );
}

function subjectOf({ target, tasks }: Train, check: TrainCheck) {
  const count = check.tasks.length;
  if (count === 0) return `${target} by itself`;
  if (check.is_ahead) return `${plural(count, "task")} in review, ahead of your approval`;
  return `${target} with ${count === tasks.length ? plural(count, "task") : `${count} of the ${tasks.length} tasks`}`;
}

export const RunningCheck = ({ train, check }: { train: Train; check: TrainCheck }) => (
  <p className="landing row small muted">
    <ListChecks data-tone="blue" />
    <span className="clip">
      Checking {subjectOf(train, check)}: <code>{check.command}</code>
    </span>
    <span className="figure">
      <Elapsed key={check.started_at} since={check.started_at} />
    </span>
  </p>
);

function Landing({ task }: { task: Task }) {
  // The engine's reason for an open pull request repeats the link.
  const note = task.state === "proposed" ? `is not on ${task.target} yet` : noteOn(task);
  return (
    <div className="landing row">
      <StatusIcon task={task} />
      <button type="button" className="clip" onClick={() => select(task.id, "changes")}>
        {task.title}
      </button>
      <span className="grow clip muted small" title={note ?? undefined}>
        {!isBusy(task) && <Outcome task={task} />} {note && <Prose text={note} />}
      </span>
      {landingActions(task).map(({ short, icon, run }) => (
        <Button key={short} kind="quiet" icon={icon} aria-label={`${short} ${task.title}`} onClick={run}>
          {short}
        </Button>
      ))}
    </div>
  );
}
