import { CheckCheck, SquareTerminal } from "lucide-react";
import { Queue } from "../app/Queue";
import { Button } from "../design/Button";
import { LineCounts, plural } from "../design/figures";
import { Empty, Notice } from "../design/states";
import { useCursor } from "../state/cursor";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { StatusIcon, sentence } from "../task/status";
import { Facts } from "../task/TaskHeader";
import { SubmissionReview } from "./SubmissionReview";

export function ReviewView() {
  const waiting = useOverview().tasks.filter(({ state }) => state === "review");
  const cursor = useCursor(waiting);
  const task = cursor.current;
  if (!task?.submission) {
    return (
      <Empty
        icon={CheckCheck}
        title="Nothing to review"
        text="Finished work waits here. Nothing lands until you approve it."
      />
    );
  }
  return (
    <Queue
      label="To review"
      items={waiting}
      cursor={cursor}
      row={({ title, submission }) => (
        <div className="grow">
          <p className="clip">{title}</p>
          {submission && (
            <p className="muted small">
              {plural(submission.stat.files, "file")} <LineCounts {...submission.stat} />
            </p>
          )}
        </div>
      )}
    >
      <header className="task-header">
        <div className="row">
          <StatusIcon task={task} />
          <h1 className="grow clip">{task.title}</h1>
          <Button kind="quiet" icon={SquareTerminal} onClick={() => select(task.id, "terminal")}>
            Open task
          </Button>
        </div>
        <Facts task={task} />
      </header>
      {task.reason && <Notice title={sentence(task.reason) ?? ""} />}
      <SubmissionReview key={task.id} task={task} latest={task.submission} />
    </Queue>
  );
}
