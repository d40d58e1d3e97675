import { GitMerge, Pencil } from "lucide-react";
import { type ReactNode, useId } from "react";
import { BINDINGS, SEND_KEYS, spell } from "../commands/keys";
import { Button } from "../design/Button";
import { Form, TextArea } from "../design/fields";
import type { CommitMessage } from "./commitMessage";
import { useLandMode } from "./useLandMode";

type Props = {
  target: string;
  message: CommitMessage;
  ready: boolean;
  onApprove(): void;
  onClose(): void;
  children: ReactNode;
};

export function MessageEditor({ target, message, ready, onApprove, onClose, children }: Props) {
  const hint = useId();
  const rebases = useLandMode(target) === "rebase";
  return (
    <Form className="footer message-editor stack" ready={ready} onSend={onApprove}>
      {children}
      <TextArea
        autoFocus
        rows={5}
        className="input mono"
        aria-label="Commit message"
        aria-describedby={hint}
        aria-invalid={message.emptied}
        placeholder="A subject line, then a blank line and the body"
        value={message.text}
        onText={message.setText}
        onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && onClose()}
      />
      <div className="row">
        <span id={hint} className="grow muted small" data-tone={message.emptied ? "red" : undefined}>
          {hintFor(message, rebases)}
        </span>
        {message.edited && (
          <Button kind="quiet" onClick={message.reset}>
            Discard my edit
          </Button>
        )}
        <Button keys="Esc" onClick={onClose}>
          Close
        </Button>
        <Button kind="primary" type="submit" icon={GitMerge} keys={SEND_KEYS} disabled={!ready}>
          Approve
        </Button>
      </div>
    </Form>
  );
}

function hintFor({ text, edited, emptied, writtenFor }: CommitMessage, rebases: boolean) {
  if (emptied) return "A commit message cannot be empty.";
  if (writtenFor !== null) return `You wrote this for submission ${writtenFor}.`;
  if (rebases) return "Its commits land with their own messages. An edit squashes them into one.";
  if (edited) return "It lands with this message. Closing keeps your edit.";
  return text === "" ? "Coppice writes the commit message unless you do." : "It lands with this commit message.";
}

/** The subject, in the room that one line of the footer has. */
export function MessageButton({ message, onClick }: { message: CommitMessage; onClick(): void }) {
  const { text, edited, emptied, writtenFor } = message;
  const subject = text.trim().split("\n")[0];
  return (
    <button
      type="button"
      className="button quiet commit-subject"
      title={`Edit the commit message${subject ? `\n\n${text}` : ""}`}
      onClick={onClick}
    >
      <Pencil role="img" aria-label="Edit the commit message" />
      <span className={subject ? "clip mono" : "clip"} data-tone={emptied ? "red" : undefined}>
        {subject || (emptied ? "The commit message is empty" : "Write a commit message")}
      </span>
      {edited && !emptied && (
        <span className="tag" data-tone={writtenFor === null ? "violet" : "amber"}>
          {writtenFor === null ? "Edited" : `Edited for submission ${writtenFor}`}
        </span>
      )}
      <kbd aria-hidden>{spell(BINDINGS.commitMessage)}</kbd>
    </button>
  );
}
