import type { Attachment, Task } from "../api/generated";
import { useRead } from "../state/queries";

export const isRecording = ({ media_type }: Attachment) => media_type.startsWith("video/");

export const imageUrl = ({ media_type }: Attachment, base64: string) => `data:${media_type};base64,${base64}`;

/** An attachment's content, in base64. A later report may attach another file under the same name. */
export const useAttachment = (task: Task, { name, bytes }: Attachment) =>
  useRead("attachment", { task: task.id, name }, { version: [task.submission?.number, bytes], staleTime: Infinity });
