// Finds text in a diff's data, since only the rows in view are in the page.

import type { FileChange, Side } from "../api/generated";
import { shownText } from "./patch";
import { bodyRows, nameOf } from "./rows";
import type { Token } from "./tokens";
import type { Body } from "./useBodies";

/** `key` is its row's. `id` is the same in a split and a unified view. */
export type Match = { id: string; key: string; path: string; side: Side; start: number };

/** Nobody steps through more, and one letter can match a million times. */
export const MOST_MATCHES = 10_000;

/** The text as it was typed, in either case. */
export const patternOf = (text: string) =>
  text === "" ? undefined : new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "gi");

type Searched = { files: FileChange[]; bodies: Map<string, Body>; split: boolean };

/** Matches in the names and lines of all files, folded or not. `nearest` is the first from the row `from` on. */
export function search(pattern: RegExp, { files, bodies, split }: Searched, from?: { key: string; path: string }) {
  const matches: Match[] = [];
  let before = 0;
  function look(text: string, where: string, place: Pick<Match, "key" | "path" | "side">) {
    if (matches.length >= MOST_MATCHES) return;
    for (const { index } of text.matchAll(pattern))
      matches.push({ ...place, id: `${index} ${where}:${place.path}`, start: index });
  }
  for (const file of files) {
    const { path } = file;
    if (path === from?.path) before = matches.length;
    look(nameOf(file), "name", { key: `file:${path}`, path, side: "new" });
    for (const row of bodyRows(file, bodies.get(path), split)) {
      const { key } = row;
      if (key === from?.key) before = matches.length;
      if (row.kind !== "code") continue;
      if (row.old && row.old !== row.new) look(shownText(row.old), `old${row.old.before}`, { key, path, side: "old" });
      if (row.new) look(shownText(row.new), `new${row.new.after}`, { key, path, side: "new" });
    }
  }
  matches.splice(MOST_MATCHES);
  return { matches, nearest: matches[before] ?? matches[0] };
}

/** `match` is where in the line the match that this piece belongs to starts. */
export type Piece = Token & { match?: number };

/** Cuts a line's tokens where matches begin and end. A match may span several tokens. */
export function cutAtMatches(tokens: Token[], pattern: RegExp): Piece[] {
  const line = tokens.map(({ text }) => text).join("");
  const spans = [...line.matchAll(pattern)].map((found) => ({
    start: found.index,
    end: found.index + found[0].length,
  }));
  const pieces: Piece[] = [];
  let at = 0;
  let next = 0;
  for (const token of tokens) {
    const tokenEnd = at + token.text.length;
    while (at < tokenEnd) {
      const span = spans[next];
      const isInside = span !== undefined && at >= span.start;
      const end = Math.min(tokenEnd, isInside ? span.end : (span?.start ?? tokenEnd));
      pieces.push({ ...token, text: line.slice(at, end), match: isInside ? span.start : undefined });
      if (end === span?.end) next++;
      at = end;
    }
  }
  return pieces;
}
