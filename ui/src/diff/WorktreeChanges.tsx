import { FileDiff } from "lucide-react";
import { explain } from "../api/errors";
import type { Task } from "../api/generated";
import { Button } from "../design/Button";
import { Empty, Notice, Pending } from "../design/states";
import { Summary } from "../review/Summary";
import { Conflicts, TestsRemoved } from "../review/Warnings";
import { showTab } from "../state/remembered";
import { NoWorktree } from "../task/NoWorktree";
import { Diff } from "./Diff";
import { hasChanges, useLiveChanges } from "./useLiveChanges";

/** What a task has changed, when it is not waiting for a decision. */
export function WorktreeChanges({ task }: { task: Task }) {
  const { read, stalled } = useLiveChanges(task);
  if (task.base === null) return <Empty icon={FileDiff} title="No changes" text="This task has not started." />;
  if (!hasChanges(task)) return <NoWorktree task={task} title="No changes were kept" />;
  if (!read.data) return <Pending read={read} what="changes" />;
  const { submission, head, files } = read.data;
  const live = submission === null;
  const hasReported = !live || task.state === "done";
  return (
    <>
      {stalled !== null && (
        <Notice error title="These changes are no longer live" text={explain(stalled).message}>
          <Button onClick={() => read.refetch()}>Try again</Button>
        </Notice>
      )}
      <Diff
        task={task.id}
        changes={read.data}
        lead={
          <div className="review-lead">
            <TestsRemoved files={files} />
            {(live || task.state === "landing") && <Conflicts task={task} head={head} />}
            {hasReported && <Summary task={task} submission={task.submission} onOutput={() => showTab("checks")} />}
          </div>
        }
        scope={
          <span className="tag" data-tone={live ? "blue" : "grey"} title={live ? "Committed or not" : undefined}>
            {live ? "Live worktree" : `Submission ${submission}`}
          </span>
        }
      />
    </>
  );
}
