import "./task.css";
import { CircleX } from "lucide-react";
import { Tabs } from "radix-ui";

import type { Task } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Countdown, LineCounts } from "../design/figures";
import { Notice } from "../design/states";
import { WorktreeChanges } from "../diff/WorktreeChanges";
import { Answering } from "../inbox/Answering";
import { KINDS } from "../inbox/kinds";
import { openMessageEditor, refusesMessage } from "../review/commitMessage";
import { RunningCheck } from "../review/Landings";
import { SubmissionReview } from "../review/SubmissionReview";
import { Flag } from "../review/Warnings";
import { useOverview } from "../state/queries";
import { showTab, type Tab, useRemembered } from "../state/remembered";
import { TaskTerminal } from "../terminal/TaskTerminal";
import { Workers } from "../tree/Workers";
import { Checks } from "./Checks";
import { TerminalOrConversation } from "./Conversation";
import { Messages } from "./Messages";
import { Prompt } from "./Prompt";
import { isSpent } from "./purpose";
import { ServerBar } from "./ServerBar";
import { sentence } from "./status";
import { TaskHeader } from "./TaskHeader";

const didNotPass = ({ submission, verdict }: Task) =>
  submission?.check?.passed === false || (verdict !== null && verdict.grade !== "valid");

export function TaskView({ task }: { task: Task }) {
  const { tasks, inbox, trains } = useOverview();
  const tabs: [Tab, string][] = [
    ["terminal", "Terminal"],
    ["changes", "Changes"],
    ["plan", task.plan ? "Plan" : "Prompt"],
    ["messages", "Messages"],
    ["checks", "Checks"],
    ["shell", "Shell"],
  ];
  if (task.role === "coordinator") tabs.push(["workers", "Workers"]);
  const tab = useRemembered((now) => (tabs.some(([name]) => name === now.tab) ? now.tab : "terminal"));
  useCommands(
    tabs.map(([name, label], index) => ({
      label: `Show ${label}`,
      group: "Task",
      key: `${index + 1}`,
      run: () => showTab(name),
    })),
  );

  const train = trains.find(({ check }) => check && !check.is_ahead && check.tasks.includes(task.id));
  const saidInReview = (text: string | null) => tab === "changes" && refusesMessage(task, text);
  const item = inbox.find((item) => item.task === task.id && !saidInReview(item.text));
  const saidBelow =
    item !== undefined ||
    saidInReview(task.reason) ||
    (task.run === 0 && task.state === "queued" && tab === "terminal");
  return (
    <Tabs.Root className="pane" value={tab} onValueChange={(name) => showTab(name as Tab)}>
      <TaskHeader task={task} />
      <ServerBar task={task} />
      <Tabs.List className="tabs" aria-label="Task">
        {tabs.map(([name, label]) => (
          <Tabs.Trigger key={name} value={name}>
            {label}
            {name === "changes" && task.submission && task.state !== "running" && (
              <LineCounts {...task.submission.stat} />
            )}
            {name === "checks" && didNotPass(task) && (
              <CircleX data-tone={isSpent(task) ? "grey" : "red"} role="img" aria-label="failed" />
            )}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content className="pane" value={tab} tabIndex={-1}>
        <Flag task={task} />
        {!saidBelow && <Reason task={task} />}
        {train?.check && <RunningCheck train={train} check={train.check} />}
        {tab === "terminal" && <TerminalOrConversation key={task.id} task={task} />}
        {tab === "changes" &&
          (task.state === "review" && task.submission ? (
            <SubmissionReview task={task} latest={task.submission} />
          ) : (
            <WorktreeChanges task={task} />
          ))}
        {tab === "plan" && <Prompt task={task} />}
        {tab === "messages" && <Messages task={task} />}
        {tab === "checks" && <Checks task={task} />}
        {tab === "shell" && <TaskTerminal task={task} shell />}
        {tab === "workers" && (
          <Workers of={task.id} slots={task.slots} tasks={tasks.filter(({ parent }) => parent === task.id)} />
        )}
      </Tabs.Content>
      {item && (
        <div className="task-question" style={{ borderColor: `var(--${KINDS[item.kind].tone})` }}>
          <Answering
            key={item.id}
            item={item}
            task={task}
            onTerminal={tab === "terminal" ? undefined : () => showTab("terminal")}
          />
        </div>
      )}
    </Tabs.Root>
  );
}

function Reason({ task }: { task: Task }) {
  const { reason, state, activity, retry_at } = task;
  if (state === "running" && activity === "rate_limited") {
    const when = retry_at === null ? "after a wait" : <Countdown key={retry_at} to={retry_at} />;
    return (
      <Notice title={sentence(reason) ?? "Rate limited"} text={<>Coppice tells the agent to carry on {when}.</>} />
    );
  }
  if (!reason) return null;
  const calm =
    isSpent(task) || (!task.blocked && ["queued", "stopped", "proposed", "landed", "done", "closed"].includes(state));
  const retry = retry_at !== null && (
    <>
      It tries again <Countdown key={retry_at} to={retry_at} />.
    </>
  );
  return (
    <Notice title={sentence(reason) ?? ""} text={retry} error={state === "failed" && !calm} calm={calm}>
      {refusesMessage(task, reason) && <Button onClick={() => openMessageEditor(task)}>Edit the message</Button>}
    </Notice>
  );
}
