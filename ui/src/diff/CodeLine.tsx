import { memo } from "react";
import type { Side } from "../api/generated";
import { Marked } from "./Marked";
import { type Line, LONGEST_LINE, shownText } from "./patch";
import type { CodeRow } from "./rows";
import type { Match } from "./search";
import type { Token } from "./tokens";

const SIGNS: Partial<Record<Line["kind"], string>> = { added: "+", deleted: "−" };

type Props = {
  row: CodeRow;
  split: boolean;
  oldTokens?: Token[];
  newTokens?: Token[];
  /** The side that the cursor is on, if it is on this row. */
  cursor?: Side;
  /** What is being searched for, and the match that the reader is on if it is in this row. */
  pattern?: RegExp;
  match?: Match;
  onPoint(row: CodeRow, side: Side): void;
  onComment?(row: CodeRow, side: Side): void;
};

export const CodeLine = memo(function CodeLine({
  row,
  split,
  oldTokens,
  newTokens,
  cursor,
  pattern,
  match,
  onPoint,
  onComment,
}: Props) {
  function half(side: Side) {
    const line = row[side];
    if (!line) return <div className="diff-line absent" />;
    const number = side === "new" ? line.after : line.before;
    const here = cursor && (!split || cursor === side || !row[cursor]);
    const Gutter = onComment ? "button" : "span";
    const commenting = onComment && {
      tabIndex: -1,
      "aria-label": `Comment on ${side} line ${number} of ${row.path}`,
      onClick: () => onComment(row, side),
    };
    const text = shownText(line);
    const tokens = side === "new" ? newTokens : oldTokens;
    return (
      <div
        className={`diff-line ${line.kind}`}
        aria-current={here || undefined}
        onPointerDown={() => onPoint(row, side)}
      >
        <Gutter
          className="diff-gutter"
          data-old={split ? undefined : (line.before ?? "")}
          data-new={split ? number : (line.after ?? "")}
          {...commenting}
        />
        <code data-sign={SIGNS[line.kind]}>
          <Marked
            tokens={tokens && text === line.text ? tokens : [{ text }]}
            pattern={pattern}
            current={match?.side === side ? match.start : undefined}
          />
          {line.text.length > LONGEST_LINE && (
            <span className="tag">{line.text.length - LONGEST_LINE} more characters not shown</span>
          )}
        </code>
      </div>
    );
  }
  if (!split) return half(row.new ? "new" : "old");
  return (
    <div className="diff-pair">
      {half("old")}
      {half("new")}
    </div>
  );
});
