// What the agent was asked and told, to read the diff against.

import { ChevronRight } from "lucide-react";
import { lazy, type ReactNode } from "react";
import type { Submission, Task } from "../api/generated";
import { Elapsed } from "../design/figures";
import { Boundary, Pending } from "../design/states";
import { useRead } from "../state/queries";
import { SENDERS } from "../task/Messages";
import { CheckLog } from "./Check";
import { VerdictReport } from "./Verdict";

const Markdown = lazy(() => import("../design/Markdown"));

const Section = ({ title, children }: { title: string; children: ReactNode }) => (
  <details open>
    <summary className="row label">
      <ChevronRight />
      {title}
    </summary>
    {children}
  </details>
);

export function Details({ task, submission }: { task: Task; submission: Submission }) {
  const detail = useRead("task", { task: task.id });
  const evidence = task.submission?.number === submission.number ? task.evidence : null;
  const messages = detail.data?.messages.filter(({ receipt }) => receipt !== "withdrawn") ?? [];
  return (
    <aside className="review-details scroll" aria-label="Plan and messages">
      {task.verdict && task.submission?.number === submission.number && (
        <Section title="Gate">
          <VerdictReport verdict={task.verdict} />
        </Section>
      )}
      {submission.check?.verification && (
        <Section title="Check output">
          <CheckLog task={task} verification={submission.check.verification} />
        </Section>
      )}
      {evidence?.new_tests_run && (
        <Section title="New tests on the old code">
          <CheckLog task={task} verification={evidence.new_tests_run} />
        </Section>
      )}
      {evidence?.old_tests_run && (
        <Section title="Old tests on the new code">
          <CheckLog task={task} verification={evidence.old_tests_run} />
        </Section>
      )}
      {messages.length > 0 && (
        <Section title="Answers and messages">
          <ol className="stack">
            {messages.toReversed().map(({ id, from, text, created_at }) => (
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
      <Section title={task.plan ? "Plan" : "Prompt"}>
        <Boundary what="the prompt">
          {detail.data ? <Markdown text={detail.data.prompt} /> : <Pending read={detail} what="the prompt" />}
        </Boundary>
      </Section>
    </aside>
  );
}
