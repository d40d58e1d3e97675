import { memo } from "react";
import type { Side } from "../api/generated";
import type { Line } from "./patch";
import type { CodeRow } from "./rows";
import type { Token } from "./tokens";

const SIGNS: Partial<Record<Line["kind"], string>> = { added: "+", deleted: "−" };
/** Laying out a minified file's one line would freeze the window. */
const LONGEST_LINE = 10_000;
/** These make code read in another order than it runs. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

type Props = {
  row: CodeRow;
  split: boolean;
  oldTokens?: Token[];
  newTokens?: Token[];
  /** The side that the cursor is on, if it is on this row. */
  cursor?: Side;
  onPoint(row: CodeRow, side: Side): void;
  onComment?(row: CodeRow, side: Side): void;
};

export const CodeLine = memo(function CodeLine({
  row,
  split,
  oldTokens,
  newTokens,
  cursor,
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
          <Text text={line.text} tokens={side === "new" ? newTokens : oldTokens} />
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

function Text({ text, tokens }: { text: string; tokens?: Token[] }) {
  if (text.length > LONGEST_LINE) {
    return (
      <>
        {text.slice(0, LONGEST_LINE)}
        <span className="tag">{text.length - LONGEST_LINE} more characters not shown</span>
      </>
    );
  }
  const spelled = text.replace(REORDERING, (mark) => `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase()}⟩`);
  if (!tokens || spelled !== text) return spelled;
  return tokens.map(({ text, scope, changed }, index) =>
    scope || changed ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one line have no other identity
      <span key={index} className={`${scope ? `syntax-${scope}` : ""}${changed ? " changed" : ""}`}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
