// What an answer should agree with: the task's plan, its earlier answers and the project's decisions.

import type { ProjectDecision, Task } from "../api/generated";
import { Button } from "../design/Button";
import { Pending, Refusal } from "../design/states";
import { Words } from "../design/Words";
import { useRead } from "../state/queries";
import { showView } from "../state/remembered";
import { Exchange } from "../task/Exchange";
import { talkOf } from "../task/exchanges";

export function PlanAndAnswers({ task }: { task: Task }) {
  const detail = useRead("task", { task: task.id });
  const decisions = useRead("decisions", {});
  const answers = detail.data ? talkOf(detail.data).answered.filter(({ answer }) => answer !== null) : [];
  const decided = decisions.data ?? [];
  return (
    <section className="pane inbox-aside" aria-label="Plan and answers">
      {detail.data ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className="scroll" tabIndex={0}>
          {answers.length > 0 && (
            <details className="settled">
              <summary>Earlier answers ({answers.length})</summary>
              {answers.map((answered, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: a question may be asked twice
                <Exchange key={index} {...answered} />
              ))}
            </details>
          )}
          {decided.length > 0 && (
            <details className="settled">
              <summary>Decisions for the project ({decided.length})</summary>
              {decided.map(({ id, question, text }) => (
                <Decision key={id} question={question} text={text} />
              ))}
              <Button onClick={() => showView("settings")}>Edit in Settings</Button>
            </details>
          )}
          <Refusal error={decisions.error} />
          <div className="inbox-plan">
            <p className="label clip">{task.plan ?? "Prompt"}</p>
            <Words text={detail.data.plan_text ?? detail.data.prompt} />
          </div>
        </div>
      ) : (
        <Pending read={detail} what="the plan" />
      )}
    </section>
  );
}

const Decision = ({ question, text }: Pick<ProjectDecision, "question" | "text">) => (
  <div>
    {question && (
      <div className="muted">
        <Words text={question} />
      </div>
    )}
    <p className="verbatim">{text}</p>
  </div>
);
