import "./grid.css";
import { LayoutGrid, Maximize2 } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Task } from "../api/generated";
import { IconButton } from "../design/Button";
import { Empty } from "../design/states";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { StatusIcon, statusOf } from "../task/status";
import { TaskTerminal } from "../terminal/TaskTerminal";
import { columnsFor } from "./columns";

const PADDING = 8;

export function GridView() {
  // The tile being typed in stays when its task ends, or the next keys would be shortcuts.
  const [focused, setFocused] = useState<string>();
  const running = useOverview().tasks.filter((task) => (task.alive && task.state === "running") || task.id === focused);
  if (running.length === 0)
    return (
      <Empty
        icon={LayoutGrid}
        title="No agent is open"
        text="The terminal of every agent that has started appears here, side by side."
      />
    );
  return (
    <Tiles count={running.length}>
      {running.map((task) => (
        <Tile key={task.id} task={task} onFocus={(has) => setFocused(has ? task.id : undefined)} />
      ))}
    </Tiles>
  );
}

function Tiles({ count, children }: { count: number; children: ReactNode }) {
  const grid = useRef<HTMLDivElement>(null);
  const [space, setSpace] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const box = grid.current;
    if (!box) return;
    // With its scroll bar, so that one appearing cannot change the count.
    const measure = () => setSpace({ width: box.offsetWidth - PADDING, height: box.offsetHeight - PADDING });
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  const gridTemplateColumns = `repeat(${columnsFor(count, space)}, minmax(0, 1fr))`;
  return (
    <div ref={grid} className="scroll grid" style={{ gridTemplateColumns }}>
      {children}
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
