// One submission and the decision on it. An approval names the submission whose diff is on screen,
// and a newer one never takes its place unasked.

import "./review.css";
import { useState } from "react";
import type { Submission, Task } from "../api/generated";
import { Button } from "../design/Button";
import { Notice, Pending, Prose } from "../design/states";
import { Diff } from "../diff/Diff";
import { useRead } from "../state/queries";
import { Check } from "./Check";
import { Decision } from "./Decision";

export function SubmissionReview({ task, latest }: { task: Task; latest: Submission }) {
  const [first, setFirst] = useState(latest);
  const replaced = first.number !== latest.number;
  const shown = replaced ? first : latest;
  const read = useRead(
    "changes",
    { task: task.id },
    { version: shown.number, enabled: !replaced, staleTime: Infinity },
  );
  const changes = read.data?.submission === shown.number ? read.data : undefined;
  return (
    <div className="pane">
      {replaced && (
        <Notice title="The agent has submitted newer work" text={`This is still submission ${shown.number}.`}>
          <Button onClick={() => setFirst(latest)}>Show submission {latest.number}</Button>
        </Notice>
      )}
      <div className="summary">
        <p className={shown.summary ? "verbatim" : "muted"}>
          <Prose text={shown.summary || "The agent gave no summary."} />
        </p>
        {shown.check && <Check task={task.id} submission={shown.number} check={shown.check} />}
      </div>
      {changes ? <Diff task={task.id} changes={changes} /> : <Pending read={read} what="the diff" />}
      <Decision key={shown.number} task={task} submission={shown} approvable={changes !== undefined && !replaced} />
    </div>
  );
}
