// What is not a task's fault holds its approval, says so once, and clears by itself.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { counter, ids, inReview, keepBusy, settled } from "../support/train.ts";
import { World } from "../support/world.ts";

const untilHeld = (world, some) =>
  world.until(({ tasks }) => some.every(({ id }) => tasks.find((task) => task.id === id).blocked));

async function approvedOnRedMain(world, count) {
  const runs = counter(world, "runs");
  const check = `${runs.tick}; if test -e broken; then echo 'main is broken'; exit 1; fi`;
  await keepBusy(world);
  const tasks = await inReview(world, count, { check });
  world.commit({ broken: "" });
  runs.reset();
  await world.text("approve", ...ids(tasks));
  await untilHeld(world, tasks);
  return { tasks, runs, check };
}

async function expectLandedAfterOneRun(world, tasks) {
  for (const task of await settled(world, tasks)) expect(task).toMatchObject({ state: "landed", run: 1 });
  expect(await world.json("inbox")).toEqual([]);
}

test("20 approvals wait while main itself is red, with one inbox item, and land once it is green", async () => {
  const world = new World();
  const { tasks, runs } = await approvedOnRedMain(world, 20);
  expect(runs.count()).toBeLessThanOrEqual(10);
  const inbox = await world.json("inbox");
  expect(inbox).toMatchObject([{ kind: "held", text: expect.stringMatching(/main itself fails.*main is broken/s) }]);
  expect(await world.fails("wait", ...ids(tasks), "--timeout", "600")).toContain("main itself fails");

  world.commit({ "still-red": "" });
  await world.killEngine();
  expect(await world.fails("wait", ...ids(tasks))).toContain("main itself fails");
  expect(ids(await world.json("inbox"))).toEqual(ids(inbox));
  world.git("rm", "-q", "broken");
  world.git("commit", "-qm", "Fix main");
  await expectLandedAfterOneRun(world, tasks);
});

test("an approved task that makes main green lands, and the held ones follow", async () => {
  const world = new World();
  const { tasks, check } = await approvedOnRedMain(world, 3);
  const fix = await submitted(world, "fix", "rm broken", "--check", check);
  await world.text("approve", fix.id, "--follow");
  await expectLandedAfterOneRun(world, [fix, ...tasks]);
});

test("when the cause is outside the files, the inbox item has the check run again", async () => {
  const world = new World();
  await keepBusy(world);
  const tasks = await inReview(world, 2, { check: "test ! -e $WORLD/outage" });
  world.commit({ mine: "" });
  world.write(`${world.root}/outage`, "");
  await world.text("approve", ...ids(tasks));
  await untilHeld(world, tasks);
  fs.rmSync(`${world.root}/outage`);
  await world.text("answer", (await world.json("inbox"))[0].id.toString(), "1");
  await expectLandedAfterOneRun(world, tasks);
});

test("withdrawing the task that carries the inbox item leaves the item with another", async () => {
  const world = new World();
  const { tasks } = await approvedOnRedMain(world, 2);
  const [item] = await world.json("inbox");
  await world.text("stop", item.task);
  const other = tasks.find(({ id }) => id !== item.task);
  await world.until(({ inbox }) => inbox.some(({ task, kind }) => task === other.id && kind === "held"));
});

test("approvals wait for the user's commit editor, and land on top of that commit", async () => {
  const world = new World();
  const tasks = await inReview(world, 2);
  const door = gate(world);
  world.write("README.md", "# Mine\n");
  const editor = world.write(
    `${world.root}/editor`,
    `#!/bin/bash\necho Mine >$1; echo up >$WORLD/up; ${door.wait}`,
    0o755,
  );
  const commit = spawn("git", ["commit", "-qa"], { cwd: world.repo, env: { ...world.env, GIT_EDITOR: editor } });
  await contentOf(`${world.root}/up`);
  await world.text("approve", ...ids(tasks));
  await world.until((now) => now.tasks.every(({ reason }) => reason?.includes("waiting for git")));
  door.open();
  expect(await once(commit, "exit")).toEqual([0, null]);
  await expectLandedAfterOneRun(world, tasks);
  expect(world.git("log", "-1", "--format=%s", "main~2")).toBe("Mine");
  expect(world.git("status", "--porcelain", "--untracked-files=no")).toBe("");
});

test("a lock that stays is named in the inbox", async () => {
  const world = new World();
  const tasks = await inReview(world, 1);
  const lock = world.write(".git/index.lock", "");
  expect(await world.fails("approve", "--all", "--follow")).toContain(lock);
  fs.rmSync(lock);
  await expectLandedAfterOneRun(world, tasks);
});

test("edits in the way hold only the task that would overwrite them, until they are gone", async () => {
  const world = new World();
  const tasks = await inReview(world, 3);
  const mine = world.write("file-2", "mine\n");
  await world.text("approve", ...ids(tasks));
  await settled(world, [tasks[0], tasks[2]]);
  expect(await world.fails("wait")).toContain("uncommitted changes to file-2");
  expect(await world.json("inbox")).toMatchObject([{ kind: "held", task: tasks[1].id }]);
  expect(world.read("file-2")).toBe("mine\n");
  fs.rmSync(mine);
  await expectLandedAfterOneRun(world, tasks);
});

test("when main moves faster than the check, the human is told, and it lands once main rests", async () => {
  const world = new World();
  const door = gate(world);
  await keepBusy(world);
  const tasks = await inReview(world, 1, { check: `test ! -e move-0 -o -e rest || ${door.waitInSh}` });
  world.commit({ "move-0": "" });
  await world.text("approve", tasks[0].id);
  let last = 0;
  for (const move of [1, 2, 3]) {
    last = await world.until(({ trains }) => trains[0]?.check?.started_at > last && trains[0].check.started_at);
    world.commit({ [`move-${move}`]: "" });
  }
  await world.until(({ inbox }) => inbox.some(({ text }) => text.includes("main keeps moving")));
  world.commit({ rest: "" });
  await expectLandedAfterOneRun(world, tasks);
});
