// What the agent was asked and told, and what its checks printed, to read the diff against.

import { ChevronRight } from "lucide-react";
import { lazy, type ReactNode } from "react";
import type { Submission, Task } from "../api/generated";
import { Elapsed } from "../design/figures";
import { Boundary, Pending } from "../design/states";
import { useRead } from "../state/queries";
import { Exchange } from "../task/Exchange";
import { talkOf } from "../task/exchanges";
import { SENDERS } from "../task/Messages";
import { CheckLog } from "./Check";
import { VerdictReport } from "./Verdict";

const Markdown = lazy(() => import("../design/Markdown"));

export type Page = "plan" | "checks";

const Section = ({ title, open = true, children }: { title: string; open?: boolean; children: ReactNode }) => (
  <details open={open}>
    <summary className="row label">
      <ChevronRight />
      {title}
    </summary>
    {children}
  </details>
);

type Props = { task: Task; submission: Submission; page: Page; onPage(page: Page): void };

export function Details({ task, submission, page, onPage }: Props) {
  const checks = checksOf(task, submission);
  const showsChecks = page === "checks" && checks.length > 0;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <aside className="review-details scroll" aria-label="Plan and answers" tabIndex={0}>
      {checks.length > 0 && (
        <div className="segments">
          <button type="button" aria-pressed={!showsChecks} onClick={() => onPage("plan")}>
            Plan and answers
          </button>
          <button type="button" aria-pressed={showsChecks} onClick={() => onPage("checks")}>
            Check output
          </button>
        </div>
      )}
      {showsChecks ? (
        checks.map(({ title, content }) => (
          <Section key={title} title={title}>
            {content}
          </Section>
        ))
      ) : (
        <PlanAndAnswers task={task} />
      )}
    </aside>
  );
}

function checksOf(task: Task, submission: Submission) {
  const { evidence, verdict } =
    task.submission?.number === submission.number ? task : { evidence: null, verdict: null };
  const log = (verification?: number | null) => !!verification && <CheckLog task={task} verification={verification} />;
  return [
    { title: "Pass condition", content: verdict && <VerdictReport verdict={verdict} /> },
    { title: "The check", content: log(submission.check?.verification) },
    { title: "New tests on the old code", content: log(evidence?.new_tests_run) },
    { title: "Old tests on the new code", content: log(evidence?.old_tests_run) },
  ].filter(({ content }) => content);
}

function PlanAndAnswers({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  if (!detail.data) return <Pending read={detail} what="the plan" />;
  const { plan_text, prompt } = detail.data;
  const { answered, others } = talkOf(detail.data);
  return (
    <Boundary what="the plan">
      {answered.length > 0 && (
        <Section title="Questions and answers">
          <div className="stack">
            {answered.map((exchange, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: an agent may ask the same thing twice
              <Exchange key={index} {...exchange} />
            ))}
          </div>
        </Section>
      )}
      <Section title={plan_text ? "Plan" : "Prompt"}>
        <Markdown text={plan_text || prompt} />
      </Section>
      {others.length > 0 && (
        <Section title="Messages to the agent">
          <ol className="stack">
            {others.toReversed().map(({ id, from, text, created_at }) => (
              <li key={id}>
                <p className="small">
                  <strong>{SENDERS[from]}</strong>{" "}
                  <span className="muted">
                    <Elapsed since={created_at} /> ago
                  </span>
                </p>
                <p className="verbatim">{text}</p>
              </li>
            ))}
          </ol>
        </Section>
      )}
      {plan_text && (
        <Section title="The whole prompt" open={false}>
          <Markdown text={prompt} />
        </Section>
      )}
    </Boundary>
  );
}
