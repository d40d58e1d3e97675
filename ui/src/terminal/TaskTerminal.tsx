import { Hourglass, SquareTerminal } from "lucide-react";
import { Boundary, Empty } from "../design/states";
import { NoWorktree } from "../task/NoWorktree";
import { sentence } from "../task/status";
import { LiveTerminal, type Props } from "./LiveTerminal";

/** The task's terminal, or why it has none. */
export function TaskTerminal({ task, tile, shell }: Props) {
  if (shell && task.worktree === null) return <NoWorktree task={task} title="No worktree for a shell" />;
  if (shell && task.state === "queued" && task.run === 0)
    return <Empty icon={SquareTerminal} title="No worktree for a shell" text="It is made when the task starts." />;
  if (shell || task.run > 0) {
    return (
      <Boundary what="the terminal">
        <LiveTerminal key={`${task.id}:${shell}`} task={task} tile={tile} shell={shell} />
      </Boundary>
    );
  }
  if (task.state === "queued") return <Empty icon={Hourglass} title="Waiting to start" text={sentence(task.reason)} />;
  if (task.state === "running")
    return <Empty icon={SquareTerminal} title="Starting" text="Its worktree is being made." />;
  const text = task.submission
    ? "No agent ran for this task. See its changes and checks."
    : "This task’s agent never started.";
  return <Empty icon={SquareTerminal} title="No terminal" text={text} />;
}
