import { expect, test } from "vitest";
import type { EventKind, LogEntry, Overview, State } from "../api/generated";
import { entriesOf, follow } from "../inbox/queue";
import { placed } from "../state/projects";
import { item, overview, task } from "../testing/fixtures";
import { needsIn } from "./needs";
import { happenings } from "./news";
import { seen } from "./presence";

const site = (overview: Overview, host: string | null = null) => ({
  overview,
  project: placed(overview.project, host),
});

test("a waiting agent on any machine comes before interviews, failures, reviews and notices", () => {
  const here = overview([task("a"), task("b", { interview: true }), task("c", { state: "review" })], {
    inbox: [
      item(1, { kind: "notice" }),
      item(2, { kind: "failed" }),
      item(3, { task: "b" }),
      item(4, { task: "b" }),
      item(5, { for_parent: true }),
      item(6, { created_at: 1 }),
    ],
  });
  const far = overview([task("a")], { inbox: [item(7, { kind: "permission", created_at: 9, unblocks: 2 })] });
  const order = needsIn([site(here), site(far, "box")]).map((need) =>
    need.kind === "item" ? need.entry.item.id : need.kind,
  );
  expect(order).toEqual([7, 6, "interviews", 2, "review", "notices"]);
});

test("a task is listed under the furthest that it got, and under its setbacks", () => {
  const steps: [string, EventKind, State][] = [
    ["a", "started", "running"],
    ["a", "sent_back", "queued"],
    ["a", "passed", "review"],
    ["a", "landed", "landed"],
    ["b", "landed", "landed"],
    ["b", "reverted", "landed"],
    ["c", "started", "running"],
    ["c", "failed", "failed"],
    ["judge", "failed", "failed"],
    ["d", "passed", "done"],
  ];
  const log = steps.map(
    ([task, kind, state], seq): LogEntry => ({
      seq,
      at: seq,
      task,
      name: task,
      actor: "coppice",
      kind,
      state,
      reason: null,
    }),
  );
  const tasks = [task("a"), task("b"), task("c"), task("d"), task("judge", { purpose: "judge" })];
  expect(happenings(site(overview(tasks)), log).map(({ task, heading }) => `${task.id}: ${heading}`)).toEqual([
    "d: Nothing to land",
    "c: Failed",
    "b: Reverted",
    "a: Landed",
    "a: Sent back",
  ]);
});

test("only a long pause is an absence, and it began at the last key", () => {
  const minute = 60_000;
  expect(seen({ seenAt: 0, leftAt: 0 }, 99 * minute).leftAt).toBe(0);
  expect(seen({ seenAt: 10 * minute, leftAt: 1 }, 20 * minute).leftAt).toBe(1);
  expect(seen({ seenAt: 10 * minute, leftAt: 1 }, 30 * minute).leftAt).toBe(10 * minute);
});

test("the inbox finishes one project, then goes to the next, but never leaves an empty one by itself", () => {
  const having = (...ids: number[]) => overview([task("a")], { inbox: ids.map((id) => item(id)) });
  const inbox = (...here: number[]) => entriesOf([site(having(1, 2), "box"), site(having(...here))]);
  const at = { id: "/shop#2", place: "/shop", index: 1 };
  expect(follow(inbox(1, 2), "start", "/shop")?.id).toBe("/shop#1");
  expect(follow(inbox(7, 1, 2), at, "/shop")?.id).toBe("/shop#2");
  expect(follow(inbox(1, 3), at, "/shop")?.id).toBe("/shop#3");
  expect(follow(inbox(1), at, "/shop")?.id).toBe("/shop#1");
  expect(follow(inbox(), at, "/shop")?.id).toBe("host://box//shop#1");
  expect(follow(inbox(), null, "/shop")).toBeUndefined();
});
