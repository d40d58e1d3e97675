import { expect, test } from "vitest";
import type { SentComment } from "../api/generated";
import { file } from "./fixtures";
import { parsePatch } from "./patch";
import { fileRows, type Row } from "./rows";
import { absentRows, sentByPath } from "./sent";

const sent = (id: number, line: number | null, fields: Partial<SentComment> = {}): SentComment => ({
  id,
  path: "x",
  side: "new",
  line,
  quote: "as it was",
  text: "?",
  submission: 1,
  line_changed: false,
  ...fields,
});
const outline = (rows: Row[]) =>
  rows.map((row) => row.key.replace(/:.*/, "") + (row.kind === "sent" && row.adrift ? "~" : "")).join(" ");

const body = { lines: parsePatch("@@ -5 +5 @@\n-a\n+b\n@@ -20 +20 @@\n-c\n+d\n") };
const view = { split: false, folded: false, comments: [] };

test("a sent comment follows its line, and one outside every hunk stands in the order of the lines", () => {
  const comments = [sent(1, 2), sent(2, 5), sent(3, 5), sent(4, 9), sent(5, 20, { side: "old" }), sent(6, 99)];
  expect(outline(fileRows(file("x"), body, { ...view, sent: comments }))).toBe(
    "file sent1~ remark0 old5 new5 sent2 sent3 sent4~ remark3 old20 sent5 new20 sent6~",
  );
});

test.each([
  ["viewed", file("x", { viewed: true }), body, true],
  ["folded", file("x"), body, true],
  ["binary", file("x", { binary: true }), undefined, false],
  ["not read yet", file("x"), undefined, false],
])("it is shown in a file that is %s", (_, changed, lines, folded) => {
  expect(outline(fileRows(changed, lines, { ...view, folded, sent: [sent(1, 5)] }))).toMatch(/^file sent1~/);
});

test("it follows a rename, and has a place of its own when the diff lacks its file", () => {
  const renamed = file("y", { old_path: "x" });
  const byPath = sentByPath([sent(1, 5), sent(2, 3, { path: "same" }), sent(3, null, { path: "gone" })], [renamed]);
  expect(byPath.get("y")).toMatchObject([{ id: 1 }]);
  expect(absentRows(byPath, new Map([["y", renamed]]), 1)).toMatchObject([
    { path: "gone", text: "This file is gone" },
    { key: "sent3" },
    { path: "same", text: "Not changed since submission 1" },
    { key: "sent2" },
  ]);
});
