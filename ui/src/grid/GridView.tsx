import "./grid.css";
import { LayoutGrid, Maximize2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Task } from "../api/generated";
import { IconButton } from "../design/Button";
import { Empty } from "../design/states";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { StatusIcon, statusOf } from "../task/status";
import { TaskTerminal } from "../terminal/TaskTerminal";

export function GridView() {
  // The tile being typed in stays when its task ends, or the next keys would be shortcuts.
  const [focused, setFocused] = useState<string>();
  const running = useOverview().tasks.filter((task) => (task.alive && task.state === "running") || task.id === focused);
  if (running.length === 0)
    return (
      <Empty icon={LayoutGrid} title="No agent is running" text="Every running terminal appears here, side by side." />
    );
  return (
    <div className="scroll grid" data-columns={Math.min(4, Math.ceil(Math.sqrt(running.length)))}>
      {running.map((task) => (
        <Tile key={task.id} task={task} onFocus={(has) => setFocused(has ? task.id : undefined)} />
      ))}
    </div>
  );
}

function Tile({ task, onFocus }: { task: Task; onFocus(has: boolean): void }) {
  const tile = useRef<HTMLElement>(null);
  const [visible, setVisible] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setVisible(entries.at(-1)?.isIntersecting ?? false));
    if (tile.current) observer.observe(tile.current);
    return () => observer.disconnect();
  }, []);
  const { label, tone } = statusOf(task);
  return (
    <section
      ref={tile}
      className="tile"
      aria-label={task.title}
      onFocus={() => onFocus(true)}
      onBlur={() => onFocus(false)}
    >
      <header className="row">
        <StatusIcon task={task} />
        <span className="grow clip">{task.title}</span>
        {tone !== "blue" && (
          <span className="small figure" data-tone={tone}>
            {label}
          </span>
        )}
        <IconButton icon={Maximize2} label={`Open ${task.title}`} onClick={() => select(task.id, "terminal")} />
      </header>
      {visible && <TaskTerminal task={task} tile />}
    </section>
  );
}
