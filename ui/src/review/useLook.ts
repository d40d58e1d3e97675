import { useState } from "react";
import { useRead } from "../state/queries";

/** One submission's changes: on a second look only what is new, until the human asks for all. */
export function useLook(task: string, submission: number, replaced: boolean) {
  // The engine answers with its latest submission, so a replaced one is never read again.
  const options = { version: submission, staleTime: Infinity, gcTime: 0 };
  const ofThis = ({ data }: typeof whole) => (data?.submission === submission ? data : undefined);
  const whole = useRead("changes", { task }, { ...options, enabled: !replaced });
  const all = ofThis(whole);
  const previous = all?.previous ?? null;
  const since = useRead(
    "changes",
    { task, since: previous ?? 0 },
    { ...options, enabled: !replaced && previous !== null },
  );
  const [wantsNew, setOnlyNew] = useState(true);
  const onlyNew = wantsNew && previous !== null && !since.error;
  const read = onlyNew ? since : whole;
  return { read, changes: ofThis(read), all, previous, onlyNew, setOnlyNew };
}
