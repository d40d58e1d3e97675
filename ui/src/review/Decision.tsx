import { GitMerge, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import type { Comment, Submission, Task } from "../api/generated";
import { BINDINGS, SEND_KEYS, spell } from "../commands/keys";
import { useCommands } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { Form, TextArea } from "../design/fields";
import { plural } from "../design/figures";
import { Notice, Refusal } from "../design/states";
import { removeComment } from "../diff/Comments";
import { useSettled } from "../state/cursor";
import { useRequest } from "../state/queries";
import { useDraft } from "../state/remembered";
import { useSession } from "../state/session";
import { useCommitMessage, useMessageRefusal } from "./commitMessage";
import { MessageButton, MessageEditor } from "./MessageEditor";
import { useApproval } from "./useApproval";
import { useLandMode } from "./useLandMode";

type Props = {
  task: Task;
  submission: Submission;
  comments: Comment[];
  /** How many of the comments that were sent are not resolved. */
  unresolved?: number;
  approvable: boolean;
};

export function Decision({ task, submission, comments, unresolved = 0, approvable }: Props) {
  const [text, setText] = useDraft(`changes:${task.id}`);
  const [writing, setWriting] = useState(false);
  const [editing, setEditing] = useState(() => useSession.getState().messageToEdit === task.id);
  useEffect(() => useSession.setState({ messageToEdit: null }), []);
  const message = useCommitMessage(task, submission);
  const byPullRequest = useLandMode(task.target) === "pull_request";
  const refusal = useMessageRefusal(task);
  const approval = useApproval(task, submission);
  const request = useRequest("request_changes", () => setText(""));
  const mayApprove = useSettled() && approvable && !approval.isPending && !message.emptied;
  const [isAsking, setAsking] = useState(false);
  const unsent = comments.length + (text.trim() === "" ? 0 : 1);
  const approveAnyway = () => approval.send(message.edited ? message.text : undefined);
  const approve = () => (unsent > 0 ? setAsking(true) : approveAnyway());
  const edit = () => setEditing(true);
  const deciding = !writing && !editing;
  useCommands([
    { ...BINDINGS.approve, when: mayApprove && deciding, run: approve },
    { ...BINDINGS.requestChanges, when: !editing, run: () => setWriting(true) },
    { ...BINDINGS.commitMessage, when: deciding, run: edit },
  ]);

  const [refused = "", ...output] = refusal?.split("\n") ?? [];
  const problems = (
    <>
      {refusal && (
        <Notice title={refused} text={<span className="mono">{output.join("\n").trim()}</span>}>
          {!editing && <Button onClick={edit}>Edit the message</Button>}
        </Notice>
      )}
      {isAsking && unsent > 0 && (
        <Notice
          title={`Its agent has not seen your ${unsent === 1 ? "comment" : `${unsent} comments`}`}
          text="If you approve, the work lands as it is."
        >
          <Button disabled={!mayApprove} onClick={approveAnyway}>
            Land it as it is
          </Button>
          <Button
            kind="primary"
            onClick={() => {
              setEditing(false);
              setWriting(true);
            }}
          >
            Send it back…
          </Button>
        </Notice>
      )}
      <Refusal error={approval.error} />
    </>
  );
  if (editing) {
    return (
      <MessageEditor
        target={task.target}
        message={message}
        ready={mayApprove}
        onApprove={approve}
        onClose={() => setEditing(false)}
      >
        {problems}
      </MessageEditor>
    );
  }
  if (writing) {
    const ready = (text.trim() !== "" || comments.length > 0) && !request.isPending;
    return (
      <Form className="footer stack" ready={ready} onSend={() => request.mutate({ task: task.id, text })}>
        <Refusal error={request.error} />
        {comments.length > 0 && (
          <ul className="unsent" aria-label="Line comments">
            {comments.map((comment) => (
              <li key={comment.id} className="row">
                <code className="muted clip">
                  {comment.path}:{comment.line}
                </code>
                <span className="grow clip">{comment.text}</span>
                <IconButton icon={Trash2} label="Remove the comment" onClick={() => removeComment(task.id, comment)} />
              </li>
            ))}
          </ul>
        )}
        <TextArea
          autoFocus
          rows={3}
          aria-label="What should change"
          placeholder={
            comments.length > 0
              ? "Anything to add? It goes to the agent with the line comments, as one message."
              : "What should change? The task goes back to its agent with this."
          }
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
    <div className="footer decision stack">
      {problems}
      <div className="row">
        <span className="clip muted small">
          Submission {submission.number} {byPullRequest ? "becomes a pull request for" : "lands on"}{" "}
          <code>{task.target}</code>
          {comments.length > 0 && <span data-tone="violet"> · {plural(comments.length, "comment")} not sent</span>}
          {unresolved > 0 && <span data-tone="blue"> · {plural(unresolved, "comment")} not resolved</span>}
        </span>
        <MessageButton message={message} onClick={edit} />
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
