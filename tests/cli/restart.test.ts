import { expect, test } from "vitest";
import { gate, inState, planWorker, untilWorking } from "../support/agents.ts";
import { contentOf, holderOf, isAlive, pidFrom } from "../support/processes.ts";
import { World } from "../support/world.ts";

test("killing the engine loses no task, place in the queue or screen, and starts nothing twice", async () => {
  const world = new World();
  const worker = planWorker(world, "interactive");
  world.plans(6);
  await world.text("run", "plans", "--agent", "worker", "--max-parallel", "2");
  const [first] = await untilWorking(world, 2);
  const shape = async () =>
    (await world.json("list")).map(({ id, state, run, branch }) => ({ id, state, run, branch }));
  const before = await shape();

  await world.killEngine();
  expect(await world.json("engine", "status")).toEqual({ running: false, pid: null });
  expect(await shape()).toEqual(before);
  expect(await world.text("read", first.id)).toBe("at plan 1\n");

  await world.killEngine();
  worker.open(6);
  await world.text("wait");
  expect(inState(await world.json("list"), "review")).toHaveLength(6);
  expect(worker.started().sort()).toEqual([1, 2, 3, 4, 5, 6]);
  expect(worker.mostAtOnce()).toBe(2);
});

test("an engine that an agent's report started is outside that agent's processes and environment", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("first", `${door.wait}; SECRET=1 coppice report; echo yes >"$WORLD/reported"; cat`, "interactive");
  world.agent("second", 'echo "secret: $SECRET"');
  const task = await world.task("First", "first");
  await world.untilTask(task, { alive: true });
  await world.killEngine();
  door.open();
  await contentOf(`${world.root}/reported`);

  const { pid } = await world.json("engine", "status");
  await world.text("stop", task.id);
  expect((await world.json("engine", "status")).pid).toBe(pid);
  const second = await world.json("new", "Second", "--prompt", "x", "--agent", "second", "--follow");
  expect(await world.text("read", second.id)).toBe("secret:\n");
});

test("after a crash, the queue moves on by itself when an agent exits", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("first", door.wait);
  world.agent("next", 'echo yes >"$WORLD/next"');
  world.config("max_agents = 1");
  await world.untilTask(await world.task("First", "first"), { alive: true });
  await world.task("Next", "next");
  await world.killEngine();
  door.open();
  expect(await contentOf(`${world.root}/next`)).toBe("yes\n");
});

test("an agent that finishes while the engine is stopped has its result counted", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("slow", `${door.wait}; echo x >file; echo Finished; echo yes >"$WORLD/ended"`);
  const task = await world.task("Slow", "slow");
  await world.untilTask(task, { alive: true });
  await world.text("engine", "stop");
  door.open();
  await contentOf(`${world.root}/ended`);
  expect(await world.untilTask(task, { state: "review" })).toMatchObject({ run: 1, exit_code: 0 });
  expect(await world.text("read", task.id)).toBe("Finished\n");
});

test("a custom agent whose holder is killed is not started again unasked, and leaves nothing running", async () => {
  const world = new World();
  world.agent(
    "stubborn",
    'test -e partial && exit 0; trap "" HUP; echo half >partial; echo Halfway; echo $$ >"$WORLD/pid"; sleep 1000',
  );
  const task = await world.task("Stubborn", "stubborn");
  const pid = await pidFrom(`${world.root}/pid`);
  await (await world.attach(task)).shows("Halfway");
  process.kill(holderOf(world, task), "SIGKILL");

  expect(await world.untilTask(task, { state: "failed" })).toMatchObject({
    run: 1,
    reason: expect.stringContaining("interrupted"),
  });
  expect(isAlive(pid)).toBe(false);
  expect(await world.text("read", task.id)).toBe("Halfway\n");
  await world.text("resume", task.id);
  await world.untilTask(task, { state: "review", run: 2 });
});

test("commands that start together share one engine", async () => {
  const world = new World();
  const engines = await Promise.all(Array.from({ length: 6 }, () => world.json("engine", "start")));
  expect(new Set(engines.map(({ pid }) => pid)).size).toBe(1);
  expect(await world.fails("serve")).toContain("already running");
});

test("a batch runs through to landing while the engine is killed again and again", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(20);
  worker.open(20);
  await world.text("run", "plans", "--agent", "worker", "--max-parallel", "3");

  // Each engine lives for a seeded number of events, so the kills fall between all kinds of steps.
  let [seed, cursor, kills] = [7, 0, 0];
  const killUntil = async (state) => {
    for (let isDone = false; !isDone; kills++) {
      seed = (seed * 48271) % 2147483647;
      const overview = await world.until(
        (now) => (now.cursor > cursor + (seed % 9) || inState(now.tasks, state).length === 20) && now,
      );
      [cursor, isDone] = [overview.cursor, inState(overview.tasks, state).length === 20];
      await world.killEngine();
    }
  };
  await killUntil("review");
  expect(world.git("rev-list", "--count", "main")).toBe("1");
  await world.text("approve", "--all");
  await killUntil("landed");

  expect(kills).toBeGreaterThan(2);
  expect(new Set(worker.started()).size).toBe(20);
  expect(worker.started()).toHaveLength(20);
  expect(worker.mostAtOnce()).toBeLessThanOrEqual(3);
  expect([world.git("rev-list", "--count", "main"), world.git("ls-files").split("\n").length]).toEqual(["21", 21]);
  expect([world.git("status", "--porcelain"), await world.json("inbox")]).toEqual(["?? plans/", []]);
  world.git("fsck", "--no-dangling");
});
