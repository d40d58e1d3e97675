// The page for several selected tasks: what can be done to them, and what became of each.

import "./bulk.css";
import { SquareCheckBig, X } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { Task } from "../api/generated";
import { BINDINGS, MAC } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { plural } from "../design/figures";
import { Empty, Notice, Prose } from "../design/states";
import { byId, VirtualList } from "../design/VirtualList";
import { useOverview } from "../state/queries";
import { useRemembered } from "../state/remembered";
import { StatusIcon, statusOf } from "../task/status";
import { endSelection, selectTasks, toggled, useSelection } from "../tree/selection";
import { type BulkAction, bulkActions, type Change, changing, type Outcome, perform } from "./actions";
import { ChangeDialog } from "./ChangeDialog";

const MOST_IN_TOAST = 3;

function summary({ did, done, refusals }: Outcome) {
  const refused = refusals.size > 0 ? `. ${refusals.size} ${refusals.size === 1 ? "was" : "were"} refused` : "";
  return `${did} ${plural(done.length, "task")}${refused}`;
}

/** For an outcome that arrives after the human has left the page. */
function announce(outcome: Outcome, tasks: Task[]) {
  const { refusals, undo } = outcome;
  const refused = tasks.filter(({ id }) => refusals.has(id));
  const reasons = refused.slice(0, MOST_IN_TOAST).map(({ id, title }) => `${title}: ${refusals.get(id)}`);
  toast(summary(outcome), {
    description: reasons.join(" "),
    action: undo && { label: "Undo", onClick: async () => announce(await undo(), tasks) },
    duration: 10_000,
  });
}

export function Chosen({ ids }: { ids: ReadonlySet<string> }) {
  const all = useOverview().tasks;
  const place = useRemembered((now) => now.repo);
  const tasks = all.filter(({ id }) => ids.has(id));
  const [outcome, setOutcome] = useState<Outcome>();
  const [isBusy, setBusy] = useState(false);
  const [isChanging, setChanging] = useState(false);

  async function show(work: Promise<Outcome>) {
    setBusy(true);
    setOutcome(undefined);
    const outcome = await work;
    setBusy(false);
    setOutcome(outcome);
    if (useSelection.getState().ids === null) announce(outcome, tasks);
  }

  function change(change: Change) {
    setChanging(false);
    void show(perform(changing(change), tasks, place));
  }

  const offer = (action: BulkAction, run: () => void) => ({
    ...action,
    run,
    count: tasks.filter(action.allows).length,
  });
  const changeOffer = offer(changing({}), () => setChanging(true));
  const offers = [
    ...bulkActions(all).map((action) => offer(action, () => show(perform(action, tasks, place)))),
    changeOffer,
  ];
  useCommands([
    { ...BINDINGS.endSelection, run: endSelection },
    ...offers.map(({ label, count, run }) => ({
      label: `${label} (${count} selected)`,
      group: "Selection",
      when: count > 0 && !isBusy,
      run,
    })),
  ]);

  const { refusals, undo } = outcome ?? {};
  const isRefused = ({ id }: Task) => refusals?.has(id) ?? false;
  const listed = [...tasks.filter(isRefused), ...tasks.filter((task) => !isRefused(task))];
  return (
    <div className="pane chosen">
      <header className="bar">
        <SquareCheckBig data-tone="grey" />
        <h1 className="grow clip">{plural(tasks.length, "task")} selected</h1>
        <Button keys="Esc" onClick={endSelection}>
          End selection
        </Button>
      </header>
      {/* Each button keeps its place, so that a double click cannot land on another. */}
      {tasks.length > 0 && (
        <div className="chosen-actions">
          {offers.map(({ label, icon, about, count, run }) => (
            <Button key={label} icon={icon} title={about} disabled={count === 0 || isBusy} onClick={run}>
              {label}
              <span className="figure muted small">
                {count === tasks.length ? count : `${count} of ${tasks.length}`}
              </span>
            </Button>
          ))}
        </div>
      )}
      {isBusy && <Notice calm title="Working on it…" />}
      {outcome && (
        <Notice
          calm={outcome.refusals.size === 0}
          title={summary(outcome)}
          text={outcome.refusals.size > 0 && "Each refused task says why below."}
        >
          {undo && <Button onClick={() => show(undo())}>Undo</Button>}
        </Notice>
      )}
      {tasks.length === 0 ? (
        <Empty
          icon={SquareCheckBig}
          title="Tick tasks in the list"
          text={`Then stop, retry, move, change or close them together. Shift-click takes a range, and ${MAC ? "⌘" : "Ctrl"}-click starts a selection at any time.`}
        />
      ) : (
        <VirtualList className="chosen-list" tabIndex={0} items={listed} keyOf={byId} rowHeight={34}>
          {(task) => (
            <Row task={task} refusal={refusals?.get(task.id)} onDrop={() => selectTasks(toggled(ids, [task.id]))} />
          )}
        </VirtualList>
      )}
      {isChanging && <ChangeDialog count={changeOffer.count} onChange={change} onClose={() => setChanging(false)} />}
    </div>
  );
}

function Row({ task, refusal, onDrop }: { task: Task; refusal?: string; onDrop(): void }) {
  const { label, tone } = statusOf(task);
  return (
    <div className="chosen-row">
      <div className="row">
        <StatusIcon task={task} />
        <span className="grow clip">{task.title}</span>
        <span className="clip muted small chosen-agent">
          {task.model ? `${task.agent} · ${task.model}` : task.agent}
        </span>
        <span className="clip small chosen-state" data-tone={tone}>
          {label}
        </span>
        <IconButton icon={X} label={`Deselect ${task.title}`} onClick={onDrop} />
      </div>
      {refusal && (
        <p className="small verbatim refusal" data-tone="amber">
          Refused: <Prose text={refusal} />
        </p>
      )}
    </div>
  );
}
