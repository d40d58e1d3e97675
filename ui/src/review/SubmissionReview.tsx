// One submission and the decision on it. An approval names the submission whose diff is on screen,
// and a newer one never takes its place unasked.

import "./review.css";
import { PanelRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Submission, Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Notice, Pending } from "../design/states";
import { Diff } from "../diff/Diff";
import { usePreference } from "../diff/preferences";
import { Decision } from "./Decision";
import { Details, type Page } from "./Details";
import { NextFinding } from "./Opinion";
import { Summary } from "./Summary";
import { useLook } from "./useLook";
import { Conflicts, TestsRemoved } from "./Warnings";

/** From this width there is room for the plan beside the diff. */
const WIDE = 1500;

/** `above` stands over the summary, and scrolls away with it. */
type Props = { task: Task; above?: ReactNode };

export function SubmissionReview({ task, latest, above }: Props & { latest: Submission }) {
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
      <Look key={shown.number} task={task} submission={shown} replaced={replaced} above={above} />
    </div>
  );
}

function Look({ task, submission, replaced, above }: Props & { submission: Submission; replaced: boolean }) {
  const { read, changes, all, previous, onlyNew, setOnlyNew } = useLook(task.id, submission.number, replaced);
  const [details, setDetails] = usePreference("details", window.innerWidth >= WIDE);
  const [page, setPage] = useState<Page>("plan");
  function show(page: Page) {
    setPage(page);
    setDetails(true);
  }
  const toggleDetails = () => (details ? setDetails(false) : show("plan"));
  useCommands([
    { ...BINDINGS.details, run: toggleDetails },
    { label: "Show the check’s output", group: "Review", when: submission.check !== null, run: () => show("checks") },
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
      title={`The plan, your answers and the check’s output (${spell(BINDINGS.details)})`}
      aria-pressed={details}
      onClick={toggleDetails}
    >
      Plan and answers
    </Button>
  );
  const lead = (
    <div className="review-lead">
      {above}
      <TestsRemoved files={[...files.values()]} />
      <Conflicts task={task} />
      <Summary task={task} submission={submission} onOutput={() => show("checks")} />
    </div>
  );
  return (
    <>
      {findings[0] && <NextFinding key={findings[0].id} task={task.id} finding={findings[0]} left={findings.length} />}
      {changes ? (
        <Diff
          reviewing
          task={task.id}
          changes={changes}
          lead={lead}
          scope={scope}
          tools={tools}
          aside={details && <Details task={task} submission={submission} page={page} onPage={setPage} />}
        />
      ) : (
        <div className="pane scroll">
          {read.error && lead}
          <Pending read={read} what="the diff" />
        </div>
      )}
      <Decision
        task={task}
        submission={submission}
        comments={all?.comments.filter(({ suggested_by }) => !suggested_by) ?? []}
        unresolved={all?.sent_comments.length}
        approvable={changes !== undefined && !replaced}
      />
    </>
  );
}
