import { ExternalLink, Inbox, SquareTerminal, Workflow } from "lucide-react";
import { useState } from "react";
import { openLink } from "../api/backend";
import type { InboxItem, Task } from "../api/generated";
import { Queue } from "../app/Queue";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { plural } from "../design/figures";
import { Empty, Prose } from "../design/states";
import { fullName } from "../state/projects";
import { complain, useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { StatusIcon } from "../task/status";
import { TaskTerminal } from "../terminal/TaskTerminal";
import { batchKey } from "../tree/rows";
import { Answering } from "./Answering";
import { firstLine, KINDS } from "./kinds";
import { PlanAndAnswers } from "./PlanAndAnswers";
import { type Entry, showEntry, useInbox } from "./queue";
import { Recommendations } from "./Recommendations";

export function InboxView() {
  const { here, entries, cursor } = useInbox();
  const { current } = cursor;
  const [first] = entries;
  if (!current && first) return <Elsewhere first={first} count={entries.length} />;
  if (!current) {
    return (
      <Empty
        icon={Inbox}
        title="Nothing needs you"
        text="Questions, permission prompts and failures arrive here, from all of your projects."
      />
    );
  }
  // Its project is put on screen before this is painted.
  if (current.site !== here) return null;
  const spansProjects = entries.some(({ site }) => site !== here);
  return (
    <div className="pane inbox-view">
      <Queue
        label="Inbox"
        besideFrom={1400}
        items={entries}
        cursor={cursor}
        row={(entry) => <Row {...entry} named={spansProjects} />}
      >
        <Shown
          key={`${current.task.id} ${current.item.kind}`}
          item={current.item}
          task={current.task}
          project={spansProjects ? fullName(here.project) : null}
        />
      </Queue>
    </div>
  );
}

function Elsewhere({ first, count }: { first: Entry; count: number }) {
  const show = () => showEntry(first);
  useCommands([{ ...BINDINGS.next, run: show }]);
  return (
    <Empty
      icon={Inbox}
      title="Nothing needs you in this project"
      text={`Other projects have ${plural(count, "item")}.`}
    >
      <Button kind="primary" keys={spell(BINDINGS.next)} onClick={show}>
        Go on to {fullName(first.site.project)}
      </Button>
    </Empty>
  );
}

function Row({ site, item, task, named }: Entry & { named: boolean }) {
  const { icon: Icon, tone, label } = KINDS[item.kind];
  return (
    <>
      <Icon data-tone={tone} role="img" aria-label={label} />
      <div className="grow">
        <p className="clip">{task.title}</p>
        <p className="clip muted small">
          {named && <span className="inbox-project">{fullName(site.project)} · </span>}
          <Prose text={firstLine(item.text)} />
        </p>
      </div>
    </>
  );
}

function Shown({ item, task, project }: { item: InboxItem; task: Task; project: string | null }) {
  const { inbox, batches } = useOverview();
  // An interview's agent has ended by the time that its questions are asked.
  const hasTerminal = task.run > 0 && task.state !== "interviewing";
  const [wantsPlan, setWantsPlan] = useState(item.kind === "question");
  const showsPlan = wantsPlan || !hasTerminal;
  useCommands([{ ...BINDINGS.beside, when: hasTerminal, run: () => setWantsPlan(!wantsPlan) }]);

  const own = inbox.filter((other) => other.task === task.id);
  const recommended = own.filter((other) => other.recommended.length > 0);
  const questions = own.filter(({ kind }) => kind === "question").length;
  const run = batches.find(({ id, pipeline }) => pipeline && id === task.batch);
  const { pull_request } = task;
  return (
    <>
      <header className="bar inbox-header">
        <StatusIcon task={task} />
        <h1 className="clip">{task.title}</h1>
        <span className="grow row">{project && <span className="tag clip">{project}</span>}</span>
        {hasTerminal && (
          <div className="segments" title={`${BINDINGS.beside.label} (${spell(BINDINGS.beside)})`}>
            <button type="button" aria-pressed={showsPlan} onClick={() => setWantsPlan(true)}>
              {task.plan ? "Plan" : "Prompt"}
            </button>
            <button type="button" aria-pressed={!showsPlan} onClick={() => setWantsPlan(false)}>
              Terminal
            </button>
          </div>
        )}
        {pull_request && (
          <Button kind="quiet" icon={ExternalLink} onClick={() => openLink(pull_request).catch(complain)}>
            Pull request
          </Button>
        )}
        {run && (
          <Button kind="quiet" icon={Workflow} onClick={() => select(batchKey(run.id))}>
            Open the run
          </Button>
        )}
        <Button kind="quiet" icon={SquareTerminal} onClick={() => select(task.id, "terminal")}>
          Open task
        </Button>
      </header>
      <div className={showsPlan ? "pane inbox-beside" : "pane"}>
        <div className="inbox-item">
          {task.state === "interviewing" && questions > 0 && (
            <p className="interview muted small">
              Interview: this task starts building once you answer{" "}
              {questions === 1 ? "this question" : `its ${questions} open questions`}.
            </p>
          )}
          <Answering key={item.id} item={item} task={task} keyed roomy={showsPlan} />
          {recommended.length > 0 && (
            <Recommendations key={`for ${recommended.map(({ id }) => id).join()}`} items={recommended} />
          )}
        </div>
        {showsPlan ? <PlanAndAnswers task={task} /> : <TaskTerminal task={task} />}
      </div>
    </>
  );
}
