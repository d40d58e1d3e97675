// The released version is replaced in the middle of a batch, with a task in every state and agents at work.

import fs from "node:fs";
import { expect, test } from "vitest";
import { gate, LISTEN, planWorker, untilWorking } from "../support/agents.ts";
import { landed, refused, submitted } from "../support/tasks.ts";
import { COPPICE, RELEASED, World } from "../support/world.ts";

async function atRest(world) {
  await landed(world, "landed", "echo 1 >landed");
  await landed(world, "reverted", "echo 1 >reverted");
  await world.text("revert", "reverted");
  await submitted(world, "review", "echo 1 >review", "--check", "echo fine");
  await submitted(world, "closed", "echo 1 >closed");
  await refused(world, "failed", "echo 1 >failed", "--check", "false");
  await refused(world, "closed-failed", "echo 1 >x", "--check", "false");
  await world.text("close", "closed", "closed-failed");
  world.agent("done", "true");
  await world.task("done", "done", "--follow");
  await world.task("stopped", "done", "--after", "review");
  await world.text("stop", "stopped");

  world.git("init", "-q", "--bare", `${world.root}/remote.git`);
  world.git("remote", "add", "origin", `${world.root}/remote.git`);
  world.git("push", "-q", "origin", "main");
  world.write(
    `${world.bin}/gh`,
    `#!/bin/sh\n[ "$1" = api ] && echo '{"data":{"repository":{"p7":{"state":"OPEN"}}}}' || echo https://example.com/shop/pull/7\n`,
    0o755,
  );
  await world.text("config", "project.land", "pull_request");
  await landed(world, "proposed", "echo 1 >proposed");
  await world.text("config", "project.land", "--unset");
}

test.each(["stopped", "killed"])(
  "every task carries on after the released engine is %s",
  async (how) => {
    const world = new World();
    world.program = world.write(`${world.root}/installed/coppice`, fs.readFileSync(RELEASED), 0o755);
    await atRest(world);
    const check = gate(world, "check");
    const held = `test ! -e ${world.root}/hold || ${check.waitInSh}`;
    await submitted(world, "landing", "echo 1 >landing", "--check", held);
    world.write(`${world.root}/hold`, "");
    await world.text("approve", "landing");
    world.agent("checking", "echo 1 >checking");
    await world.untilTask(await world.task("checking", "checking", "--check", held), { state: "checking" });
    world.agent("asking", `coppice ask 'Which?' >asked; coppice report --summary Asked\n${LISTEN}`, "interactive");
    await world.task("asking", "asking");
    const workers = planWorker(world);
    world.plans(6);
    await world.text("run", "plans", "--agent", "worker", "--max-parallel", "2");
    await untilWorking(world, 2);
    const before = await world.until(
      (now) =>
        now.inbox.some(({ kind }) => kind === "question") &&
        now.tasks.find(({ name }) => name === "checking").submission &&
        now,
    );
    const states = "queued running checking review landing landed done failed stopped closed";
    expect(new Set(before.tasks.map(({ state }) => state))).toEqual(new Set(states.split(" ")));

    // As a package manager does, which leaves the running programs as they are.
    fs.symlinkSync(COPPICE, `${world.program}.new`);
    fs.renameSync(`${world.program}.new`, world.program);
    if (how === "killed") await world.killEngine();
    else await world.text("engine", "stop");
    await world.text("engine", "start");

    const after = await world.api("overview");
    const lasting = ({ active_at, activity, ...task }) => (task.pull_request ? { ...task, state: "proposed" } : task);
    const reworded = (task) =>
      task.reason === "waiting for a slot: its batch runs 2 at a time"
        ? { ...task, reason: "waiting its turn: its batch has max parallel 2" }
        : task;
    expect(after.tasks).toMatchObject(before.tasks.map(lasting).map(reworded));
    expect(after.inbox).toMatchObject(before.inbox);
    expect(await world.text("read", "review", "--check")).toContain("fine");
    const approval = (await world.json("log", "landed")).find(({ kind }) => kind === "approved");
    expect(approval).toMatchObject({ actor: "human" });

    await world.run(["send", "asking", "This one"]);
    fs.rmSync(`${world.root}/hold`);
    check.open(4);
    workers.open(6);
    await world.text("wait", "asking", "checking", "landing", before.batches[0].id);
    for (const name of ["closed", "closed-failed"]) await world.text("restore", name);
    await world.text("approve", "--all", "--follow");
    await world.text("revert", "landed");

    const tasks = Object.fromEntries((await world.json("list")).map((task) => [task.name, task]));
    expect(tasks["closed-failed"]).toMatchObject({
      state: "failed",
      reason: expect.stringContaining("`false` failed"),
    });
    expect(workers.started().toSorted()).toEqual([1, 2, 3, 4, 5, 6]);
    expect(workers.mostAtOnce()).toBe(2);
    expect(world.read("asked")).toContain("This one");
    const files = [1, 2, 3, 4, 5, 6].map((number) => `file-${number}.txt`);
    expect(world.git("ls-tree", "--name-only", "main").split("\n")).toEqual([
      "README.md",
      "asked",
      "checking",
      "closed",
      ...files,
      "landing",
      "review",
    ]);
  },
  300_000,
);
