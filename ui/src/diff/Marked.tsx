import { cutAtMatches, type Piece } from "./search";
import type { Token } from "./tokens";

/** `current` is where the match that the reader is on starts, if it is in this text. */
type Props = { tokens: Token[]; pattern?: RegExp; current?: number };

/** One line of text in its colours, with what was searched for marked. */
export function Marked({ tokens, pattern, current }: Props) {
  const pieces: Piece[] = pattern ? cutAtMatches(tokens, pattern) : tokens;
  return pieces.map(({ text, scope, changed, match }, index) =>
    match !== undefined ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one line have no other identity
      <mark key={index} className={match === current ? "current" : undefined}>
        {text}
      </mark>
    ) : scope || changed ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one line have no other identity
      <span key={index} className={`${scope ? `syntax-${scope}` : ""}${changed ? " changed" : ""}`}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
