import { expect, test } from "vitest";
import { file } from "./fixtures";
import { parsePatch } from "./patch";
import { cutAtMatches, MOST_MATCHES, patternOf, search } from "./search";

const pattern = (text: string) => patternOf(text) as RegExp;
const diff = (patches: Record<string, string>, split = false) => ({
  files: Object.keys(patches).map((path) => file(path)),
  bodies: new Map(Object.entries(patches).map(([path, patch]) => [path, { lines: parsePatch(patch) }])),
  split,
});
const PATCHES = { "a.ts": "@@ -1,2 +1,2 @@ tax\n tax\n-Tax\n+TAX tax\n", "tax.ts": "@@ -1 +1 @@\n-x\n+a tax\n" };

test.each([false, true])(
  "names and both sides are searched, and an unchanged line counts once (split: %s)",
  (split) => {
    expect(search(pattern("tax"), diff(PATCHES, split)).matches.map(({ id }) => id)).toEqual([
      "0 new1:a.ts",
      "0 old2:a.ts",
      "0 new2:a.ts",
      "4 new2:a.ts",
      "0 name:tax.ts",
      "2 new1:tax.ts",
    ]);
  },
);

test("a search starts at the reader's row, and wraps round", () => {
  const nearest = (text: string, key: string, path: string) =>
    search(pattern(text), diff(PATCHES), { key, path }).nearest?.id;
  expect(nearest("tax", "new2:a.ts", "a.ts")).toBe("0 new2:a.ts");
  expect(nearest("tax tax", "file:tax.ts", "tax.ts")).toBe("0 new2:a.ts");
});

test("the text is not a regular expression, and the matches are bounded", () => {
  const searched = diff({ x: `@@ -0,0 +1 @@\n+f(a[0]).*\\\n${`+${"e".repeat(9000)}\n`.repeat(3)}` });
  expect(search(pattern("(a[0]).*\\"), searched).matches).toMatchObject([{ start: 1 }]);
  expect(search(pattern("."), searched).matches).toHaveLength(1);
  expect(search(pattern("e"), searched).matches).toHaveLength(MOST_MATCHES);
});

test("a match is marked across colours, and the line keeps its text", () => {
  const tokens = [{ text: "let", scope: "keyword" }, { text: " at at" }];
  expect(cutAtMatches(tokens, pattern("t a")).map(({ text, match, scope }) => [text, match, scope])).toEqual([
    ["le", undefined, "keyword"],
    ["t", 2, "keyword"],
    [" a", 2, undefined],
    ["t a", 5, undefined],
    ["t", undefined, undefined],
  ]);
});
