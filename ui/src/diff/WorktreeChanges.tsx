import { FileDiff } from "lucide-react";
import { explain } from "../api/errors";
import type { Task } from "../api/generated";
import { Button } from "../design/Button";
import { Empty, Notice, Pending } from "../design/states";
import { Conflicts, TestsRemoved } from "../review/Warnings";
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
  return (
    <>
      {stalled !== null && (
        <Notice error title="These changes are no longer live" text={explain(stalled).message}>
          <Button onClick={() => read.refetch()}>Try again</Button>
        </Notice>
      )}
      {(live || task.state === "landing") && <Conflicts task={task} head={head} />}
      <TestsRemoved files={files} />
      <Diff
        task={task.id}
        changes={read.data}
        scope={
          <span className="tag" data-tone={live ? "blue" : "grey"} title={live ? "Committed or not" : undefined}>
            {live ? "Live worktree" : `Submission ${submission}`}
          </span>
        }
      />
    </>
  );
}
