import { Check, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import type { Comment } from "../api/generated";
import { SEND_KEYS } from "../commands/keys";
import { Button, IconButton } from "../design/Button";
import { Form, TextArea } from "../design/fields";
import { useDraft } from "../state/remembered";
import { saveComment } from "./notes";
import type { Writing } from "./rows";

export async function removeComment(task: string, comment: Comment) {
  if (!(await saveComment(task, comment, ""))) return;
  const onClick = () => saveComment(task, { ...comment, id: undefined }, comment.text);
  toast("Comment removed", { action: { label: "Undo", onClick } });
}

type CardProps = { task: string; comment: Comment; adrift: boolean; onEdit(): void };

export function CommentCard({ task, comment, adrift, onEdit }: CardProps) {
  return (
    <div className="diff-comment">
      <div className="row">
        <span className="grow clip muted small">
          {comment.line > 0 && `Line ${comment.line} · `}
          {comment.suggested_by ? `a finding of ${comment.suggested_by}, sent only if you keep it` : "not sent yet"}{" "}
          {adrift && <code>{comment.quote}</code>}
        </span>
        {comment.suggested_by && (
          <IconButton icon={Check} label="Keep the finding" onClick={() => saveComment(task, comment, comment.text)} />
        )}
        <IconButton icon={Pencil} label="Edit the comment" onClick={onEdit} />
        <IconButton icon={Trash2} label="Remove the comment" onClick={() => removeComment(task, comment)} />
      </div>
      <p className="verbatim">{comment.text}</p>
    </div>
  );
}

// An editor that scrolls out of the list and back is mounted again, and must not take the focus again.
const focused = new WeakSet<Writing>();

type EditorProps = { task: string; writing: Writing; stored: string; onDone(): void };

export function CommentEditor({ task, writing, stored, onDone }: EditorProps) {
  const [draft, setDraft] = useDraft(
    `comment:${task}:${writing.id ?? `${writing.side}${writing.line}:${writing.path}`}`,
  );
  const [text, setText] = useState(draft || stored);
  const [saving, setSaving] = useState(false);
  const ready = !saving && (text.trim() !== "" || stored !== "");

  function close() {
    setDraft("");
    onDone();
  }
  async function save() {
    setSaving(true);
    if (await saveComment(task, writing, text)) close();
    else setSaving(false);
  }
  function focusOnce(field: HTMLTextAreaElement | null) {
    if (!field || focused.has(writing)) return;
    focused.add(writing);
    field.focus({ preventScroll: true });
    field.setSelectionRange(text.length, text.length);
  }
  return (
    <Form className="diff-comment writing" ready={ready} onSend={save}>
      <TextArea
        ref={focusOnce}
        rows={3}
        aria-label="Line comment"
        placeholder={`Comment on line ${writing.line}…`}
        value={text}
        onText={(next) => {
          setText(next);
          setDraft(next);
        }}
        // Escape keeps the draft of a new comment, for when this line is opened again.
        onKeyDown={({ key }) => key === "Escape" && (stored ? close() : onDone())}
      />
      <div className="row">
        <span className="grow clip muted small">Sent when you request changes</span>
        <Button kind="quiet" onClick={close}>
          Cancel
        </Button>
        <Button kind="primary" type="submit" keys={SEND_KEYS} disabled={!ready}>
          Save
        </Button>
      </div>
    </Form>
  );
}
