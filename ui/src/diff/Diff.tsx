import { FileDiff } from "lucide-react";
import { lazy } from "react";
import { Boundary, Empty } from "../design/states";
import type { Props } from "./DiffViewer";

const DiffViewer = lazy(() => import("./DiffViewer"));

export function Diff({ task, changes }: Props) {
  if (changes.files.length === 0)
    return <Empty icon={FileDiff} title="No changes" text="No file differs from where this task started." />;
  return (
    <Boundary what="the diff">
      <DiffViewer key={changes.submission} task={task} changes={changes} />
    </Boundary>
  );
}
