// Reads one file's unified diff.

import type { Changes, FileChange, Page } from "../api/generated";
import { call } from "../api/tauri";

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
