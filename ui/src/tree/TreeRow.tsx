import {
  ChevronDown,
  ChevronRight,
  Flag,
  GitCompareArrows,
  Layers,
  Square,
  SquareCheck,
  SquareMinus,
  Workflow,
} from "lucide-react";
import type { MouseEvent } from "react";
import type { Batch, Join, Slots, Task } from "../api/generated";
import { LineCounts, plural } from "../design/figures";
import { Prose } from "../design/states";
import { RUN_STATES } from "../pipeline/states";
import { StatusIcon } from "../task/status";
import { describeLimit, detailOf, Marks } from "./progress";
import type { Row } from "./rows";

const INDENT = 14;

type Props = {
  row: Row;
  clash?: string;
  isCursor: boolean;
  /** Undefined unless several tasks are being selected. */
  tick?: boolean | "mixed";
  onClick(event: MouseEvent): void;
};

export function TreeRow({ row, clash, isCursor, tick, onClick }: Props) {
  const Chevron = row.open ? ChevronDown : ChevronRight;
  const Tick = tick === "mixed" ? SquareMinus : tick ? SquareCheck : Square;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
    <div
      id={`row-${row.key}`}
      className="item tree-row"
      role="treeitem"
      aria-level={row.depth + 1}
      aria-selected={tick === undefined ? isCursor : tick === true}
      data-cursor={isCursor || undefined}
      aria-expanded={row.open}
      style={{ paddingLeft: 8 + row.depth * INDENT }}
      onClick={onClick}
    >
      {tick !== undefined && <Tick className="tick" data-on={tick !== false} />}
      {row.kind === "task" && <TaskLine task={row.task} clash={clash} />}
      {row.kind === "batch" && <BatchLine batch={row.batch} />}
      {row.kind === "fold" && (
        <>
          <Chevron data-tone="grey" />
          <span className="muted figure">
            {row.fold === "supporting" ? supporting(row.tasks) : `${row.tasks.length} ${row.fold}`}
          </span>
          {row.fold === "queued" && !row.open && (
            <span className="muted small clip" title={row.tasks[0]?.reason ?? undefined}>
              · {row.tasks[0]?.reason}
            </span>
          )}
        </>
      )}
      {row.kind !== "fold" && row.open !== undefined && (
        <span className="chevron">
          <Chevron />
        </span>
      )}
    </div>
  );
}

const groupDetail = (kind: string, slots: Slots | null) => (slots ? `${kind} · ${describeLimit(slots)}` : kind);

function supporting(tasks: Task[]) {
  const isRun = tasks.some(({ purpose }) => purpose === "step");
  return plural(tasks.length, isRun ? "past step" : "supporting task");
}

const JOINS: Record<Join, string> = { all: "Batch", any: "Race", best: "Contest" };

function BatchLine({ batch: { title, pipeline, join, winner, slots } }: { batch: Batch }) {
  if (!pipeline) {
    return (
      <>
        <Layers data-tone="grey" />
        <Lines title={title} detail={winner ? `${JOINS[join]} · decided` : groupDetail(JOINS[join], slots)} strong />
      </>
    );
  }
  const { label, tone } = RUN_STATES[pipeline.state];
  return (
    <>
      <Workflow data-tone={tone} />
      <Lines
        title={title}
        detail={`Pipeline · ${label.toLowerCase()}${pipeline.result ? "" : ` at ${pipeline.step}`}`}
        strong
      />
    </>
  );
}

function TaskLine({ task, clash }: { task: Task; clash?: string }) {
  const leads = task.role === "coordinator" && task.state !== "closed";
  return (
    <>
      <StatusIcon task={task} />
      <Lines
        title={task.title}
        detail={leads ? groupDetail("Coordinator", task.slots) : detailOf(task)}
        strong={leads}
      />
      {clash && (
        <GitCompareArrows data-tone="amber" role="img" aria-label={clash}>
          <title>{clash}</title>
        </GitCompareArrows>
      )}
      {task.flag && (
        <Flag data-tone="red" role="img" aria-label="Reached the target unapproved">
          <title>{task.flag}</title>
        </Flag>
      )}
      <Marks task={task} />
      {task.reverted && <span className="tag muted">Reverted</span>}
      {task.state === "review" && task.submission && <LineCounts {...task.submission.stat} />}
    </>
  );
}

const Lines = ({ title, detail, strong }: { title: string; detail: string | null; strong: boolean }) => (
  <div className="grow">
    <p className={strong ? "clip strong" : "clip"} title={title}>
      {title}
    </p>
    {detail && (
      <p className="clip muted small" title={detail}>
        <Prose text={detail} />
      </p>
    )}
  </div>
);
