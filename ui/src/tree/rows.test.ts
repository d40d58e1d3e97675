import { expect, test } from "vitest";
import type { Overview } from "../api/generated";
import { batch, item, overview, task } from "../testing/fixtures";
import { treeRows } from "./rows";

const outline = (of: Overview, opened = {}, selected?: string) =>
  treeRows(of, opened, selected).map(
    (row) => " ".repeat(row.depth) + (row.kind === "fold" ? `${row.tasks.length} ${row.fold}` : row.key),
  );

const lead = task("lead", { role: "coordinator" });
const child = (id: string, state: "running" | "queued" | "landed") => task(id, { parent: "lead", batch: "b", state });
const queued = ["q1", "q2", "q3", "q4"].map((id) => child(id, "queued"));
const family = overview([lead, child("old", "landed"), ...queued, child("busy", "running")], { batches: [batch("b")] });

test("workers sit under their coordinator: active, then a folded queue, then finished", () => {
  expect(outline(family)).toEqual(["lead", " busy", " 4 queued", " old"]);
  expect(outline(family, { "queued:lead": true })).toContain("  q4");
  expect(outline(family, { lead: false })).toEqual(["lead"]);
});

test("a lone task comes before a coordinator and its workers", () => {
  expect(outline(overview([lead, child("busy", "running"), task("solo")]))).toEqual(["solo", "lead", " busy"]);
});

test("the selected task keeps its row inside a shut fold", () => {
  expect(outline(family, {}, "q3")).toEqual(["lead", " busy", " 4 queued", "  q3", " old"]);
});

test("the workers of a closed coordinator are grouped by their batch", () => {
  const orphans = overview([{ ...lead, state: "closed" }, task("a", { batch: "b" }), task("solo")], {
    batches: [batch("b")],
  });
  expect(outline(orphans)).toEqual(["solo", "batch:b", " a", "1 closed"]);
});

test("a run keeps its row under a coordinator, and its past steps fold away unless one is in the inbox", () => {
  const step = (id: string, state: "failed" | "done" | "running") =>
    task(id, { parent: "lead", batch: "b", purpose: "step", state });
  const pipeline = { state: "running", step: "fix", reason: null, result: null } as const;
  const run = overview([lead, step("write", "done"), step("test", "failed"), step("fix", "running")], {
    batches: [{ ...batch("b"), pipeline }],
  });
  expect(outline(run)).toEqual(["lead", " batch:b", "  fix", "  2 supporting"]);
  expect(outline({ ...run, inbox: [item(1, { task: "test" })] })).toContain("  test");
});
