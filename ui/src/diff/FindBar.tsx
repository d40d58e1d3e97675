import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { IconButton } from "../design/Button";
import { Input } from "../design/fields";
import { plural } from "../design/figures";
import { MOST_MATCHES } from "./search";
import type { Finding } from "./useFind";

function standing({ text, index, count, unread, failed }: Finding) {
  if (text === "") return "";
  return [
    count > 0 && `${index + 1} of ${count}${count >= MOST_MATCHES ? " or more" : ""}`,
    count === 0 && unread === 0 && "No match",
    unread > 0 && `${plural(unread, "file")} still to search`,
    failed > 0 && `${plural(failed, "file")} could not be searched`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function FindBar({ finding, onClosed }: { finding: Finding; onClosed(): void }) {
  const { asked, text, count, edit, step } = finding;
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (asked === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [asked]);

  function close() {
    finding.close();
    onClosed();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  }
  return (
    <search className="diff-find row">
      <Input
        ref={field}
        aria-label="Text to find"
        placeholder="Find in all changed files"
        value={text}
        onText={edit}
        onKeyDown={onKeyDown}
      />
      <output className="grow clip muted small">{standing(finding)}</output>
      <IconButton icon={ChevronUp} label="Previous match (Shift Enter)" disabled={!count} onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label="Next match (Enter)" disabled={!count} onClick={() => step(1)} />
      <IconButton icon={X} label="Close the search (Esc)" onClick={close} />
    </search>
  );
}
