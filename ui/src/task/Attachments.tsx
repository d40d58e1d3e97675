// The images and recordings that an agent attached to its report.

import "./attachments.css";
import { CirclePlay, ImageOff, Paperclip } from "lucide-react";
import { useState } from "react";
import type { Attachment, Task } from "../api/generated";
import { useCommands } from "../commands/registry";
import { Button } from "../design/Button";
import { bytes, plural } from "../design/figures";
import { useRead } from "../state/queries";
import { AttachmentViewer } from "./AttachmentViewer";
import { imageUrl, isRecording, useAttachment } from "./useAttachment";

const useAttachments = (task: Task) => useRead("task", { task: task.id }).data?.attachments ?? [];

function useViewer(task: Task, attachments: Attachment[]) {
  const [name, show] = useState<string>();
  const viewer = name !== undefined && (
    <AttachmentViewer task={task} attachments={attachments} name={name} onShow={show} />
  );
  return { viewer, show };
}

export function Attachments({ task }: { task: Task }) {
  const attachments = useAttachments(task);
  const { viewer, show } = useViewer(task, attachments);
  if (attachments.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attachments">
      {attachments.map((attachment) => (
        <li key={attachment.name}>
          <button
            type="button"
            aria-label={`${isRecording(attachment) ? "Play" : "Enlarge"} ${attachment.name}`}
            title={attachment.name}
            onClick={() => show(attachment.name)}
          >
            <span className="thumbnail muted small">
              {isRecording(attachment) ? (
                <>
                  <CirclePlay /> {bytes(attachment.bytes)}
                </>
              ) : (
                <Thumbnail task={task} attachment={attachment} />
              )}
            </span>
            <span className="clip small">{attachment.name}</span>
          </button>
        </li>
      ))}
      {viewer}
    </ul>
  );
}

function Thumbnail({ task, attachment }: { task: Task; attachment: Attachment }) {
  const { data, error } = useAttachment(task, attachment);
  const [broken, setBroken] = useState<string>();
  if (error || (data !== undefined && data === broken)) {
    return (
      <>
        <ImageOff /> Cannot be shown
      </>
    );
  }
  if (data === undefined) return <span className="loading">Loading…</span>;
  return <img src={imageUrl(attachment, data)} alt="" onError={() => setBroken(data)} />;
}

/** For a task's header, so that they are within reach on every tab. */
export function AttachmentsButton({ task }: { task: Task }) {
  const attachments = useAttachments(task);
  const { viewer, show } = useViewer(task, attachments);
  const open = () => show(attachments[0]?.name);
  useCommands([{ label: "Show the attachments", group: "Task", when: attachments.length > 0, run: open }]);
  if (attachments.length === 0) return null;
  const label = plural(attachments.length, "attachment");
  return (
    <>
      <Button kind="quiet" icon={Paperclip} aria-label={label} title={label} onClick={open}>
        {attachments.length}
      </Button>
      {viewer}
    </>
  );
}
