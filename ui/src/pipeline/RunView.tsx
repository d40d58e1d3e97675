// The page of a batch that is a pipeline's run.

import "./pipeline.css";
import { Eye, Play, Square, Workflow } from "lucide-react";
import { useState } from "react";
import type { Batch, RunProgress } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Notice, Pending } from "../design/states";
import { act, useOverview, useRead } from "../state/queries";
import { stop } from "../task/actions";
import { openTask } from "../task/TaskLink";
import { Allowance } from "../tree/Allowance";
import Graph from "./Graph";
import { ResumeDialog } from "./ResumeDialog";
import { RUN_STATES } from "./states";
import { Trail } from "./Trail";
import { Warnings } from "./Warnings";

export default function RunView({ batch, progress }: { batch: Batch; progress: RunProgress }) {
  const { tasks } = useOverview();
  const read = useRead("pipeline", { run: batch.id });
  const [resumeFrom, setResumeFrom] = useState<string>();
  const { state, step, reason } = progress;
  const { label, tone } = RUN_STATES[state];
  const running = state === "running";
  const result = tasks.find(({ id, state }) => id === progress.result && state === "review");
  const actions = [
    { label: "Stop the run", short: "Stop", icon: Square, when: running, run: () => stop(batch) },
    { label: "Resume the run…", short: "Resume…", icon: Play, when: !running, run: () => setResumeFrom(step) },
    {
      label: "Review the run’s work",
      short: "Review",
      icon: Eye,
      when: !!result,
      run: () => result && openTask(result),
    },
  ].filter(({ when }) => when);
  useCommands(actions.map((action) => ({ ...action, group: "Task" })));

  const run = read.data;
  return (
    <div className="pane">
      <header className="task-header batch-header">
        <div className="row">
          <Workflow data-tone={tone} />
          <h1 className="clip">{batch.title}</h1>
          <span className="tag" data-tone={tone} role="status">
            {label}
          </span>
          <span className="grow" />
          {actions.map(({ short, label, icon, run }) => (
            <Button key={short} kind={icon === Eye ? "primary" : "plain"} icon={icon} title={label} onClick={run}>
              {short}
            </Button>
          ))}
        </div>
        <p className="facts muted small">
          <span className="clip" title={run?.description}>
            {run?.description || "Pipeline"}
          </span>
          <Allowance batch={batch} busy={running} />
        </p>
      </header>
      {reason && (
        <Notice
          title={reason}
          text={progress.result ? undefined : "Its work is kept. Resume from any step, or send it to review as it is."}
          error={state === "broken"}
          calm={state !== "broken"}
        />
      )}
      {running && batch.slots.paused && (
        <Notice title="Its queue is paused, so no further step starts.">
          <Button onClick={() => act("set_limits", { of: batch.id, paused: false })}>Resume the queue</Button>
        </Notice>
      )}
      {run ? (
        <>
          <Warnings of={run} />
          <div className="run">
            <Graph run={run} onResume={running ? undefined : setResumeFrom} />
            <Trail run={run} />
          </div>
          {resumeFrom !== undefined && (
            <ResumeDialog batch={batch} run={run} from={resumeFrom} onClose={() => setResumeFrom(undefined)} />
          )}
        </>
      ) : (
        <Pending read={read} what="the pipeline" />
      )}
    </div>
  );
}
