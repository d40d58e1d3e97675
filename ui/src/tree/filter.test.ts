import { expect, test } from "vitest";
import { counts } from "../app/counts";
import { pauses } from "../app/standing";
import { batch, item, overview, task } from "../testing/fixtures";
import { type Filter, filtered, NO_FILTER } from "./filter";

const project = overview(
  [
    task("Plan 10", { activity: "working", run_started_at: 20, agent: "codex" }),
    task("Plan 9", { activity: "working", run_started_at: 10, batch: "guide" }),
    task("Asks", { activity: "question", run_started_at: 1 }),
    task("Limited", { state: "queued", retry_at: 500 }),
    task("Next", { state: "queued" }),
    task("Broke", { state: "failed" }),
    task("Old plan", { state: "closed" }),
  ],
  {
    batches: [batch("guide")],
    inbox: [item(1, { task: "Asks" }), item(2, { task: "Asks" }), item(3, { task: "Broke", kind: "failed" })],
  },
);
const ids = (filter: Partial<Filter>) => filtered(project, { ...NO_FILTER, ...filter }).map(({ id }) => id);

test.each<[Partial<Filter>, string[]]>([
  [{ text: "plan" }, ["Plan 10", "Plan 9"]],
  [{ text: "CODEX plan" }, ["Plan 10"]],
  [{ text: "guide" }, ["Plan 9"]],
  [{ text: "failed" }, ["Broke"]],
  [{ text: "plan", standing: "closed" }, ["Old plan"]],
  [{ text: "plan", sort: "title" }, ["Plan 9", "Plan 10"]],
  [{ standing: "paused" }, ["Limited"]],
  [{ sort: "longest" }, ["Plan 9", "Plan 10", "Asks", "Limited", "Next", "Broke"]],
  [{ sort: "urgency" }, ["Asks", "Broke", "Plan 10", "Plan 9", "Limited", "Next"]],
])("the filter %o lists %o", (filter, listed) => {
  expect(ids(filter)).toEqual(listed);
});

test("the header counts the tasks that the filter lists, and one that waits on the human is not working", () => {
  expect(counts(project)).toMatchObject({ working: 2, needYou: 2, queued: 2 });
  expect([ids({ standing: "working" }), ids({ standing: "needsYou" })]).toEqual([
    ["Plan 10", "Plan 9"],
    ["Asks", "Broke"],
  ]);
});

test("one task's limit pauses every queued task of its agent", () => {
  expect(pauses(project)).toMatchObject([{ agent: "claude", until: 500, queued: [{ id: "Limited" }, { id: "Next" }] }]);
});
