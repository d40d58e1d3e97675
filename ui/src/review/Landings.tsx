// What was approved: the landing queue, and what has landed.

import { ChevronDown, ChevronUp } from "lucide-react";
import { useState } from "react";
import type { Task } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { byId, VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { landingActions } from "../task/actions";
import { RevertDialog } from "../task/RevertDialog";
import { StatusIcon, sentence } from "../task/status";
import { Outcome } from "../task/TaskHeader";

export function Landings({ roomy }: { roomy: boolean }) {
  const { tasks } = useOverview();
  const landing = tasks.filter(({ state }) => state === "landing");
  const landed = tasks
    .filter(({ state }) => state === "landed")
    .sort((left, right) => (right.finished_at ?? 0) - (left.finished_at ?? 0));
  const proposed = tasks.filter(({ state }) => state === "proposed");
  const all = [...landing, ...proposed, ...landed];
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? roomy;
  useCommands([
    { label: "Show or hide the landing queue", group: "Review", when: all.length > 0, run: () => setOpen(!open) },
  ]);
  const counts = Object.entries({ landing, proposed, landed }).filter(([, tasks]) => tasks.length > 0);
  if (all.length === 0) return null;
  const Chevron = open ? ChevronDown : ChevronUp;
  return (
    <section className="landings" aria-label="Landing queue">
      <button type="button" className="row small" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="label figure">{counts.map(([word, tasks]) => `${tasks.length} ${word}`).join(" · ")}</span>
        <span className="grow clip muted">{!open && landing.map(({ title }) => title).join(", ")}</span>
        <Chevron data-tone="grey" />
      </button>
      {open && (
        <VirtualList items={all} keyOf={byId} rowHeight={32}>
          {(task) => <Landing task={task} />}
        </VirtualList>
      )}
      <RevertDialog />
    </section>
  );
}

function Landing({ task }: { task: Task }) {
  // The engine's reason for an open pull request repeats the link.
  const note = task.state === "proposed" ? `is not on ${task.target} yet` : sentence(task.reason);
  return (
    <div className="landing row">
      <StatusIcon task={task} />
      <button type="button" className="clip" onClick={() => select(task.id, "changes")}>
        {task.title}
      </button>
      <span className="grow clip muted small" title={task.reason ?? undefined}>
        {task.state !== "landing" && <Outcome task={task} />} {note}
      </span>
      {landingActions(task).map(({ short, icon, run }) => (
        <Button key={short} kind="quiet" icon={icon} aria-label={`${short} ${task.title}`} onClick={run}>
          {short}
        </Button>
      ))}
    </div>
  );
}
