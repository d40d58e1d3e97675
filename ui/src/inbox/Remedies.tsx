import type { InboxItem, Task } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { act } from "../state/queries";
import { select } from "../state/remembered";

/** The likely next steps for an item that asks nothing. */
export function Remedies({ item, task, keyed }: { item: InboxItem; task: Task; keyed: boolean }) {
  const params = { task: task.id };
  const dismiss = () => act("dismiss", { item: item.id });
  useCommands([{ ...BINDINGS.dismiss, when: keyed, run: dismiss }]);
  return (
    <div className="options">
      {item.kind === "failed" && task.state === "failed" && (
        <Button onClick={() => act("resume", params)}>Resume</Button>
      )}
      {item.kind === "idle" && <Button onClick={() => act("finish", params)}>Finish and submit its work</Button>}
      {(item.kind === "idle" || item.kind === "undelivered") && (
        <Button onClick={() => select(task.id, "messages")}>Open messages</Button>
      )}
      {item.kind === "paused" && task.batch && (
        <Button onClick={() => act("set_limits", { of: task.batch ?? undefined, paused: false })}>
          Resume the queue
        </Button>
      )}
      <Button keys={keyed ? spell(BINDINGS.dismiss) : undefined} onClick={dismiss}>
        Dismiss
      </Button>
    </div>
  );
}
