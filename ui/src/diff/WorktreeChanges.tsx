import { FileDiff, RefreshCw } from "lucide-react";
import type { Task } from "../api/generated";
import { IconButton } from "../design/Button";
import { plural } from "../design/figures";
import { Empty, Pending } from "../design/states";
import { useRead } from "../state/queries";
import { Diff } from "./Diff";

/** What a task has changed, when it is not waiting for a decision. */
export function WorktreeChanges({ task }: { task: Task }) {
  const started = task.base !== null;
  const read = useRead(
    "changes",
    { task: task.id },
    { enabled: started, version: task.state, meta: { worktree: task.alive } },
  );
  if (!started) return <Empty icon={FileDiff} title="No changes" text="This task has not started." />;
  if (!read.data) return <Pending read={read} what="changes" />;
  const { submission, files } = read.data;
  return (
    <>
      <div className="bar muted small">
        <span className="grow">
          {plural(files.length, "file")} changed{" "}
          {submission === null ? "in the worktree, committed or not" : `in submission ${submission}`}
        </span>
        {submission === null && <IconButton icon={RefreshCw} label="Look again" onClick={() => read.refetch()} />}
      </div>
      <Diff task={task.id} changes={read.data} />
    </>
  );
}
