import { expect, test } from "vitest";
import { gate, inState, LISTEN, PLAN_NUMBER, status } from "../support/agents.ts";
import { World } from "../support/world.ts";

const ASKER = `${PLAN_NUMBER}; coppice ask "Tabs or spaces?" --option Tabs --option Spaces >answer-$n.txt`;
const untilAsking = (world, count) => world.until(({ inbox }) => inbox.length === count && inbox);

test("a question outlasts the engine, and its answer reaches the agent", async () => {
  const world = new World();
  world.agent("asker", ASKER);
  world.plans(2);
  const { tasks } = await world.json("run", "plans", "--agent", "asker", "--max-parallel", "1");
  await untilAsking(world, 1);
  await world.killEngine();

  const [item] = await world.json("inbox");
  expect(item).toMatchObject({
    task: tasks[0].id,
    kind: "question",
    text: "Tabs or spaces?",
    options: ["Tabs", "Spaces"],
    unblocks: 0,
  });
  expect((await world.json("list")).map(({ state, activity }) => [state, activity])).toEqual([
    ["running", "question"],
    ["queued", null],
  ]);
  await world.text("answer", String(item.id), "2");
  await world.untilTask(tasks[1], { activity: "question" });
  await world.text("send", tasks[1].id, "Neither");
  await world.text("wait");
  expect(tasks.map(({ worktree }, index) => world.read(`${worktree}/answer-${index + 1}.txt`))).toEqual([
    "Spaces\n",
    "Neither\n",
  ]);
});

test("one answer can apply to the rest of the batch, asked yet or not", async () => {
  const world = new World();
  world.agent("asker", `${PLAN_NUMBER}; grep "applies to you too" "$1" >answer-$n.txt || ${ASKER.split("; ")[1]}`);
  world.plans(3);
  const { tasks } = await world.json("run", "plans", "--agent", "asker", "--max-parallel", "2");
  const [item] = await untilAsking(world, 2);
  await world.text("answer", String(item.id), "Tabs", "--all");
  await world.text("wait");
  for (const [index, { worktree }] of tasks.entries())
    expect(world.read(`${worktree}/answer-${index + 1}.txt`)).toMatch(/Tabs\n$/);
});

test("with max_waiting, askers give up their slots, and an answered one waits at the front for its own", async () => {
  const world = new World();
  world.config("max_waiting = 2");
  world.agent("asker", ASKER);
  world.plans(4);
  const { tasks } = await world.json("run", "plans", "--agent", "asker", "--max-parallel", "1");
  const inbox = await untilAsking(world, 3);
  expect(inState(await world.json("list"), "queued").map(({ id }) => id)).toEqual([tasks[3].id]);

  await world.text("answer", String(inbox[0].id), "Tabs");
  const first = await world.untilTask(tasks[0], { state: "review" });
  expect((await world.untilTask(tasks[3], { activity: "question" })).started_at).toBeGreaterThanOrEqual(
    first.finished_at,
  );
});

test("a named conversation keeps its context, and a fork goes its own way", async () => {
  const world = new World();
  world.agent(
    "echo",
    `grep -o 'user: say [a-z]*' "$1" | sed 's/user: //' | tr '\\n' ' '; echo "$COPPICE_TASK" >>visits`,
  );
  expect(await world.text("call", "chat", "say one", "--agent", "echo", "--quiet")).toBe("say one\n");
  expect(await world.json("call", "chat", "say two")).toMatchObject({
    reply: "say one say two",
    task: { name: "chat", run: 2 },
  });

  const { task: fork } = await world.json("call", "chat", "say three", "--fork", "other");
  const chat = await world.json("show", "chat");
  expect(world.read(`${fork.worktree}/visits`)).toBe(`${chat.id}\n${chat.id}\n${fork.id}\n`);
  expect(world.read(`${chat.worktree}/visits`)).toBe(`${chat.id}\n${chat.id}\n`);
  expect(await world.text("call", "other", "say four", "--quiet")).toBe("say one say two say three say four\n");
  expect(await world.fails("call", "chat", "again", "--fork", "other")).toContain("already exists");
});

test("an idle agent is parked, but never over the human's draft", async () => {
  const world = new World();
  world.config("park_after_s = 1");
  world.agent("rests", `${status("working")}; touch file; coppice report\n${LISTEN}`, "interactive");
  world.agent("drafted", `read -r; coppice report\n${LISTEN}`, "interactive");
  const drafted = await world.task("Drafted", "drafted");
  (await world.attach(drafted)).type("go\rhalf a sen");
  await world.untilTask(drafted, { state: "done", activity: "idle" });

  const rests = await world.task("Rests", "rests");
  await world.untilTask(rests, { state: "review", activity: "parked", alive: false });
  expect((await world.json("show", drafted.id)).alive).toBe(true);
  expect(await world.json("send", rests.id, "More")).toMatchObject({ receipt: "delivered" });
  await world.untilTask(rests, { run: 2, state: "review" });
});

test("with max_waiting, an idle worker that is told to carry on keeps the slot that it is given", async () => {
  const world = new World();
  const door = gate(world);
  world.config("max_waiting = 1\nmax_agents = 1");
  const turn = `read -r; ${status("working")}`;
  world.agent(
    "idler",
    `${status("working")}; ${status("done")}; ${turn}; ${status("done")}; ${turn}; cat`,
    "interactive",
  );
  world.agent("gated", door.wait);
  const [idler, second, third] = [
    await world.task("A", "idler"),
    await world.task("B", "gated"),
    await world.task("C", "gated"),
  ];
  await world.untilTask(second, { alive: true });
  await world.text("send", idler.id, "Carry on");
  door.open();
  await world.untilTask(idler, { state: "running", activity: "working" });
  expect((await world.json("show", third.id)).state).toBe("queued");
});
