import { GitBranch } from "lucide-react";
import { openLink } from "../api/backend";
import type { Task } from "../api/generated";
import { spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { dollars, Elapsed } from "../design/figures";
import { complain } from "../state/queries";
import { AttachmentsButton } from "./Attachments";
import { actionsFor } from "./actions";
import { hasLineage, Lineage } from "./Lineage";
import { ranNoAgent } from "./purpose";
import { RevertDialog } from "./RevertDialog";
import { StatusIcon, statusOf } from "./status";
import { TaskTools } from "./TaskTools";

export function TaskHeader({ task }: { task: Task }) {
  const [main, ...others] = actionsFor(task);
  useCommands(main ? [main] : []);
  const { label, tone } = statusOf(task);
  return (
    <header className="task-header">
      <div className="row">
        <StatusIcon task={task} />
        <h1 className="clip" title={task.title}>
          {task.title}
        </h1>
        <span className="tag" data-tone={tone}>
          {label}
        </span>
        <span className="grow" />
        <AttachmentsButton task={task} />
        <TaskTools task={task} more={others}>
          {main && (
            <Button key={main.label} icon={main.icon} keys={spell(main)} title={main.label} onClick={main.run}>
              {main.short}
            </Button>
          )}
        </TaskTools>
      </div>
      <Facts task={task} />
      {hasLineage(task) && <Lineage task={task} />}
      <RevertDialog />
    </header>
  );
}

export function Facts({ task }: { task: Task }) {
  const running = task.state === "running";
  return (
    <p className="facts muted small">
      <GitBranch />
      <span className="clip" title={task.worktree ?? undefined}>
        {task.branch} → {task.target}
      </span>
      {task.folder !== null && (
        <span className="clip" title={`Its agent works in ${task.folder}`}>
          in <code>{task.folder}</code>
        </span>
      )}
      <span>
        {ranNoAgent(task) ? "no agent" : task.agent === "scripted" ? "scripted agent" : task.agent}
        {task.model && ` (${task.model})`}
      </span>
      {task.sandbox && <span title="It runs in this sandbox">sandbox {task.sandbox}</span>}
      {task.read_only && <span title="Nothing that it changes reaches review">read-only</span>}
      {task.attempt !== null && <span>attempt {task.attempt}</span>}
      {task.started_at && (running || task.finished_at) && (
        <span>
          <Elapsed since={task.started_at} until={running ? null : task.finished_at} />
        </span>
      )}
      {running && task.active_at && task.activity !== "working" && (
        <span>
          last active <Elapsed since={task.active_at} /> ago
        </span>
      )}
      {task.usage.cost_usd !== null && <span>{dollars(task.usage.cost_usd)}</span>}
      <Outcome task={task} />
    </p>
  );
}

/** Where the task's work went. */
export function Outcome({ task: { landed, reverted, pull_request } }: { task: Task }) {
  if (!landed && !pull_request) return null;
  return (
    <span>
      {pull_request && (
        <button
          type="button"
          className="task-link"
          title={pull_request}
          onClick={() => openLink(pull_request).catch(complain)}
        >
          pull request{pull_request.match(/\/\d+$/)?.[0].replace("/", " #")}
        </button>
      )}{" "}
      {landed && (
        <>
          landed as <code title={landed}>{landed.slice(0, 7)}</code>
        </>
      )}
      {reverted && (
        <>
          , reverted by <code title={reverted}>{reverted.slice(0, 7)}</code>
        </>
      )}
    </span>
  );
}
