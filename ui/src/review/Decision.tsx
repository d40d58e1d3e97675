import { GitMerge } from "lucide-react";
import { useState } from "react";
import type { Submission, Task } from "../api/generated";
import { BINDINGS, SEND_KEYS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { Form, TextArea } from "../design/fields";
import { Refusal } from "../design/states";
import { useSettled } from "../state/cursor";
import { useRequest } from "../state/queries";
import { useDraft } from "../state/remembered";

type Props = { task: Task; submission: Submission; approvable: boolean };

export function Decision({ task, submission, approvable }: Props) {
  const [text, setText] = useDraft(`changes:${task.id}`);
  const [writing, setWriting] = useState(false);
  const approval = useRequest("approve");
  const request = useRequest("request_changes", () => setText(""));
  const mayApprove = useSettled() && approvable && !approval.isPending && !writing;
  const approve = () => approval.mutate({ task: task.id, submission: submission.number });
  useCommands([
    { ...BINDINGS.approve, when: mayApprove, run: approve },
    { ...BINDINGS.requestChanges, run: () => setWriting(true) },
  ]);

  if (writing) {
    const ready = text.trim() !== "" && !request.isPending;
    return (
      <Form className="footer stack" ready={ready} onSend={() => request.mutate({ task: task.id, text })}>
        <Refusal error={request.error} />
        <TextArea
          autoFocus
          rows={3}
          aria-label="What should change"
          placeholder="What should change? The task goes back to its agent with this."
          value={text}
          onText={setText}
          onKeyDown={({ key }) => key === "Escape" && setWriting(false)}
        />
        <div className="row">
          <span className="grow" />
          <Button kind="quiet" onClick={() => setWriting(false)}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
            Send back
          </Button>
        </div>
      </Form>
    );
  }
  return (
    <div className="footer stack">
      <Refusal error={approval.error} />
      <div className="row">
        <span className="grow clip muted small">
          Submission {submission.number} lands on <code>{task.target}</code>
        </span>
        <Button keys={spell(BINDINGS.requestChanges)} onClick={() => setWriting(true)}>
          Request changes{text && " (draft)"}
        </Button>
        <Button kind="primary" icon={GitMerge} keys={spell(BINDINGS.approve)} disabled={!mayApprove} onClick={approve}>
          Approve
        </Button>
      </div>
    </div>
  );
}
