import { Inbox, SquareTerminal, Workflow } from "lucide-react";
import { Queue } from "../app/Queue";
import { Button } from "../design/Button";
import { Empty, Prose } from "../design/states";
import { useCursor } from "../state/cursor";
import { useOverview } from "../state/queries";
import { select } from "../state/remembered";
import { Prompt } from "../task/Prompt";
import { StatusIcon } from "../task/status";
import { TaskTerminal } from "../terminal/TaskTerminal";
import { batchKey } from "../tree/rows";
import { Answering } from "./Answering";
import { KINDS } from "./kinds";
import { Recommendations } from "./Recommendations";

export function InboxView() {
  const { inbox, tasks, batches } = useOverview();
  const cursor = useCursor(inbox);
  const item = cursor.current;
  const taskOf = (id?: string) => tasks.find((task) => task.id === id);
  const task = taskOf(item?.task);
  if (!item || !task) {
    return (
      <Empty
        icon={Inbox}
        title="Nothing needs you"
        text="Questions, permission prompts and failures arrive here, the one that unblocks most first."
      />
    );
  }
  const showsPlan = item.kind === "question" && task.interview;
  const recommended = inbox.filter((other) => other.task === task.id && other.recommended.length > 0);
  const run = batches.find(({ id, pipeline }) => pipeline && id === task.batch);
  return (
    <Queue
      label="Inbox"
      items={inbox}
      cursor={cursor}
      row={({ kind, task, text }) => {
        const { icon: Icon, tone, label } = KINDS[kind];
        return (
          <>
            <Icon data-tone={tone} role="img" aria-label={label} />
            <div className="grow">
              <p className="clip">{taskOf(task)?.title}</p>
              <p className="clip muted small">
                <Prose text={text} />
              </p>
            </div>
          </>
        );
      }}
    >
      <header className="bar">
        <StatusIcon task={task} />
        <h1 className="grow clip">{task.title}</h1>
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
          <Answering key={item.id} item={item} task={task} keyed />
          {recommended.length > 0 && (
            <Recommendations key={`for ${recommended.map(({ id }) => id).join()}`} items={recommended} />
          )}
        </div>
        {showsPlan ? (
          <section className="pane" aria-label="Plan">
            <Prompt task={task} planOnly />
          </section>
        ) : (
          task.run > 0 && <TaskTerminal task={task} />
        )}
      </div>
    </Queue>
  );
}
