// One submission and the decision on it. An approval names the submission whose diff is on screen,
// and a newer one never takes its place unasked.

import "./review.css";
import { PanelRight } from "lucide-react";
import { useState } from "react";
import type { Submission, Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Notice, Pending } from "../design/states";
import { Words } from "../design/Words";
import { Diff } from "../diff/Diff";
import { usePreference } from "../diff/preferences";
import { CheckVerdict } from "./Check";
import { Decision } from "./Decision";
import { Details } from "./Details";
import { EvidenceLines, NoCheck } from "./Evidence";
import { NextFinding, OpinionLine } from "./Opinion";
import { useLook } from "./useLook";
import { VerdictLine } from "./Verdict";
import { Conflicts, TestsRemoved } from "./Warnings";

/** From this width there is room for the plan beside the diff. */
const WIDE = 1500;

export function SubmissionReview({ task, latest }: { task: Task; latest: Submission }) {
  const [first, setFirst] = useState(latest);
  const replaced = first.number !== latest.number;
  const shown = replaced ? first : latest;
  return (
    <div className="pane">
      {replaced && (
        <Notice title="Newer work has been submitted" text={`This is still submission ${shown.number}.`}>
          <Button onClick={() => setFirst(latest)}>Show submission {latest.number}</Button>
        </Notice>
      )}
      <Look key={shown.number} task={task} submission={shown} replaced={replaced} />
    </div>
  );
}

function Look({ task, submission, replaced }: { task: Task; submission: Submission; replaced: boolean }) {
  const { read, changes, all, previous, onlyNew, setOnlyNew } = useLook(task.id, submission.number, replaced);
  const [details, setDetails] = usePreference("details", window.innerWidth >= WIDE);
  useCommands([
    { ...BINDINGS.details, run: () => setDetails(!details) },
    { ...BINDINGS.since, when: previous !== null, run: () => setOnlyNew(!onlyNew) },
  ]);
  // A test removed in an earlier submission is still removed by what lands.
  const files = new Map(
    [...(changes?.files ?? []), ...(all?.files ?? [])]
      .filter((file) => file.tests_removed > 0)
      .map((file) => [file.path, file]),
  );

  const findings = all?.comments.filter(({ suggested_by }) => suggested_by) ?? [];
  const scope = previous !== null && (
    <fieldset className="look-scope" aria-label="Which changes" title={`Switch (${spell(BINDINGS.since)})`}>
      <button type="button" aria-pressed={onlyNew} onClick={() => setOnlyNew(true)}>
        Since my last look
      </button>
      <button type="button" aria-pressed={!onlyNew} onClick={() => setOnlyNew(false)}>
        All changes
      </button>
    </fieldset>
  );
  const tools = (
    <Button
      kind="quiet"
      icon={PanelRight}
      title={`The plan, your messages and the check’s output (${spell(BINDINGS.details)})`}
      aria-pressed={details}
      onClick={() => setDetails(!details)}
    >
      Context
    </Button>
  );
  return (
    <>
      <div className="summary">
        {submission.summary ? <Words text={submission.summary} /> : <p className="muted">The agent gave no summary.</p>}
        {submission.check ? (
          <button type="button" title="Show its output" onClick={() => setDetails(true)}>
            <CheckVerdict check={submission.check} />
          </button>
        ) : (
          <NoCheck />
        )}
        {task.evidence && !replaced && <EvidenceLines evidence={task.evidence} onOpen={() => setDetails(true)} />}
        {submission.opinion && <OpinionLine opinion={submission.opinion} />}
        {task.verdict && !replaced && (
          <button type="button" title="Show its feedback" onClick={() => setDetails(true)}>
            <VerdictLine verdict={task.verdict} />
          </button>
        )}
      </div>
      <TestsRemoved files={[...files.values()]} />
      <Conflicts task={task} />
      {findings[0] && <NextFinding key={findings[0].id} task={task.id} finding={findings[0]} left={findings.length} />}
      {changes ? (
        <Diff
          reviewing
          task={task.id}
          changes={changes}
          scope={scope}
          tools={tools}
          aside={details && <Details task={task} submission={submission} />}
        />
      ) : (
        <Pending read={read} what="the diff" />
      )}
      <Decision
        task={task}
        submission={submission}
        comments={all?.comments.filter(({ suggested_by }) => !suggested_by) ?? []}
        approvable={changes !== undefined && !replaced}
      />
    </>
  );
}
