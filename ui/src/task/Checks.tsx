import { ListChecks } from "lucide-react";
import type { Submission, Task } from "../api/generated";
import { Elapsed } from "../design/figures";
import { Empty, Pending } from "../design/states";
import { CheckLog, CheckVerdict } from "../review/Check";
import { VerdictReport } from "../review/Verdict";
import { useRead } from "../state/queries";
import { ranNoAgent } from "./purpose";

/** The gate's verdict, every submission's check, and the output of the latest. */
export function Checks({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  if (!detail.data) return <Pending read={detail} what="checks" />;
  const { submissions } = detail.data;
  const checked = task.state === "checking" || submissions.some(({ check }) => check);
  if (!checked && !task.verdict) {
    return (
      <Empty
        icon={ListChecks}
        title="No check has run"
        text="If the project or the task has a check command, Coppice runs it on each submission and again before landing."
      />
    );
  }
  return (
    <div className="pane checks">
      {task.verdict && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section aria-label="Verdict" tabIndex={0}>
          <VerdictReport verdict={task.verdict} />
        </section>
      )}
      {checked && <Submissions task={task} submissions={submissions} />}
      {(checked || ranNoAgent(task)) && (
        <>
          <h2 className="label">Output of the latest run</h2>
          <CheckLog task={task} />
        </>
      )}
    </div>
  );
}

function Submissions({ task, submissions }: { task: Task; submissions: Submission[] }) {
  const checking = task.state === "checking";
  return (
    <ol>
      {submissions.toReversed().map(({ number, check, created_at }, index) => (
        <li key={number} className="row small">
          <span className="label figure">Submission {number}</span>
          <span className="grow">
            {check ? <CheckVerdict check={check} /> : checking && index === 0 ? "Checking…" : "Not checked"}
          </span>
          <span className="muted figure">
            <Elapsed since={created_at} /> ago
          </span>
        </li>
      ))}
    </ol>
  );
}
