import { CircleDashed, Flag, Play, Scale } from "lucide-react";
import type { PipelineRun, Task } from "../api/generated";
import { IconButton } from "../design/Button";
import { statusOf } from "../task/status";
import { openTask } from "../task/TaskLink";
import type { Box } from "./layout";
import type { Node } from "./shape";
import { RUN_STATES } from "./states";

type Props = {
  run: PipelineRun;
  node: Exclude<Node, { kind: "jump" }>;
  box: Box | undefined;
  tasks: Task[];
  current: boolean;
  tabIndex: number;
  onFocus(): void;
  onResume?(from: string): void;
};

function describe({ steps }: PipelineRun, node: Node) {
  const step = node.kind === "step" ? steps[node.step] : undefined;
  if (node.kind === "governor") return { name: node.name, icon: Scale, facts: "Governor: picks a step" };
  if (!step) return { name: "End", icon: Flag, facts: "The work goes to review", from: "end" };
  const { id, agent, is_handler, retries, max_retries, about } = step;
  const facts = [
    agent ?? "check only",
    is_handler && "handler",
    retries > 0 && `${retries} of ${max_retries} retries`,
  ].filter(Boolean);
  return { name: id, icon: CircleDashed, facts: facts.join(" · "), about, isCommand: agent === null, from: id };
}

/** The arrows that leave a step, for those who cannot see them. */
function waysOut({ steps, edges }: PipelineRun, step: number) {
  return edges
    .filter(({ from }) => from === step)
    .map(({ to, kind, keyword, governor }) => {
      const when = { success: "passes", failure: "fails", retry: `says ${keyword}` }[kind];
      return `If it ${when}: ${governor ? `governor ${governor}` : (steps[to ?? -1]?.id ?? "the end")}.`;
    })
    .join(" ");
}

export function GraphNode({ run, node, box, tasks, current, tabIndex, onFocus, onResume }: Props) {
  const { name, icon, facts, about, isCommand, from } = describe(run, node);
  const latest = tasks.at(-1);
  const broke = current && run.progress?.state === "broken";
  const status = broke ? RUN_STATES.broken : latest && statusOf(latest);
  const Icon = status?.icon ?? icon;
  const tone = status?.tone ?? "grey";
  return (
    <li
      className="node"
      data-kind={node.kind}
      data-reached={latest !== undefined || !run.progress}
      aria-current={current && "step"}
      style={{ ...box, color: `var(--${tone === "grey" ? "muted" : tone})` }}
      onFocus={onFocus}
    >
      <button
        type="button"
        className="node-face"
        tabIndex={tabIndex}
        aria-disabled={!latest}
        aria-description={node.kind === "step" ? waysOut(run, node.step) : undefined}
        title={about}
        onClick={() => latest && openTask(latest)}
      >
        <span className="row">
          <Icon data-tone={tone} />
          <b className="grow clip">{name}</b>
          {status && (
            <span className="small figure" data-tone={tone}>
              {status.label}
              {tasks.length > 1 && <span className="muted"> · run {tasks.length}</span>}
            </span>
          )}
        </span>
        {about !== undefined && <span className={isCommand ? "clip mono" : "clip small"}>{about}</span>}
        <span className="clip small muted">{facts}</span>
      </button>
      {onResume && from && (
        <IconButton icon={Play} label={`Resume from ${from}`} tabIndex={tabIndex} onClick={() => onResume(from)} />
      )}
    </li>
  );
}
