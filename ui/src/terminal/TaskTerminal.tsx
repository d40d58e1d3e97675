import { Hourglass, SquareTerminal } from "lucide-react";
import { lazy } from "react";
import { Boundary, Empty } from "../design/states";
import { sentence } from "../task/status";
import type { Props } from "./LiveTerminal";

const LiveTerminal = lazy(() => import("./LiveTerminal"));

/** The task's terminal, or why it has none. */
export function TaskTerminal({ task, tile }: Props) {
  if (task.run > 0) {
    return (
      <Boundary what="the terminal">
        <LiveTerminal key={task.id} task={task} tile={tile} />
      </Boundary>
    );
  }
  if (task.state === "queued") return <Empty icon={Hourglass} title="Waiting to start" text={sentence(task.reason)} />;
  if (task.state === "running")
    return <Empty icon={SquareTerminal} title="Starting" text="Its worktree is being made." />;
  return <Empty icon={SquareTerminal} title="No terminal" text="This task’s agent never started." />;
}
