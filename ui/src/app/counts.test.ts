import { expect, test } from "vitest";
import { batch, overview, task } from "../testing/fixtures";
import { counts, progressOf } from "./counts";

test("a run, a race and a gathered batch are each one thing to finish", () => {
  const tasks = [
    task("test", { batch: "run", purpose: "step", state: "failed" }),
    task("fix", { batch: "run", purpose: "step" }),
    task("won", { batch: "race", state: "landed" }),
    task("lost", { batch: "race", purpose: "loser", state: "stopped" }),
    task("judge", { batch: "race", purpose: "judge", state: "done" }),
    task("piece", { batch: "edits", purpose: "piece", state: "done" }),
    task("all", { batch: "edits", purpose: "gather", state: "review" }),
  ];
  const pipeline = { state: "running", step: "fix", reason: null, result: null } as const;
  const batches = [
    { ...batch("run"), pipeline },
    { ...batch("race"), join: "any" as const, winner: "won" },
    batch("edits"),
  ];
  expect(counts(overview(tasks, { batches }))).toMatchObject({
    total: 3,
    landed: 1,
    underWay: 1,
    review: 1,
    needYou: 0,
  });
});

test("a batch and its project count reverted and closed tasks alike", () => {
  const tasks = [
    task("kept", { state: "landed", landed: "a1" }),
    task("tidied", { state: "closed", landed: "b2" }),
    task("undone", { state: "landed", landed: "c3", reverted: "d4" }),
    task("dropped", { state: "closed" }),
    task("left", { state: "stopped" }),
  ];
  expect(progressOf(tasks)).toEqual({ landed: 2, nothingToLand: 0, total: 3 });
  expect(counts(overview(tasks))).toMatchObject(progressOf(tasks));
});
