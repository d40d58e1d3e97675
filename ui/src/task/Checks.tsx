import { ListChecks } from "lucide-react";
import { useState } from "react";
import type { Occasion, Submission, Task, Verification } from "../api/generated";
import { Elapsed } from "../design/figures";
import { Empty, Pending } from "../design/states";
import { CheckLog, CheckVerdict } from "../review/Check";
import { EvidenceLines } from "../review/Evidence";
import { VerdictReport } from "../review/Verdict";
import { useRead } from "../state/queries";

const OCCASIONS: Record<Occasion, (submission: number | null) => string> = {
  worktree: () => "Its worktree",
  submission: (number) => `Submission ${number ?? 1}`,
  gate: () => "Pass condition",
  new_tests: () => "New tests, old code",
  old_tests: () => "Old tests, new code",
  baseline: () => "For comparison",
  trial: () => "Trial",
  landing: (number) => `Landing of ${number}`,
};

/** The pass condition's verdict, and every run of a check, each with its own output. */
export function Checks({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  const [chosen, choose] = useState<number>();
  if (!detail.data) return <Pending read={detail} what="checks" />;
  const { submissions, verifications } = detail.data;
  const unlogged = submissions.filter(({ check }) => check && !check.verification);
  const shown = verifications.find(({ id }) => id === chosen) ?? verifications.at(-1);
  const checking = task.state === "checking";
  if (!checking && !shown && unlogged.length === 0 && !task.verdict) {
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
      {task.evidence && (
        <EvidenceLines
          evidence={task.evidence}
          onOpen={() => choose(task.evidence?.new_tests_run ?? task.evidence?.old_tests_run ?? undefined)}
        />
      )}
      <ol>
        {checking && <li className="row small muted">Checking…</li>}
        {verifications.toReversed().map((run) => (
          <Run key={run.id} run={run} isShown={run === shown} show={() => choose(run.id)} />
        ))}
        {unlogged.toReversed().map((submission) => (
          <Unlogged key={submission.number} submission={submission} />
        ))}
      </ol>
      {(shown || unlogged.length > 0) && (
        <>
          <h2 className="label">
            Output: {shown ? OCCASIONS[shown.occasion](shown.submission) : "the last command that ran"}
          </h2>
          <CheckLog task={task} verification={shown?.id} />
        </>
      )}
    </div>
  );
}

function Run({ run, isShown, show }: { run: Verification; isShown: boolean; show: () => void }) {
  return (
    <li>
      <button type="button" className="row small" aria-pressed={isShown} onClick={show}>
        <span className="label figure">{OCCASIONS[run.occasion](run.submission)}</span>
        <span className="grow">
          <CheckVerdict check={run} what={run.is_setup ? "Setup" : "Check"} shouldFail={run.occasion === "new_tests"} />
        </span>
        <span className="muted figure">
          <Elapsed since={run.created_at} /> ago
        </span>
      </button>
    </li>
  );
}

/** A check whose own output was not kept. */
function Unlogged({ submission: { number, check, created_at } }: { submission: Submission }) {
  return (
    <li className="row small">
      <span className="label figure">Submission {number}</span>
      <span className="grow">{check && <CheckVerdict check={check} />}</span>
      <span className="muted figure">
        <Elapsed since={created_at} /> ago
      </span>
    </li>
  );
}
