// What a task's pass condition made of its result.

import "./review.css";
import { Check, CircleCheck, CircleHelp, CircleX, Contrast, X } from "lucide-react";
import type { Grade, Verdict } from "../api/generated";
import { Prose } from "../design/states";
import type { Status } from "../task/status";

const GRADES: Record<Grade, Status> = {
  valid: { label: "Valid", icon: CircleCheck, tone: "green" },
  partial: { label: "Partial", icon: Contrast, tone: "amber" },
  invalid: { label: "Invalid", icon: CircleX, tone: "red" },
  unknown: { label: "Unknown", icon: CircleHelp, tone: "grey" },
};

export function VerdictLine({ verdict: { grade, score, criteria } }: { verdict: Verdict }) {
  const { label, icon: Icon, tone } = GRADES[grade];
  return (
    <span className="row small">
      <Icon data-tone={tone} />
      <span className="figure">Verdict: {label}</span>
      <span className="muted figure">
        {[
          criteria.length > 0 && `${criteria.filter(({ met }) => met).length} of ${criteria.length} criteria met`,
          score !== null && `score ${score.toFixed(2)}`,
        ]
          .filter(Boolean)
          .join(" · ")}
      </span>
    </span>
  );
}

export function VerdictReport({ verdict }: { verdict: Verdict }) {
  return (
    <div className="verdict">
      <VerdictLine verdict={verdict} />
      {verdict.feedback && (
        <p className="verbatim">
          <Prose text={verdict.feedback} />
        </p>
      )}
      <ul>
        {verdict.criteria.map(({ criterion, met, feedback }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a judge may repeat a criterion
          <li key={index}>
            {met ? (
              <Check data-tone="green" role="img" aria-label="Met" />
            ) : (
              <X data-tone="red" role="img" aria-label="Not met" />
            )}
            <div className="verbatim">
              <p>{criterion}</p>
              <p className="muted small">
                <Prose text={feedback} />
              </p>
            </div>
          </li>
        ))}
      </ul>
    </div>
  );
}
