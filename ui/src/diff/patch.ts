// Reads one file's unified diff.

import { call } from "../api/backend";
import type { Changes, FileChange, Page } from "../api/generated";

export type Line = {
  kind: "hunk" | "note" | "same" | "added" | "deleted";
  text: string;
  before?: number;
  after?: number;
};

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
/** Headers that say something the file list does not. */
const WORTH_SHOWING = /^(old mode|new mode|Binary files|new file mode (?!100644))/;

export function parsePatch(patch: string): Line[] {
  const lines: Line[] = [];
  let at: { before: number; after: number } | null = null;
  for (const raw of patch.split("\n")) {
    const hunk = HUNK.exec(raw);
    const text = raw.slice(1);
    if (hunk) {
      at = { before: Number(hunk[1]), after: Number(hunk[2]) };
      lines.push({ kind: "hunk", text: raw });
    } else if (raw.startsWith("diff ")) at = null;
    else if (!at) {
      if (WORTH_SHOWING.test(raw)) lines.push({ kind: "note", text: raw });
    } else if (raw[0] === "+") lines.push({ kind: "added", text, after: at.after++ });
    else if (raw[0] === "-") lines.push({ kind: "deleted", text, before: at.before++ });
    else if (raw[0] === " ") lines.push({ kind: "same", text, before: at.before++, after: at.after++ });
    else if (raw[0] === "\\") lines.push({ kind: "note", text: text.trim() });
  }
  return lines;
}

export async function fetchLines(repo: string | null, task: string, { base, head }: Changes, file: FileChange) {
  const paths = file.old_path ? [file.old_path, file.path] : [file.path];
  let patch = "";
  for (let offset: number | null = 0; offset !== null; ) {
    const page: Page = await call("patch", { task, base, head, paths, offset }, repo);
    patch += page.text;
    offset = page.next;
  }
  return parsePatch(patch);
}

/** The same diff with the unchanged lines of `content`, the new file, in place of the gaps between hunks. */
export function withWholeFile(lines: Line[], content: string): Line[] {
  const texts = content.replace(/\n$/, "").split("\n");
  const whole: Line[] = [];
  let [before, after] = [1, 1];
  const fill = (count: number) => {
    for (let left = count; left > 0; left--)
      whole.push({ kind: "same", text: texts[after - 1] ?? "", before: before++, after: after++ });
  };
  for (const line of lines.filter(({ kind }) => kind !== "hunk")) {
    fill(line.after ? line.after - after : line.before ? line.before - before : 0);
    whole.push({ ...line });
    if (line.before) before++;
    if (line.after) after++;
  }
  if (content) fill(texts.length + 1 - after);
  return whole;
}

export async function fetchText(repo: string | null, task: string, id: string) {
  const bytes = Uint8Array.from(atob(await call("blob", { task, id }, repo)), (byte) => byte.charCodeAt(0));
  return new TextDecoder().decode(bytes);
}

/** Laying out a minified file's one line would freeze the window. */
export const LONGEST_LINE = 10_000;
/** These make code read in another order than it runs. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

/** A line as it is drawn and searched. */
export const shownText = ({ text }: Pick<Line, "text">) =>
  text.slice(0, LONGEST_LINE).replace(REORDERING, (mark) => `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase()}⟩`);

export const isCode = ({ kind }: Line) => kind !== "hunk" && kind !== "note";

export type Pair = { old?: Line; new?: Line };

/** Sets each run of deleted lines beside the added lines that follow it. */
export function pairUp(lines: Line[]): Pair[] {
  const pairs: Pair[] = [];
  let unmatched = 0;
  for (const line of lines) {
    const waiting = pairs[unmatched];
    if (line.kind === "added" && waiting?.old?.kind === "deleted") waiting.new = line;
    else if (line.kind === "deleted") pairs.push({ old: line });
    else pairs.push(line.kind === "added" ? { new: line } : { old: line, new: line });
    if (line.kind === "added") unmatched++;
    else if (line.kind === "same" || line.kind === "hunk") unmatched = pairs.length;
    else if (line.kind === "note" && !waiting) unmatched = pairs.length;
  }
  return pairs;
}
