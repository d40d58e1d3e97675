import { expect, test } from "vitest";
import type { Comment } from "../api/generated";
import { file } from "./fixtures";
import { pairUp, parsePatch, withWholeFile } from "./patch";
import { fileRows } from "./rows";
import { tokenize } from "./tokens";
import { fileTree, withoutShut } from "./tree";

const sides = (patch: string) => pairUp(parsePatch(patch).slice(1)).map((pair) => [pair.old?.text, pair.new?.text]);

test("a split view sets replaced lines side by side, and never pairs across unchanged ones", () => {
  expect(sides("@@ -1,4 +1,5 @@\n-a\n-b\n+A\n same\n+new\n-c\n+C\n+D\n")).toEqual([
    ["a", "A"],
    ["b", undefined],
    ["same", "same"],
    [undefined, "new"],
    ["c", "C"],
    [undefined, "D"],
  ]);
});

test("a last line with no newline is still paired with its replacement", () => {
  expect(sides("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+A\n")[0]).toEqual(["a", "A"]);
});

test("the whole file keeps the numbers of both sides", () => {
  const lines = withWholeFile(parsePatch("@@ -2,2 +2,1 @@\n b\n-c\n@@ -5,1 +4,2 @@\n e\n+f\n"), "a\nb\nd\ne\nf\ng\n");
  expect(lines.map(({ text, before, after }) => `${text} ${before ?? "-"} ${after ?? "-"}`)).toEqual(
    "a 1 1,b 2 2,c 3 -,d 4 3,e 5 4,f - 5,g 6 6".split(","),
  );
});

test("a comment follows its line, or the file's name when that line is not in view", () => {
  const comment = (id: number, quote: string): Comment => ({
    suggested_by: null,
    id,
    path: "x",
    side: "old",
    line: 1,
    quote,
    text: "?",
  });
  const body = { lines: parsePatch("@@ -1 +1 @@\n-a\n+b\n") };
  const view = { split: false, folded: false, comments: [comment(1, "a"), comment(2, "another version")] };
  expect(fileRows(file("x"), body, view).map(({ key }) => key.replace(":x", ""))).toEqual(
    "file comment2 remark0 old1 comment1 new1".split(" "),
  );
});

test("the tree joins lone folders, puts folders first, and hides what is in a shut one", () => {
  const nodes = fileTree(["z10", "z2", "a/b/c/one", "a/b/two", "ab/three"].map((path) => file(path)));
  expect(nodes.map(({ name, depth }) => `${depth} ${name}`)).toEqual(
    "0 a/b,1 c,2 one,1 two,0 ab,1 three,0 z2,0 z10".split(","),
  );
  expect(withoutShut(nodes, ["a/b/"]).map(({ name }) => name)).toEqual(["a/b", "ab", "three", "z2", "z10"]);
});

test("colours span lines, mark the changed word, and leave the text as it was", () => {
  const lines = parsePatch(
    '@@ -1,3 +1,3 @@\n /* one\n two */\n-let tag = "<b>" + first;\r\n+let tag = "<b>" + second;\r\n',
  );
  const tokens = tokenize("src/a.ts", lines);
  expect(tokens.map((line) => line.map(({ text }) => text).join(""))).toEqual(lines.map(({ text }) => text));
  expect(tokens[2]).toEqual([{ text: "two */", scope: "comment" }]);
  expect(tokens.flat().flatMap(({ text, changed }) => (changed ? text : []))).toEqual(["first", "second"]);
});
