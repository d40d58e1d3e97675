import { FolderX } from "lucide-react";
import type { Task } from "../api/generated";
import { Button } from "../design/Button";
import { Empty } from "../design/states";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { whereItWent } from "./purpose";

export function NoWorktree({ task, title }: { task: Task; title: string }) {
  const went = whereItWent(task, useOverview().tasks);
  const heir = went?.heir;
  return (
    <Empty icon={FolderX} title={title} text={went ? went.text : "Restore the task to get it back."}>
      {heir && <Button onClick={() => select(heir.id)}>Go to that task</Button>}
    </Empty>
  );
}
