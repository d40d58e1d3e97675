import { CheckCheck, CircleX, CornerUpLeft, GitCompareArrows, SquareTerminal } from "lucide-react";
import type { Radar, Task } from "../api/generated";
import { Queue } from "../app/Queue";
import { Button } from "../design/Button";
import { LineCounts, plural } from "../design/figures";
import { Empty, Notice } from "../design/states";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { actionsFor } from "../task/actions";
import { hasLineage, Lineage } from "../task/Lineage";
import { ServerBar } from "../task/ServerBar";
import { StatusIcon, sentence } from "../task/status";
import { Facts } from "../task/TaskHeader";
import { TaskTools } from "../task/TaskTools";
import { refusesMessage } from "./commitMessage";
import { Landings } from "./Landings";
import { SubmissionReview } from "./SubmissionReview";
import { useRadar } from "./useRadar";
import { useReviewQueue } from "./useReviewQueue";
import { CameBack, Flag } from "./Warnings";

/** A diff needs more of the window's width than other queues' items do. */
const LIST_FROM = 2100;

export function ReviewView() {
  const radar = useRadar().data;
  const { waiting, cursor } = useReviewQueue(useOverview().tasks, radar?.order);
  const task = cursor.current;
  return (
    <div className="pane review-view">
      {task?.submission ? (
        <Queue
          label="To review"
          besideFrom={LIST_FROM}
          items={waiting}
          cursor={cursor}
          row={(task) => <Waiting task={task} radar={radar} />}
        >
          <header className="task-header review-header">
            <div className="row">
              <StatusIcon task={task} />
              <h1 className="grow clip" title={task.title}>
                {task.title}
              </h1>
              <TaskTools key={task.id} task={task} more={actionsFor(task).filter(({ short }) => short !== "Review")}>
                <Button kind="quiet" icon={SquareTerminal} onClick={() => select(task.id, "terminal")}>
                  Open task
                </Button>
              </TaskTools>
            </div>
          </header>
          <ServerBar task={task} />
          <Flag task={task} />
          <SubmissionReview key={task.id} task={task} latest={task.submission} above={<Standing task={task} />} />
        </Queue>
      ) : (
        <Empty
          icon={CheckCheck}
          title="Nothing to review"
          text="Work that is sent to review waits here. Nothing lands until you approve it."
        />
      )}
      <Landings roomy={!task} />
    </div>
  );
}

const Standing = ({ task }: { task: Task }) => (
  <>
    {task.reason && !refusesMessage(task, task.reason) && <Notice title={sentence(task.reason) ?? ""} />}
    <CameBack task={task} />
    <div className="review-facts">
      <Facts task={task} />
      {hasLineage(task) && <Lineage task={task} />}
    </div>
  </>
);

function Waiting({ task: { id, title, submission, sent_back, evidence }, radar }: { task: Task; radar?: Radar }) {
  const conflicts = radar?.conflicts.find(({ task }) => task === id);
  return (
    <>
      <div className="grow">
        <p className="clip">{title}</p>
        {submission && (
          <p className="muted small">
            {plural(submission.stat.files, "file")} <LineCounts {...submission.stat} />
          </p>
        )}
      </div>
      {sent_back && <CornerUpLeft data-tone="amber" role="img" aria-label="Came back" />}
      {submission?.check?.passed === false && <CircleX data-tone="red" role="img" aria-label="Check failed" />}
      {evidence?.old_tests === "fail" && <CircleX data-tone="red" role="img" aria-label="Old tests fail" />}
      {conflicts && (
        <GitCompareArrows
          data-tone={conflicts.with_target.length > 0 ? "red" : "amber"}
          role="img"
          aria-label="Conflicts"
        />
      )}
    </>
  );
}
