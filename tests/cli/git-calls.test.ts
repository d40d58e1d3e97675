// Work that must not grow with the number of open tasks.

import { expect, test } from "vitest";
import { LONG } from "../support/long.ts";
import { countGit, inReview } from "../support/train.ts";
import { World } from "../support/world.ts";

test("a commit on the target costs no git call for each open task", async () => {
  const world = new World();
  const calls = countGit(world);
  world.commit({ "a.js": "0\n" });
  // The last task is sent back by the same look that passes over the others.
  const tasks = await inReview(world, 40, {
    script: "if ((n == 40)); then echo $RANDOM >a.js; else echo $n >file-$n; fi",
  });
  calls.reset();
  world.commit({ "a.js": "mine\n" });
  await world.untilTask(tasks[39], { run: 2 });
  const others = tasks.slice(0, -1).flatMap(({ submission, id }) => [submission.commit, id]);
  expect(calls.lines().filter((call) => others.some((name) => call.includes(name)))).toEqual([]);
  expect(calls.count()).toBeLessThan(40);
});

test("conflicts among 50 tasks that share one file fit on a screen, and no merge is repeated", LONG, async () => {
  const world = new World();
  const calls = countGit(world);
  world.commit({ "shared.js": "0\n" });
  await inReview(world, 50, { script: "echo $n >shared.js" });
  const shown = await world.text("conflicts");
  expect(shown.split("\n").length).toBeLessThanOrEqual(24);
  expect(shown).toMatch(/shared\.js.*50 tasks/);
  calls.reset();
  expect(await world.text("conflicts")).toBe(shown);
  expect(calls.lines().filter((call) => call.includes("merge"))).toEqual([]);
  expect((await world.json("conflicts")).conflicts[0].with_tasks).toHaveLength(49);
});
