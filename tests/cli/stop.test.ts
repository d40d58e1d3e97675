import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { planWorker, untilWorking } from "../support/agents.ts";
import { isAlive, pidFrom } from "../support/processes.ts";
import { World } from "../support/world.ts";

const UNRULY = `
sh -c 'trap "" TERM HUP; echo $$ >"$WORLD/deaf"; exec sleep 1000' &
(env -i "$(command -v setsid)" "$(command -v sh)" -c "echo \\$\\$ >$WORLD/away; exec $(command -v sleep) 1000" &)
echo partial >file; echo "So far"`;
const unruly = (world) => Promise.all(["deaf", "away"].map((name) => pidFrom(`${world.root}/${name}`)));

test("stop ends a child that ignores SIGTERM and an orphan in its own session, and no other process", async () => {
  const world = new World();
  const bystander = spawn("sleep", ["1000"], { env: world.env });
  onTestFinished(() => void bystander.kill());
  world.agent("unruly", `${UNRULY}; wait`);
  world.agent("calm", "cat", "interactive");
  const [task, calm] = [await world.task("Unruly", "unruly"), await world.task("Calm", "calm")];
  const pids = await unruly(world);
  await (await world.attach(task)).shows("So far");

  expect(await world.json("stop", task.id)).toEqual([{ id: task.id, state: "stopped", ended: 3, survivors: [] }]);
  expect([...pids, bystander.pid].map(isAlive)).toEqual([false, false, true]);
  expect((await world.json("show", calm.id)).alive).toBe(true);
  expect(world.read(`${task.worktree}/file`)).toBe("partial\n");
  expect(await world.text("stop", task.id)).toContain("no process was running");
});

test("a timeout does the same, and keeps the output and the files", async () => {
  const world = new World();
  world.agent("unruly", `${UNRULY}; wait`);
  const task = await world.task("Unruly", "unruly", "--timeout", "3");
  const pids = await unruly(world);
  expect(await world.untilTask(task, { state: "failed", alive: false })).toMatchObject({
    reason: expect.stringContaining("timed out after 3 s"),
  });
  expect(pids.map(isAlive)).toEqual([false, false]);
  expect(await world.text("read", task.id)).toContain("So far");
  expect(await world.text("diff", task.id)).toContain("+partial");
});

test("an agent that exits leaves nothing running", async () => {
  const world = new World();
  world.agent("leaves", 'setsid sleep 1000 & echo $! >"$WORLD/pid"');
  await world.task("Leaves", "leaves", "--follow");
  expect(isAlive(await pidFrom(`${world.root}/pid`))).toBe(false);
});

test("stopping a whole batch starts none of its queued tasks", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(4);
  const { tasks } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "1");
  await untilWorking(world, 1);
  await world.text("stop", ...tasks.map(({ id }) => id));
  expect((await world.json("list")).map(({ state, run }) => `${state} ${run}`)).toEqual([
    "stopped 1",
    "stopped 0",
    "stopped 0",
    "stopped 0",
  ]);
  expect(worker.started()).toEqual([1]);
});

test("wait gives up at its timeout, and says what is left", async () => {
  const world = new World();
  world.agent("calm", "cat", "interactive");
  await world.untilTask(await world.task("Calm", "calm"), { alive: true });
  expect(await world.fails("wait", "--timeout", "0")).toContain("Timed out with 1 working");
});
