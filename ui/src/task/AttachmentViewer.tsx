// One attachment, as large as the window allows.

import { ChevronLeft, ChevronRight, ImageOff } from "lucide-react";
import { useEffect, useState } from "react";
import type { Attachment, Task } from "../api/generated";
import { Button, IconButton } from "../design/Button";
import { bytes } from "../design/figures";
import { Modal } from "../design/overlays";
import { Empty, Pending } from "../design/states";
import { imageUrl, isRecording, useAttachment } from "./useAttachment";

/** `onShow` with no name closes it. */
type Props = { task: Task; attachments: Attachment[]; name: string; onShow(name?: string): void };

export function AttachmentViewer({ task, attachments, name, onShow }: Props) {
  const [fits, setFits] = useState(true);
  const index = attachments.findIndex((attachment) => attachment.name === name);
  const attachment = attachments[index];
  const step = (by: number) => onShow(attachments.at((index + by) % attachments.length)?.name);
  useEffect(() => {
    function press({ key, target }: KeyboardEvent) {
      // The arrows also seek in a recording, and scroll an image that does not fit.
      if (target instanceof HTMLVideoElement || !fits) return;
      if (key === "ArrowLeft") step(-1);
      if (key === "ArrowRight") step(1);
    }
    window.addEventListener("keydown", press);
    return () => window.removeEventListener("keydown", press);
  });
  if (!attachment) return null;
  const isImage = !isRecording(attachment);
  return (
    <Modal wide title={name} onClose={() => onShow()}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="scroll attachment-viewer" data-fit={fits || !isImage} tabIndex={0}>
        <Content key={name} task={task} attachment={attachment} />
      </div>
      <div className="footer row">
        <span className="grow muted small">
          {index + 1} of {attachments.length} · {bytes(attachment.bytes)}
        </span>
        {isImage && <Button onClick={() => setFits(!fits)}>{fits ? "Actual size" : "Fit the window"}</Button>}
        {attachments.length > 1 && (
          <>
            <IconButton icon={ChevronLeft} label="Previous attachment (←)" onClick={() => step(-1)} />
            <IconButton icon={ChevronRight} label="Next attachment (→)" onClick={() => step(1)} />
          </>
        )}
      </div>
    </Modal>
  );
}

function Content({ task, attachment }: { task: Task; attachment: Attachment }) {
  const read = useAttachment(task, attachment);
  const [isBroken, setBroken] = useState(false);
  const onError = () => setBroken(true);
  if (read.data === undefined) return <Pending read={read} what={attachment.name} />;
  if (isBroken && isRecording(attachment)) {
    const text = `It is damaged, or this system has no codec for it (${attachment.media_type}).`;
    return <Empty icon={ImageOff} title="This recording cannot be played" text={text} />;
  }
  if (isBroken) return <Empty icon={ImageOff} title="This image cannot be shown" text="The file is damaged." />;
  if (isRecording(attachment)) return <Recording type={attachment.media_type} base64={read.data} onError={onError} />;
  return <img src={imageUrl(attachment, read.data)} alt={attachment.name} onError={onError} />;
}

function Recording({ type, base64, onError }: { type: string; base64: string; onError(): void }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const text = atob(base64);
    const content = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) content[at] = text.charCodeAt(at);
    const made = URL.createObjectURL(new Blob([content], { type }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [type, base64]);
  return url && <video src={url} controls autoPlay muted playsInline onError={onError} />;
}
