import { expect, test } from "vitest";
import { gate, inState, PLAN_NUMBER, planWorker, untilWorking } from "../support/agents.ts";
import { landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

const fileOf = (world, task, file) => world.text("read", task.id, "--file", file);

test("an edited plan reaches a task that has not begun, and one that has is offered the difference", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("worker", `${PLAN_NUMBER}; ${door.wait}; cp "$1" prompt-$n`);
  world.plans(4);
  const { tasks } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "1");
  await untilWorking(world, 1);
  world.write("plans/1.1-step.md", "# 1.1 Step\n\nWrite file 1.\n\nMake it blue.\n");
  world.write("plans/1.2-step.md", "# 1.2 Renamed\r\n\r\nWrite file 2.\r\n\r\nMake it red.\r\n");
  world.write("plans/1.3-step.md", "---\nafter: [1.2]\n---\n# 1.3 Step\n\nWrite file 3.\n");
  world.write("plans/1.4-step.md", "# 1.4 Step\n\nStatus: cancelled\n");
  const item = await world.until(
    ({ inbox, tasks }) =>
      tasks.some(({ after }) => after.length > 0) &&
      inState(tasks, "stopped").length === 1 &&
      inbox.find(({ kind }) => kind === "plan_changed"),
  );
  expect(item).toMatchObject({ task: tasks[0].id, text: expect.stringContaining("+Make it blue.") });
  await world.text("answer", String(item.id), "1");
  door.open(3);
  await world.text("wait", tasks[0].id, tasks[1].id);
  expect(await fileOf(world, tasks[0], "prompt-1")).toMatch(/changed your plan[\s\S]*\+Make it blue/);
  expect(await fileOf(world, tasks[1], "prompt-2")).toContain("Make it red.");
  expect(await world.json("show", tasks[2].id)).toMatchObject({ state: "queued", after: [tasks[1].id] });
  expect((await world.json("show", tasks[1].id)).title).toBe("1.2 Renamed");
});

test("a retry has today's check and today's target, and keeps its work", async () => {
  const world = new World();
  await world.text("config", "project.check", "false");
  world.agent("worker", "test -e needed || { touch draft; exit 1; }");
  const task = await world.task("Task", "worker", "--follow");
  expect(task.state).toBe("failed");
  world.commit({ needed: "" });
  await world.text("config", "project.check", "true");
  await world.text("resume", "--failed");
  expect(await world.json("wait")).toMatchObject([{ state: "review", submission: { check: { command: "true" } } }]);
  expect((await world.json("diff", task.id)).files.map(({ path }) => path)).toEqual(["draft"]);
});

test("changing the agent hands over the worktree and what was said, and a new prompt reaches the agent", async () => {
  const world = new World();
  world.agent("first", `touch half; echo "I chose the ledger."; ${gate(world).wait}`);
  world.agent("second", 'cp "$1" prompt');
  const task = await world.task("Task", "first");
  await (await world.attach(task)).shows("ledger");
  await world.text("send", task.id, "Keep it short");
  expect(await world.fails("edit", task.id, "--agent", "secnod")).toContain("no agent called");
  expect(await world.fails("edit", task.id, "--after", "")).toContain("has begun");
  expect((await world.json("edit", task.id, "--agent", "second")).agent).toBe("second");
  await world.untilTask(task, { state: "review", run: 2 });
  expect(await fileOf(world, task, "prompt")).toMatch(/Do Task[\s\S]*Keep it short[\s\S]*I chose the ledger/);
  expect((await world.json("diff", task.id)).files.map(({ path }) => path)).toEqual(["half", "prompt"]);

  await world.text("edit", task.id, "--prompt", "Do something else");
  await world.untilTask(task, { state: "review", run: 3 });
  expect(await fileOf(world, task, "prompt")).toContain("Do something else");
  await world.text("approve", task.id, "--follow");
  expect(await world.fails("edit", task.id, "--prompt", "Late")).toContain("its state is landed");
});

test("importing a folder again adds to its batch, under the one limit", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(3);
  const first = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "2");
  await untilWorking(world, 2);
  world.plans(6);
  const second = await world.json("run", "plans", "--agent", "worker");
  expect([second.batch.id, second.batch.slots.limit, second.tasks.length]).toEqual([first.batch.id, 2, 3]);
  worker.open(6);
  await world.text("wait");
  expect(worker.mostAtOnce()).toBe(2);
});

test("a redone task has the feedback and frees its dependants, and another can start anyway", async () => {
  const world = new World();
  const first = await landed(world, "base", 'cp "$1" base');
  await world.text("revert", first.id);
  world.agent("later", "touch $COPPICE_TASK");
  const blocker = await submitted(world, "blocker", "touch blocker");
  const [waits, bold] = [
    await world.task("Waits", "later", "--after", blocker.id),
    await world.task("Bold", "later", "--after", blocker.id),
  ];
  expect(await world.fails("edit", blocker.id, "--after", waits.id)).toContain("has begun");
  await world.text("edit", bold.id, "--after", waits.id);
  expect(await world.fails("edit", waits.id, "--after", bold.id)).toContain("wait for itself");
  await world.text("close", blocker.id);
  await world.untilTask(bold, { blocked: true });
  await world.text("start", bold.id);
  await world.untilTask(bold, { state: "review" });

  const again = await world.json("redo", "blocker");
  expect(await world.untilTask(waits, { blocked: false })).toMatchObject({ after: [again.id] });
  const redone = await world.json("redo", "base", "Use cents");
  await world.untilTask(redone, { state: "review" });
  // The name means the open task.
  expect(await world.text("read", "base", "--file", "base")).toMatch(/reverted it[\s\S]*Use cents/);
  await world.untilTask(again, { state: "review" });
  await world.text("approve", "blocker");
  await world.untilTask(waits, { state: "review" });
  expect(await world.fails("redo", waits.id)).toContain("reverted, or closed");
});

test("a task can wait for one in another project", async () => {
  const world = new World();
  world.git("clone", "-q", ".", "../api");
  const schema = await submitted(world, "schema", "touch schema", "--repo", "../api");
  world.agent("client", "touch client");
  expect(await world.fails("new", "Client", "--prompt", "Do", "--agent", "client", "--after", "api:shcema")).toContain(
    "no task of the project api",
  );
  const client = await world.task("Client", "client", "--after", "api:schema");
  expect(client).toMatchObject({ state: "queued", after: [schema.id] });
  await world.text("approve", schema.id);
  await world.untilTask(client, { state: "review" });
});

test("verbs take a batch or a state, and a mistyped batch chooses nothing", async () => {
  const world = new World();
  planWorker(world).open(3);
  world.plans(3);
  const other = await landed(world, "other", "touch other");
  const { batch, tasks } = await world.json("run", "plans", "--agent", "worker", "--follow");
  await world.text("approve", tasks[0].id, "--follow");
  expect(await world.fails("close", "batch-typo", "--landed")).toContain("not a batch");
  expect(await world.fails("close")).toContain("No task was named");
  expect((await world.json("close", batch.id, "--landed")).map(({ id }) => id)).toEqual([tasks[0].id]);
  expect(await world.json("approve", batch.id, "--follow")).toHaveLength(2);
  expect((await world.json("close", "--landed")).map(({ id }) => id)).toEqual([other.id, tasks[1].id, tasks[2].id]);
  expect(await world.json("restore", batch.id)).toHaveLength(3);
});
