// Approvals land as a train: what that costs, and who is blamed when it is red.

import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { LONG } from "../support/long.ts";
import { contentOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { counter, ids, inReview, keepBusy, settled } from "../support/train.ts";
import { World } from "../support/world.ts";

const states = (tasks) => tasks.map(({ state }) => state);
const filesOf = (world, commit) => world.git("ls-tree", "--name-only", commit).split("\n").join(" ");

/** A check that lists the files of each tree that it is run on, and of each that passes. */
function listingCheck(world, rule = "true") {
  const [runs, passes] = [counter(world, "runs"), counter(world, "passes")];
  const list = "echo $(LC_ALL=C ls)";
  return { runs, passes, check: `${list} >>${runs.file}; ${rule} && ${list} >>${passes.file}` };
}

test("16 good tasks land after one check, each as its own commit and in the order of approval", async () => {
  const world = new World();
  const { runs, check } = listingCheck(world);
  await keepBusy(world);
  const tasks = (await inReview(world, 16, { check })).toReversed();
  runs.reset();
  await world.text("approve", ...ids(tasks), "--follow");
  expect(runs.lines()).toEqual([filesOf(world, "main")]);
  const trailers = world.git("log", "--reverse", "--format=%(trailers:key=Coppice-Task,valueonly)", "main~16..main");
  expect(trailers.split(/\s+/)).toEqual(ids(tasks));
});

const CLASHES = [
  [3, 11, {}],
  [1, 2, LONG],
  [8, 9, LONG],
  [15, 16, LONG],
];
for (const [a, b, options] of CLASHES)
  test(
    `with tasks ${a} and ${b} clashing, the later goes back, and the rest land in 9 checks at most`,
    options,
    async () => {
      const world = new World();
      const { runs, passes, check } = listingCheck(world, `! test -e file-${a} -a -e file-${b}`);
      const fixing = gate(world);
      await keepBusy(world);
      const script = `if test -e file-${b}; then echo fixing; ${fixing.wait}; mv file-${b} fixed; else echo $n >file-$n; fi`;
      const tasks = await inReview(world, 16, { check, script });
      runs.reset();
      await world.text("approve", ...ids(tasks));
      const culprit = tasks[b - 1];
      await settled(world, tasks.toSpliced(b - 1, 1));
      await world.untilTask(culprit, { state: "running" });
      expect(runs.count()).toBeLessThanOrEqual(9);
      expect(world.git("rev-list", "--count", "main")).toBe("16");
      for (const moved of world.git("reflog", "--format=%H", "main").split("\n").slice(0, -1))
        expect(passes.lines()).toContain(filesOf(world, moved));
      expect(new Set(passes.lines()).size, "no tree that passed is checked again").toBe(passes.count());

      expect(await world.text("list")).toMatch(/sent back: It fails the check/);
      fixing.open();
      await world.untilTask(culprit, { state: "review" });
      expect(await world.text("list")).toContain("came back:");
    },
  );

test("check_each_commit gives every commit a check of its own", async () => {
  const world = new World();
  const { passes, check } = listingCheck(world);
  await keepBusy(world);
  const tasks = await inReview(world, 4, { check });
  await world.text("config", "project.check_each_commit", "true");
  await world.text("approve", ...ids(tasks), "--follow");
  for (const back of [0, 1, 2, 3]) expect(passes.lines()).toContain(filesOf(world, `main~${back}`));
});

test("a failure that passes when it is run again lands, and is reported as flaky", async () => {
  const world = new World();
  await keepBusy(world);
  const check = `if test -e mine -a -e file-1 -a ! -e $WORLD/failed; then touch $WORLD/failed; exit 1; fi`;
  const [task] = await inReview(world, 1, { check });
  world.commit({ mine: "" });
  const [after] = await world.json("approve", task.id, "--follow");
  expect(after).toMatchObject({ state: "landed", run: 1, reason: expect.stringContaining("flaky") });
  expect(world.exists(`${world.root}/failed`)).toBe(true);
});

test("list shows the train and its running check, and a withdrawal takes one task out of it", async () => {
  const world = new World();
  const door = gate(world);
  await keepBusy(world);
  const check = `if test -e file-1 -a -e file-2; then echo up >$WORLD/up; ${door.waitInSh}; fi`;
  const tasks = await inReview(world, 3, { check });
  world.commit({ mine: "" });
  await world.text("approve", ...ids(tasks));
  await contentOf(`${world.root}/up`);
  expect(await world.text("list")).toMatch(
    /Landing on main +1-1-step, 1-2-step, 1-3-step\n.* on main with all of them/,
  );
  await world.text("stop", tasks[1].id);
  expect(states(await settled(world, tasks))).toEqual(["landed", "review", "landed"]);
});

test("each target has its own queue", async () => {
  const world = new World();
  world.git("branch", "release");
  const door = gate(world);
  const slow = await submitted(world, "slow", "touch a", "--check", `test ! -e mine || ${door.waitInSh}`);
  const other = await submitted(world, "other", "touch b", "--target", "release", "--check", "true");
  world.commit({ mine: "" });
  await world.text("approve", slow.id, other.id);
  await world.untilTask(other, { state: "landed" });
  expect(await world.json("show", slow.id)).toMatchObject({ state: "landing" });
  door.open();
  await world.untilTask(slow, { state: "landed" });
});

test("max_checks limits how many checks run at once", async () => {
  const world = new World();
  await world.text("config", "max_checks", "1");
  await inReview(world, 5, { check: "mkdir $WORLD/only && git status && git log && rm -r $WORLD/only" });
  expect((await world.json("list")).map(({ run }) => run)).toEqual([1, 1, 1, 1, 1]);
  expect(await world.fails("config", "max_checks", "0")).toContain("max_checks");
});

/** Waits until `check` has passed on all of the tasks together, and no check runs. */
async function untilCheckedAhead(world, passes, files) {
  await world.until(({ trains }) => passes.lines().includes(files) && trains.length === 0);
}

test("the likely train is checked ahead on an idle machine, and its approval then needs no check", async () => {
  const world = new World();
  const { runs, passes, check } = listingCheck(world);
  const tasks = await inReview(world, 4, { check });
  await untilCheckedAhead(world, passes, "README.md file-1 file-2 file-3 file-4");
  expect(world.git("rev-list", "--count", "main")).toBe("1");
  await keepBusy(world);
  runs.reset();
  await world.text("approve", "--all", "--follow");
  expect([runs.count(), states(await settled(world, tasks))]).toEqual([0, Array(4).fill("landed")]);
});

test("a check that runs ahead gives way to an agent and to an approval", async () => {
  const world = new World();
  const door = gate(world);
  const tasks = await inReview(world, 2, { check: `if test -e file-1 -a -e file-2; then ${door.waitInSh}; fi` });
  const isAhead = ({ trains }) => trains[0]?.check?.is_ahead;
  await world.until(isAhead);
  const busy = await keepBusy(world);
  await world.until(({ trains }) => trains.length === 0);
  busy.finish();
  await world.until(isAhead);
  expect(await world.text("list")).toContain("2 tasks in review, ahead of your approval");
  await world.text("approve", tasks[1].id, "--follow");
});

test("a clash with a task that is not approved is only a warning", async () => {
  const world = new World();
  const tasks = await inReview(world, 2, { check: "! test -e file-1 -a -e file-2" });
  const warned = await world.until((now) => now.tasks.find(({ reason }) => reason?.includes("Checked ahead")));
  expect(warned).toMatchObject({
    state: "review",
    run: 1,
    reason: expect.stringMatching(/if it lands after 1-\d-step/),
  });
  expect(ids(tasks)).toContain(warned.id);
  expect(await world.json("inbox")).toEqual([]);
  await world.text("approve", warned.id, "--follow");
});

test("the queue is listed in the order that it will start", async () => {
  const world = new World();
  const door = gate(world);
  world.write("plans/1.md", "# First\n");
  world.write("plans/2.md", "---\nafter: [4]\n---\n# Second\n");
  world.write("plans/3.md", "# Third\n");
  world.write("plans/4.md", "# Fourth\n");
  world.agent("worker", door.wait);
  await world.text("run", "plans", "--agent", "worker", "--max-parallel", "1");
  expect((await world.json("list")).map(({ title }) => title)).toEqual(["First", "Third", "Fourth", "Second"]);
});
