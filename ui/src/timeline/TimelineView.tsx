import "./timeline.css";
import { ChartGantt } from "lucide-react";
import { useEffect, useState } from "react";
import { BINDINGS } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { duration } from "../design/figures";
import { Empty, Pending } from "../design/states";
import { byId, VirtualList } from "../design/VirtualList";
import { RunsMenu } from "../pipeline/RunsMenu";
import { useCursor } from "../state/cursor";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { useHistory } from "./history";
import { Lane, percent } from "./Lane";
import { type History, PHASES, type Phase, ticks, timeIn, within } from "./spans";

const PERIODS = [
  ["All", Infinity],
  ["Day", 86_400_000],
  ["Hour", 3_600_000],
  ["10 min", 600_000],
] as const;
const SHORTEST_MS = 5000;
const ROOMY = 1500;

export default function TimelineView() {
  const read = useHistory();
  const { tasks } = useOverview();
  if (tasks.length === 0) {
    const text = "Each task gets a bar that shows when it was queued, working, waiting for an answer and in review.";
    return <Empty icon={ChartGantt} title="Nothing has run yet" text={text} />;
  }
  return read.data ? <Chart history={read.data} /> : <Pending read={read} what="the timeline" />;
}

function Chart({ history }: { history: History }) {
  const { tasks } = useOverview();
  const [period, setPeriod] = useState<number>(Infinity);
  const [, redraw] = useState(0);

  const now = Date.now();
  const all = [...history.spans.values()];
  const first = all.reduce((first, spans) => Math.min(first, spans[0]?.from ?? now), now);
  const last = all.reduce((last, spans) => Math.max(last, spans.at(-1)?.to ?? now), first);
  const from = Math.max(first, now - period);
  const lived = { from, to: period === Infinity ? last : now };
  const range = { from, to: Math.max(lived.to, from + SHORTEST_MS) };
  // No more often than a bar would visibly grow.
  const redrawMs = Math.min(30_000, Math.max(1000, (range.to - from) / 500));
  useEffect(() => {
    const timer = setTimeout(() => redraw(now), redrawMs);
    return () => clearTimeout(timer);
  }, [now, redrawMs]);

  const lanes = tasks
    .map((task) => ({ id: task.id, task, pieces: within(history.spans.get(task.id) ?? [], lived) }))
    .filter(({ pieces }) => pieces.length > 0);
  const everything = lanes.flatMap(({ pieces }) => pieces);
  const marks = ticks(range, window.innerWidth < ROOMY ? 5 : 10);

  const { current, index, moveTo } = useCursor(lanes);
  useCommands([
    { ...BINDINGS.next, run: () => moveTo(index + 1) },
    { ...BINDINGS.previous, run: () => moveTo(index - 1) },
    { label: "Open the task", group: "Task", key: "Enter", when: !!current, run: () => current && select(current.id) },
    ...PERIODS.map(([name, length], at) => ({
      label: `Timeline: ${name}`,
      group: "Go to",
      key: `${at + 1}`,
      run: () => setPeriod(length),
    })),
  ]);
  const moves: Record<string, number> = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: lanes.length - 1 };

  return (
    <div className="pane timeline">
      <header className="bar">
        <h1 className="grow">Timeline</h1>
        <RunsMenu />
        <div className="segments">
          {PERIODS.map(([name, length]) => (
            <button key={name} type="button" aria-pressed={period === length} onClick={() => setPeriod(length)}>
              {name}
            </button>
          ))}
        </div>
      </header>
      <div className="lane axis label" aria-hidden>
        <span>Task</span>
        <span className="track">
          {marks.map(({ at, label }) => (
            <time key={at} style={{ left: percent(at - from, range) }}>
              {label}
            </time>
          ))}
        </span>
        <span className="figure">Worked</span>
        <span className="figure">Cost</span>
      </div>
      {lanes.length === 0 ? (
        <Empty icon={ChartGantt} title="Nothing ran in this period" text="Choose a longer one." />
      ) : (
        <VirtualList
          className="lanes"
          role="listbox"
          aria-label="Timeline"
          aria-activedescendant={current && `lane-${current.id}`}
          tabIndex={0}
          onKeyDown={(event) => {
            const to = moves[event.key];
            if (to === undefined) return;
            event.preventDefault();
            moveTo(to);
          }}
          items={lanes}
          keyOf={byId}
          rowHeight={28}
          reveal={current?.id}
        >
          {({ task, pieces }, at) => (
            <Lane task={task} pieces={pieces} range={range} marks={marks} selected={at === index} />
          )}
        </VirtualList>
      )}
      <ul className="footer legend" aria-label="Time across all tasks">
        {(Object.keys(PHASES) as Phase[]).map((phase) => (
          <li key={phase} className="row">
            <i data-phase={phase} />
            {PHASES[phase]} <span className="muted figure">{duration(timeIn(everything, phase))}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
