import { lazy } from "react";
import type { Task } from "../api/generated";
import { Boundary, Pending } from "../design/states";
import { useRead } from "../state/queries";

const Markdown = lazy(() => import("../design/Markdown"));

/** With `planOnly`, the instruction around a plan is left out. */
export function Prompt({ task, planOnly = false }: { task: Task; planOnly?: boolean }) {
  const detail = useRead("task", { task: task.id });
  if (!detail.data) return <Pending read={detail} what="the prompt" />;
  return (
    <Boundary what="the prompt">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="scroll" tabIndex={0}>
        <Markdown text={(planOnly && detail.data.plan_text) || detail.data.prompt} />
      </div>
    </Boundary>
  );
}
