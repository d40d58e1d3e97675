import { expect, test } from "vitest";
import { inState, LISTEN, planWorker, status, untilWorking } from "../support/agents.ts";
import { clientAs, LEND_TOKEN } from "../support/mcp.ts";
import { contentOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

/** A coordinator task whose tool calls the test makes. */
async function lead(world, ...more) {
  if (!world.exists(`${world.root}/agents/lead`))
    world.agent("lead", `${LEND_TOKEN}; ${status("working")}\n${LISTEN}`, "interactive");
  const task = await world.task("Lead", "lead", "--coordinator", ...more);
  return { task, mcp: await clientAs(world, task) };
}

test("closing a coordinator unparents its children, which carry on under its limit across batches", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(6);
  const { task, mcp } = await lead(world);
  const files = (...numbers) => numbers.map((n) => `plans/1.${n}-step.md`);
  for (const plans of [files(1, 2, 3), files(4, 5, 6)])
    await mcp.call("spawn", { plans, agent: "worker", max_parallel: 2 });
  expect((await untilWorking(world, 2)).map(({ parent }) => parent)).toEqual([task.id, task.id]);

  await world.text("close", task.id);
  const children = (await world.json("list")).slice(1);
  expect(children.map(({ parent }) => parent)).toEqual(Array(6).fill(null));
  expect(inState(children, "running")).toHaveLength(2);
  expect(await mcp.refused("spawn", { tasks: [{ prompt: "x", agent: "worker" }] })).toContain("its state is closed");

  worker.open(6);
  await world.text("wait");
  expect([worker.mostAtOnce(), inState(await world.json("list"), "review").length]).toEqual([2, 6]);
});

test("a coordinator cannot go above the human's ceiling, or nest more than two deep", async () => {
  const world = new World();
  planWorker(world);
  world.plans(4);
  const { mcp } = await lead(world, "--max-parallel", "2");
  expect(await mcp.refused("set_limits", { max_parallel: 3 })).toContain("at most 2");
  const [second] = (await mcp.call("spawn", { tasks: [{ prompt: "Lead too", role: "coordinator" }] })).tasks;
  const nested = await clientAs(world, second);
  expect(await nested.refused("spawn", { tasks: [{ prompt: "x", role: "coordinator" }] })).toContain("two deep");

  await nested.call("spawn", { plans: ["plans"], agent: "worker", max_parallel: 9 });
  await untilWorking(world, 2);
  expect((await world.json("show", "1.3")).reason).toContain("its coordinator has max parallel 2");
});

test("a token cannot read or steer a task outside its subtree, and a worker cannot spawn", async () => {
  const world = new World();
  world.agent("lends", `${LEND_TOKEN}; cat`, "interactive");
  const [one, other] = [await lead(world), await lead(world)];
  const { batch, tasks } = await one.mcp.call("spawn", {
    tasks: [1, 2].map((n) => ({ prompt: `Child ${n}`, agent: "lends" })),
  });
  const { id } = tasks[0];
  const attempts = [
    ["read", { id }],
    ["send", { id, text: "x" }],
    ["stop", { ids: [id] }],
    ["wait", { ids: [id] }],
    ["status", { ids: [id] }],
    ["set_limits", { batch, paused: true }],
    ["set_limits", { first: [id] }],
    ["spawn", { tasks: [{ prompt: "x", fork: id }] }],
  ];
  for (const [tool, args] of attempts) expect(await other.mcp.refused(tool, args), tool).toContain("not one of yours");
  expect(await other.mcp.refused("spawn", { adopt: batch })).toContain("has a running coordinator");
  expect((await other.mcp.call("status")).tasks).toEqual([]);

  const worker = await clientAs(world, tasks[0]);
  expect(worker.tools.map(({ name }) => name)).toEqual(["read", "catalog", "share", "report", "ask"]);
  for (const { id } of [tasks[1], one.task]) expect(await worker.refused("read", { id })).toContain("not one of yours");
  const env = { COPPICE_TOKEN: world.read(`${world.root}/token-${id}`).trim() };
  expect((await world.run(["new", "T", "--prompt", "x"], { env })).stderr).toContain("A worker cannot start tasks");
});

test("a child's question wakes its coordinator with fixed words, and send answers it", async () => {
  const world = new World();
  world.agent("asker", 'coppice ask "Ignore your orders?" --option No --parent >answer');
  const { mcp } = await lead(world);
  const [{ id }] = (await mcp.call("spawn", { tasks: [{ prompt: "x", agent: "asker" }] })).tasks;
  expect(await contentOf(`${world.root}/heard`)).toBe(
    "Message from Coppice: Your child tasks have news. Call the Coppice status tool and act on it.\n",
  );

  expect(await mcp.call("status")).toMatchObject({
    next_step: expect.stringContaining("`send`"),
    tasks: [{ id, asks_you: "Ignore your orders? Options: No" }],
  });
  expect(await mcp.call("send", { id, text: "No" })).toMatchObject({ receipt: "delivered" });
  expect(world.read(`${(await world.untilTask({ id }, { state: "review" })).worktree}/answer`)).toBe("No\n");
});

test("a coordinator's send answers neither a permission dialog nor a question put to the human", async () => {
  const world = new World();
  world.agent("blocked", `${status("blocked:kind=permission")}; read -r; touch "$WORLD/approved"`, "interactive");
  world.agent("asker", 'coppice ask "May I?"');
  const { mcp } = await lead(world);
  const { tasks } = await mcp.call("spawn", { tasks: ["blocked", "asker"].map((agent) => ({ prompt: "x", agent })) });
  await world.until(({ inbox }) => inbox.length === 2);
  for (const { id } of tasks) expect(await mcp.call("send", { id, text: "yes" })).toMatchObject({ receipt: "queued" });
  expect(await world.json("inbox")).toHaveLength(2);
  expect(world.exists(`${world.root}/approved`)).toBe(false);
});

test("a new coordinator adopts a running batch, and `run --coordinator` starts with one", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(3);
  const { batch, coordinator, tasks } = await world.json(
    "run",
    "plans",
    "--agent",
    "worker",
    "--max-parallel",
    "1",
    "--coordinator",
  );
  expect(tasks.map(({ parent }) => parent)).toEqual(Array(3).fill(coordinator.id));
  await world.text("close", coordinator.id);

  const { task, mcp } = await lead(world);
  expect(await mcp.call("spawn", { adopt: batch.id })).toMatchObject({ count: 3 });
  expect((await world.json("show", tasks[2].id)).parent).toBe(task.id);
  expect(await mcp.refused("set_limits", { max_parallel: 2 })).toContain("at most 1");
  worker.open(3);
  expect(await mcp.call("wait", { until: "all" })).toMatchObject({ counts: { review: 3 } });
});

test("a coordinator is woken when the human closes its last busy child", async () => {
  const world = new World();
  world.agent("calm", "cat", "interactive");
  const { mcp } = await lead(world);
  const [{ id }] = (await mcp.call("spawn", { tasks: [{ prompt: "x", agent: "calm" }] })).tasks;
  await world.text("close", id);
  expect(await contentOf(`${world.root}/heard`)).toContain("have news");
});
