import { MessageSquare } from "lucide-react";
import type { FileChange } from "../api/generated";
import { Button } from "../design/Button";
import { Notice } from "../design/states";
import { CommentCard, CommentEditor } from "./Comments";
import { FileHeader } from "./FileHeader";
import { Images } from "./Images";
import type { CodeRow, Row } from "./rows";
import { SentCard } from "./SentCard";
import type { Match } from "./search";
import { hasGaps } from "./useBodies";
import type { Reading } from "./useReading";

type Props = { row: Exclude<Row, CodeRow>; reading: Reading; pattern?: RegExp; match?: Match; onWritten(): void };

/** Any row but a line of code. */
export function DiffRow({ row, reading, pattern, match, onWritten }: Props) {
  const { task } = reading;
  const file = reading.byPath.get(row.path);
  if (row.kind === "absent") {
    return (
      <div className="diff-file absent row">
        <MessageSquare data-tone="violet" />
        <span className="diff-path mono clip" title={row.path}>
          <bdi>{row.path}</bdi>
        </span>
        <span className="grow clip muted small">{row.text}</span>
      </div>
    );
  }
  if (row.kind === "sent") {
    const showLine = (file: FileChange) => {
      void reading.showWhole(file);
      reading.reveal({ ...row, side: row.comment.side });
    };
    return (
      <SentCard
        task={task}
        comment={row.comment}
        adrift={row.adrift}
        isCurrent={row.key === reading.cursor?.key}
        onShowLine={file && hasGaps(file) ? () => showLine(file) : undefined}
      />
    );
  }
  if (!file) return null;
  switch (row.kind) {
    case "file":
      return <FileHeader file={file} reading={reading} pattern={pattern} match={match} />;
    case "folded":
      return (
        <div className="diff-gap row muted">
          {file.generated ? "A lock file or generated file." : "This file is folded."}
          <Button kind="quiet" onClick={() => reading.fold(file)}>
            Show its changes
          </Button>
        </div>
      );
    case "unread":
      return <div className="diff-gap unread row muted loading">Loading…</div>;
    case "failed":
      return (
        <Notice error title={row.error.message} text={row.error.hint}>
          <Button onClick={() => reading.retry(file)}>Try again</Button>
        </Notice>
      );
    case "remark":
      return <div className={row.hunk ? "diff-remark clip mono" : "diff-remark small"}>{row.text}</div>;
    case "images":
      return <Images task={task} file={file} />;
    case "comment":
      return (
        <CommentCard
          task={task}
          comment={row.comment}
          adrift={row.adrift}
          onEdit={() => reading.setWriting({ ...row.comment })}
        />
      );
    case "editor": {
      const { side, line } = row.writing;
      return <CommentEditor key={side + line} task={task} writing={row.writing} stored={row.text} onDone={onWritten} />;
    }
  }
}
