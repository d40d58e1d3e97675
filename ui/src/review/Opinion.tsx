// A second agent's reading of a submission. Its findings reach the author only if the human keeps them.

import { CircleCheck, CircleHelp, MessageSquareWarning } from "lucide-react";
import type { Comment, Opinion } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { plural } from "../design/figures";
import { Prose } from "../design/states";
import { removeComment } from "../diff/Comments";
import { saveComment } from "../diff/notes";
import { useSettled } from "../state/cursor";
import { Line } from "./Evidence";

export function OpinionLine({ opinion: { agent, problem, summary, findings } }: { opinion: Opinion }) {
  if (problem) {
    const note = `${problem} ${summary}`;
    return <Line status={{ label: `No second opinion from ${agent}`, icon: CircleHelp, tone: "amber" }} note={note} />;
  }
  return findings.length === 0 ? (
    <Line status={{ label: `${agent} found nothing`, icon: CircleCheck, tone: "green" }} note={summary} />
  ) : (
    <Line
      status={{
        label: `${agent} has ${plural(findings.length, "finding")}`,
        icon: MessageSquareWarning,
        tone: "amber",
      }}
      note={summary}
    />
  );
}

export function NextFinding({ task, finding, left }: { task: string; finding: Comment; left: number }) {
  const ready = useSettled();
  const keep = () => saveComment(task, finding, finding.text);
  const drop = () => removeComment(task, finding);
  useCommands([
    { ...BINDINGS.keepFinding, when: ready, run: keep },
    { ...BINDINGS.dropFinding, when: ready, run: drop },
  ]);
  return (
    <section className="notice warning" aria-label="Finding">
      <MessageSquareWarning />
      <p className="grow verbatim">
        {finding.path && <code>{finding.line > 0 ? `${finding.path}:${finding.line}` : finding.path}</code>}{" "}
        <Prose text={finding.text} />
        {left > 1 && <span className="muted"> ({left - 1} more after this)</span>}
      </p>
      <Button keys={spell(BINDINGS.keepFinding)} disabled={!ready} onClick={keep}>
        Keep
      </Button>
      <Button keys={spell(BINDINGS.dropFinding)} disabled={!ready} onClick={drop}>
        Drop
      </Button>
    </section>
  );
}
