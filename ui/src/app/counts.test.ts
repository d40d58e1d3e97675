import { expect, test } from "vitest";
import { batch, overview, task } from "../testing/fixtures";
import { counts } from "./counts";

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
