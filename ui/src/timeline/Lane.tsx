import type { Task } from "../api/generated";
import { dollars, duration } from "../design/figures";
import { select } from "../state/remembered";
import { StatusIcon } from "../task/status";
import { PHASES, type Phase, type Piece, type Range, timeIn } from "./spans";

export const percent = (length: number, { from, to }: Range) => `${(100 * length) / (to - from)}%`;

export function Marks({ at, range }: { at: { at: number }[]; range: Range }) {
  return at.map(({ at }) => <i key={at} className="mark" style={{ left: percent(at - range.from, range) }} />);
}

type Props = { task: Task; pieces: Piece[]; range: Range; marks: { at: number }[]; selected: boolean };

export function Lane({ task, pieces, range, marks, selected }: Props) {
  const spent = (phase: Phase) => (timeIn(pieces, phase) > 0 ? duration(timeIn(pieces, phase)) : "–");
  const told = (Object.keys(PHASES) as Phase[])
    .filter((phase) => timeIn(pieces, phase) > 0)
    .map((phase) => `${PHASES[phase]} ${spent(phase)}`);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list holds the focus and takes the keys
    <div
      id={`lane-${task.id}`}
      className="item lane"
      role="option"
      aria-selected={selected}
      onClick={() => select(task.id)}
    >
      <span className="row">
        <StatusIcon task={task} />
        <span className="clip" title={task.title}>
          {task.title}
        </span>
      </span>
      <span className="track" role="img" aria-label={told.join(", ") || "Just created"}>
        <Marks at={marks} range={range} />
        {pieces.map(({ phase, from, to }, index) => (
          <i
            // biome-ignore lint/suspicious/noArrayIndexKey: two pieces may start in the same millisecond
            key={index}
            data-phase={phase}
            title={`${PHASES[phase]} for ${duration(to - from)}`}
            style={{ left: percent(from - range.from, range), width: percent(to - from, range) }}
          />
        ))}
      </span>
      <span className="figure small">{spent("working")}</span>
      <span className="figure small muted">{task.usage.cost_usd === null ? "–" : dollars(task.usage.cost_usd)}</span>
    </div>
  );
}
