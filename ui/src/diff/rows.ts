// All files of a change, with their comments, as one list of rows.

import type { Explained } from "../api/errors";
import type { Comment, FileChange, SentComment, Side } from "../api/generated";
import { isCode, type Line, type Pair, pairUp } from "./patch";
import { withSent } from "./sent";
import type { Body } from "./useBodies";
import { type Block, blocksOf } from "./useTokens";

/** Where a comment is. */
type Place = Pick<Comment, "path" | "side" | "line" | "quote">;
/** The comment being written: a new one, or the stored one with this `id`. */
export type Writing = Place & { id?: number };

export type CodeRow = { kind: "code"; key: string; path: string; block?: Block } & Pair;
export type Row =
  | CodeRow
  | ({ key: string; path: string } & (
      | { kind: "file" | "folded" | "unread" | "images" }
      | { kind: "remark"; text: string; hunk?: boolean }
      | { kind: "failed"; error: Explained }
      | { kind: "comment"; comment: Comment; adrift: boolean }
      | { kind: "sent"; comment: SentComment; adrift: boolean }
      | { kind: "absent"; text: string }
      | { kind: "editor"; writing: Writing; text: string }
    ));

const IMAGE_TYPES = new Map(
  Object.entries({
    png: "image/png",
    jpg: "image/jpeg",
    jpeg: "image/jpeg",
    gif: "image/gif",
    webp: "image/webp",
    avif: "image/avif",
    bmp: "image/bmp",
    ico: "image/x-icon",
    svg: "image/svg+xml",
  }),
);
export const imageType = (path: string) => IMAGE_TYPES.get(path.toLowerCase().split(".").at(-1) ?? "");

/** More than anyone reads, and seconds to fetch. */
const HUGE_LINES = 50_000;
export const startsFolded = (file: FileChange) =>
  file.viewed || file.generated || file.additions + file.deletions > HUGE_LINES;

export function placeOf(row: CodeRow, preferred: Side): Place | undefined {
  const line = row[preferred] ?? row.new ?? row.old;
  const number = line?.after ?? line?.before;
  if (!line || !number) return;
  return { path: row.path, side: line.after ? "new" : "old", line: number, quote: line.text };
}

export const isComment = ({ kind }: Row) => kind === "comment" || kind === "sent";

export const isChange = (row?: Row) => row?.kind === "code" && row.old !== row.new;

// A long file's rows are made once, however often a comment or a mark changes.
const made = { split: new WeakMap<Line[], Row[]>(), unified: new WeakMap<Line[], Row[]>() };

function lineRows(path: string, lines: Line[], split: boolean) {
  const cache = split ? made.split : made.unified;
  const known = cache.get(lines);
  if (known) return known;
  const blocks = blocksOf(path, lines);
  const alone = (line: Line): Pair =>
    line.kind === "added" ? { new: line } : line.kind === "deleted" ? { old: line } : { old: line, new: line };
  const rows = (split ? pairUp(lines) : lines.map(alone)).flatMap((pair, index): Row[] => {
    const line = pair.new ?? pair.old;
    if (!line) return [];
    if (!isCode(line))
      return [{ kind: "remark", key: `remark${index}:${path}`, path, text: line.text, hunk: line.kind === "hunk" }];
    const key = line.after ? `new${line.after}:${path}` : `old${line.before}:${path}`;
    return [{ kind: "code", key, path, block: blocks.get(line), ...pair }];
  });
  cache.set(lines, rows);
  return rows;
}

export function bodyRows(file: FileChange, body: Body | undefined, split: boolean): Row[] {
  const { path } = file;
  const one = (kind: "unread" | "images"): Row[] => [{ kind, key: `${kind}:${path}`, path }];
  const remark = (text: string): Row[] => [{ kind: "remark", key: `remark:${path}`, path, text }];
  const images = imageType(path) ? one("images") : [];
  if (file.binary) return images.length > 0 ? images : remark("A binary file, which has no lines to show.");
  if (!body) return [...images, ...one("unread")];
  if ("error" in body) return [...images, { kind: "failed", key: `failed:${path}`, path, error: body.error }];
  if (body.lines.length === 0) return remark(file.old_path ? "Renamed, with the same content." : "An empty file.");
  // Half of a split view would be blank for a file that has only one side.
  return images.concat(lineRows(path, body.lines, split && isTwoSided(file)));
}

export const nameOf = ({ path, old_path }: FileChange) => (old_path ? `${old_path} → ${path}` : path);

export const isTwoSided = ({ status }: FileChange) => status !== "added" && status !== "deleted";

function isAt(row: Row, { side, line, quote }: Place) {
  const own = row.kind === "code" ? row[side] : undefined;
  return own?.text === quote && (side === "new" ? own.after : own.before) === line;
}

const isSentOnLine = (row?: Row) => row?.kind === "sent" && !row.adrift;

type View = { split: boolean; folded: boolean; comments: Comment[]; sent?: SentComment[]; writing?: Writing };

export function fileRows(file: FileChange, body: Body | undefined, view: View): Row[] {
  const { split, folded, comments, sent = [], writing } = view;
  const { path } = file;
  const header: Row = { kind: "file", key: `file:${path}`, path };
  if (folded) return withSent(file.viewed ? [header] : [header, { kind: "folded", key: `folded:${path}`, path }], sent);
  const rows = withSent([header, ...bodyRows(file, body, split)], sent);
  const places: (Comment | Writing)[] = comments.filter((comment) => comment.path === path);
  if (writing?.path === path && writing.id === undefined) places.push(writing);
  for (const place of places.toReversed()) {
    // A comment whose line is not in this view goes under the file's name.
    const at = rows.findIndex((row) => isAt(row, place));
    const key = `comment${place.id}:${path}`;
    const row: Row =
      "text" in place && place.id !== writing?.id
        ? { kind: "comment", key, path, comment: place, adrift: at < 0 }
        : { kind: "editor", key, path, writing: writing ?? place, text: "text" in place ? place.text : "" };
    // It follows what was said about the line before.
    let below = Math.max(at, 0) + 1;
    while (at >= 0 && isSentOnLine(rows[below])) below++;
    rows.splice(below, 0, row);
  }
  return rows;
}
