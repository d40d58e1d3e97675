import { Check } from "lucide-react";
import type { SentComment } from "../api/generated";
import { spell } from "../commands/keys";
import { Button } from "../design/Button";
import { REVIEW_KEYS } from "../review/keys";
import { resolveComment } from "./notes";
import { shownText } from "./patch";

type Props = {
  task: string;
  comment: SentComment;
  /** Its line is not the row above it. */
  adrift: boolean;
  isCurrent: boolean;
  /** Brings its line into the diff, if that can be done. */
  onShowLine?(): void;
};

/** A comment that the agent has been sent. It stays until the human resolves it. */
export function SentCard({ task, comment, adrift, isCurrent, onShowLine }: Props) {
  const { line, line_changed, quote, submission, text } = comment;
  return (
    <div className="diff-comment sent" aria-current={isCurrent || undefined}>
      <div className="row">
        <span className="clip muted small">
          {!!line && `Line ${line} · `}sent on submission {submission}
        </span>
        {!!line && (
          <span className="tag" data-tone={line_changed ? "blue" : "amber"}>
            {line_changed ? "Line changed" : "Line not changed"}
          </span>
        )}
        <span className="grow" />
        {adrift && !!line && onShowLine && (
          <Button kind="quiet" onClick={onShowLine}>
            Show the line
          </Button>
        )}
        <Button
          kind="quiet"
          icon={Check}
          keys={isCurrent ? spell(REVIEW_KEYS.resolve) : undefined}
          onClick={() => resolveComment(task, comment)}
        >
          Resolve
        </Button>
      </div>
      {(adrift || line_changed) && quote.trim() !== "" && (
        <p className="diff-quote small">
          <span className="muted figure">{line_changed || !line ? "It was" : "It is"}</span>
          <code>{shownText({ text: quote.trim() })}</code>
        </p>
      )}
      <p className="verbatim">{text}</p>
    </div>
  );
}
