import { expect, test, vi } from "vitest";
import { call } from "../api/backend";
import { changes, file } from "./fixtures";
import { fetchLines, parsePatch } from "./patch";

test("lines are numbered, and content that looks like a header is content", () => {
  const patch =
    "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -7,2 +9,2 @@ fn\n same\n--- gone\n+++ new\n\\ No newline at end of file\n";
  expect(parsePatch(patch)).toEqual([
    { kind: "hunk", text: "@@ -7,2 +9,2 @@ fn" },
    { kind: "same", text: "same", before: 7, after: 9 },
    { kind: "deleted", text: "-- gone", before: 8 },
    { kind: "added", text: "++ new", after: 10 },
    { kind: "note", text: "No newline at end of file" },
  ]);
});

test("a change of mode alone is shown", () => {
  expect(parsePatch("diff --git a/x b/x\nold mode 100644\nnew mode 100755\n").map(({ text }) => text)).toEqual([
    "old mode 100644",
    "new mode 100755",
  ]);
});

test("pages are joined before parsing, and a rename asks for both names", async () => {
  vi.mocked(call)
    .mockResolvedValueOnce({ text: "@@ -0,0 +1 @@\n+hel", next: 18, total_bytes: 21 })
    .mockResolvedValueOnce({ text: "lo\n", next: null, total_bytes: 21 });
  const lines = await fetchLines("/shop", "a", changes(), file("new", { old_path: "old", status: "renamed" }));
  expect(lines.at(-1)?.text).toBe("hello");
  expect(call).toHaveBeenLastCalledWith(
    "patch",
    { task: "a", base: "b", head: "h", paths: ["old", "new"], offset: 18 },
    "/shop",
  );
});
