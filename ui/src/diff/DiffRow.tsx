import type { FileChange } from "../api/generated";
import { Button } from "../design/Button";
import { LineCounts } from "../design/figures";
import { Notice } from "../design/states";
import { FileIcon } from "./FileList";
import type { Line } from "./patch";
import type { Row } from "./useRows";

const SIGNS: Partial<Record<Line["kind"], string>> = { added: "+", deleted: "−" };
/** Laying out a minified file's one line would freeze the window. */
const LONGEST_LINE = 10_000;

export function DiffRow({ row, onLoad }: { row: Row; onLoad(file: FileChange): void }) {
  const { file } = row;
  switch (row.kind) {
    case "file":
      return (
        <div className="diff-file row">
          <FileIcon file={file} />
          <span className="grow mono verbatim">{file.old_path ? `${file.old_path} → ${file.path}` : file.path}</span>
          {file.binary ? <span className="tag">Binary</span> : <LineCounts {...file} />}
        </div>
      );
    case "unread":
      return (
        <div className="diff-gap muted">
          {row.large ? (
            <Button onClick={() => onLoad(file)}>Show this large diff</Button>
          ) : (
            <span className="loading">Loading…</span>
          )}
        </div>
      );
    case "failed":
      return (
        <Notice error title={row.error.message} text={row.error.hint}>
          <Button onClick={() => onLoad(file)}>Try again</Button>
        </Notice>
      );
    case "line": {
      const { kind, before, after, text } = row.line;
      return (
        <div className={`diff-line mono ${kind}`}>
          <span>{before}</span>
          <span>{after}</span>
          <span>{SIGNS[kind]}</span>
          <code className="verbatim">
            {text.slice(0, LONGEST_LINE)}
            {text.length > LONGEST_LINE && (
              <span className="tag">{text.length - LONGEST_LINE} more characters not shown</span>
            )}
          </code>
        </div>
      );
    }
  }
}
