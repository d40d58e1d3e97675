// Where the comments that were sent to the agent stand among a diff's rows. Each has a place, whatever the diff shows.

import type { FileChange, SentComment } from "../api/generated";
import type { Row } from "./rows";

const inOrder = (comments: SentComment[]) => comments.toSorted((left, right) => (left.line ?? 0) - (right.line ?? 0));

/** By the path of the file that each is shown in, which for a renamed file is the new one. */
export function sentByPath(comments: SentComment[], files: FileChange[]) {
  const byPath = new Map<string, SentComment[]>();
  for (const comment of inOrder(comments)) {
    const file =
      files.find(({ path }) => path === comment.path) ?? files.find(({ old_path }) => old_path === comment.path);
    const path = file?.path ?? comment.path;
    byPath.set(path, [...(byPath.get(path) ?? []), comment]);
  }
  return byPath;
}

const sentRow = (path: string, comment: SentComment, adrift: boolean): Row => ({
  kind: "sent",
  key: `sent${comment.id}`,
  path,
  comment,
  adrift,
});

function numberOn(row: Row | undefined, side: SentComment["side"]) {
  if (row?.kind !== "code") return undefined;
  return side === "new" ? row.new?.after : row.old?.before;
}

/** The index of the row that a comment follows: its line, or else the end of the hunk before that line. */
function rowBefore(rows: Row[], { side, line }: SentComment) {
  if (!line) return 0;
  const lastBefore = rows.findLastIndex((row) => (numberOn(row, side) ?? Infinity) <= line);
  return Math.max(0, lastBefore);
}

/** `rows` are one file's, and start with its name. */
export function withSent(rows: Row[], comments: SentComment[]): Row[] {
  if (comments.length === 0) return rows;
  const placed = comments.map((comment) => ({ comment, at: rowBefore(rows, comment) }));
  const all = [...rows];
  for (const { comment, at } of placed.sort((left, right) => left.at - right.at).reverse()) {
    const adrift = numberOn(rows[at], comment.side) !== comment.line;
    all.splice(at + 1, 0, sentRow(rows[0]?.path ?? comment.path, comment, adrift));
  }
  return all;
}

/** The comments on files that this diff does not have. On a second look, those are the ones that got no fix. */
export function absentRows(sent: Map<string, SentComment[]>, files: Map<string, FileChange>, since: number | null) {
  return [...sent].flatMap(([path, comments]): Row[] => {
    if (files.has(path)) return [];
    const unchanged = since === null ? "This task no longer changes it" : `Not changed since submission ${since}`;
    const text = comments.every(({ line }) => line === null) ? "This file is gone" : unchanged;
    return [
      { kind: "absent", key: `absent:${path}`, path, text },
      ...comments.map((comment) => sentRow(path, comment, true)),
    ];
  });
}
