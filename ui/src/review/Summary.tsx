// What an agent says of its work, and what speaks for it.

import "./review.css";
import type { Submission, Task } from "../api/generated";
import { Words } from "../design/Words";
import { Attachments } from "../task/Attachments";
import { CheckVerdict } from "./Check";
import { EvidenceLines, NoCheck } from "./Evidence";
import { OpinionLine } from "./Opinion";
import { VerdictLine } from "./Verdict";

/** With no `submission`, the task had nothing to land. */
type Props = { task: Task; submission: Submission | null; onOutput(): void };

export function Summary({ task, submission, onOutput }: Props) {
  // The task's evidence, verdict and attachments are those of its latest report.
  const isLatest = task.submission?.number === submission?.number;
  const text = submission ? submission.summary : task.summary;
  return (
    <div className="summary">
      {text ? <Words text={text} /> : <p className="muted">The agent gave no summary.</p>}
      {submission?.check && (
        <button type="button" title="Show its output" onClick={onOutput}>
          <CheckVerdict check={submission.check} />
        </button>
      )}
      {submission && !submission.check && <NoCheck />}
      {task.evidence && isLatest && <EvidenceLines evidence={task.evidence} onOpen={onOutput} />}
      {submission?.opinion && <OpinionLine opinion={submission.opinion} />}
      {task.verdict && isLatest && (
        <button type="button" title="Show its feedback" onClick={onOutput}>
          <VerdictLine verdict={task.verdict} />
        </button>
      )}
      {isLatest && <Attachments task={task} />}
    </div>
  );
}
