import { expect, test } from "vitest";
import { inState, planWorker, untilWorking } from "../support/agents.ts";
import { World } from "../support/world.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test("49 plans run five at a time, once each, and land only when approved", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(49);
  const before = world.git("rev-parse", "main");

  const { tasks } = await world.json("run", "plans/", "--agent", "worker", "--max-parallel", "5");
  expect(tasks.map(({ title }) => title)).toEqual(upTo(49).map((n) => `1.${n} Step`));
  await untilWorking(world, 5);
  expect(worker.started().sort()).toEqual(upTo(5));
  const queued = inState(await world.json("list"), "queued");
  expect(queued.map(({ reason }) => reason)).toEqual(Array(44).fill("waiting its turn: its batch has max parallel 5"));

  worker.open(49);
  await world.text("wait");
  expect(worker.mostAtOnce()).toBe(5);
  expect(worker.started().sort((a, b) => a - b)).toEqual(upTo(49));
  expect(inState(await world.json("list"), "review")).toHaveLength(49);
  expect(world.git("rev-parse", "main")).toBe(before);

  await world.text("approve", ...tasks.map(({ id }) => id));
  await world.text("wait");
  expect(inState(await world.json("list"), "landed")).toHaveLength(49);
  for (const n of upTo(49)) expect(world.git("show", `main:file-${n}.txt`)).toBe(String(n));
  expect(world.git("status", "--porcelain")).toBe("?? plans/");
  expect(world.git("worktree", "list")).not.toContain("scratch");
});

test("importing again adds only what is new, and an edited plan keeps its instruction", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(2);
  const run = (...plans) =>
    world.json("run", ...plans, "--agent", "worker", "--max-parallel", "1", "--template", "Do {title} ({path}) {x}");
  const first = await run("plans");
  world.write("plans/1.2-step.md", "# Changed\n\nWrite file 7.\n");
  world.write("plans/1.10-new.MD", "\uFEFF# Né\r\n\r\nWrite file 10.\r\n");
  world.write("plans/empty.md", "");
  world.write("plans/picture.md", Buffer.from([0x89, 0x50, 0, 0, 0, 1, 2, 3, 4]));

  const [second, third] = await Promise.all([run("./plans/", "plans/1.1-step.md"), run(`${world.repo}/plans`)]);
  expect([...second.tasks, ...third.tasks].map(({ title }) => title)).toEqual(["Né"]);
  expect(Object.fromEntries(second.skipped.map(({ path, reason }) => [path, reason]))).toMatchObject({
    "plans/1.2-step.md": "already imported (queued)",
    "plans/empty.md": "the file is empty",
    "plans/picture.md": "the file is binary, not text",
  });
  worker.open(3);
  await world.text("wait");
  expect(worker.started().sort()).toEqual([1, 10, 7]);
  expect((await world.json("show", first.tasks[1].id)).prompt).toBe(
    "Do Changed (plans/1.2-step.md) {x}\n\n# Changed\n\nWrite file 7.\n",
  );
  await world.text("close", "1.1");
  expect((await run("plans")).tasks.map(({ name }) => name)).toEqual(["1-1-step-2"]);
});

test("the limit can be changed, the queue paused, and a task moved to its front", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(5);
  const { batch } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "1");
  await untilWorking(world, 1);
  await world.text("queue", batch.id, "--pause", "--max-parallel", "2", "--first", "1.5");
  expect(await world.json("show", "1.5")).toMatchObject({ state: "queued", reason: "paused" });
  await world.text("queue", batch.id, "--resume");
  await untilWorking(world, 2);
  expect(worker.started()).toEqual([1, 5]);
});

test("raising max_agents in config.toml takes effect at once", async () => {
  const world = new World();
  planWorker(world);
  world.plans(3);
  world.config("max_agents = 1");
  await world.text("run", "plans", "--agent", "worker");
  await untilWorking(world, 1);
  expect((await world.json("show", "1.2")).reason).toContain("max_agents");
  world.write(`${world.home}/config.toml`, world.read(`${world.home}/config.toml`).replace("= 1", "= 3"));
  await untilWorking(world, 3);
});

test("max_unreviewed holds new starts until the human has caught up", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.config("max_unreviewed = 1");
  world.plans(2);
  const { tasks } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "1");
  worker.open(2);
  await world.untilTask(tasks[0], { state: "review" });
  expect(await world.json("show", tasks[1].id)).toMatchObject({
    state: "queued",
    reason: expect.stringContaining("max_unreviewed"),
  });
  await world.text("approve", tasks[0].id);
  await world.untilTask(tasks[1], { state: "review" });
});

test("repeated start failures pause the batch with one inbox item", async () => {
  const world = new World();
  world.agent("flaky", 'test -e "$WORLD/key" || { echo "Not signed in"; exit 1; }; touch "$COPPICE_TASK"');
  world.plans(20);
  await world.text("run", "plans", "--agent", "flaky");
  expect(await world.fails("wait")).toMatch(/is paused[\s\S]*Not signed in/);
  const inbox = await world.json("inbox");
  expect(inbox.map(({ kind }) => kind)).toEqual(["paused"]);

  world.write(`${world.root}/key`, "");
  await world.text("answer", String(inbox[0].id), "1");
  await world.text("wait");
  expect(inState(await world.json("list"), "review")).toHaveLength(20);
});

test("plans that fail on their own account do not stop the others", async () => {
  const world = new World();
  world.agent("picky", `grep -q 'file [2468]' "$1" && { echo "No good"; exit 3; }; touch "$COPPICE_TASK"`);
  world.plans(9);
  await world.text("run", "plans", "--agent", "picky");
  await world.text("wait");
  const tasks = await world.json("list");
  expect(inState(tasks, "review")).toHaveLength(5);
  expect(inState(tasks, "failed").map(({ exit_code, reason }) => [exit_code, reason])).toEqual(
    Array(4).fill([3, "Its agent exited with code 3.\nNo good"]),
  );
});

test("the demo runs the sample through a scripted coordinator, and lands nothing unasked", async () => {
  const world = new World();
  const { project, tasks } = await world.json("demo");
  expect(tasks[0]).toMatchObject({ role: "coordinator", agent: "scripted", state: "done" });
  expect(inState(tasks, "review").filter(({ parent }) => parent === tasks[0].id)).toHaveLength(49);
  expect(world.git("-C", project.path, "rev-list", "--count", "main")).toBe("1");
  expect(await world.text("--repo", project.path, "diff", "1.4")).toContain(
    "+> Should I name the plant family too? No",
  );
});

test("starts of real CLIs are staggered, and other programs' are not", async () => {
  const world = new World();
  world.config("start_gap_ms = 3600000");
  world.config('[agents.staggered]\ncli = "claude"\ncommand = ["sh", "-c", "cat"]');
  world.agent("other", "touch file");
  await world.untilTask(await world.task("First", "staggered"), { alive: true });
  const second = await world.task("Second", "staggered");
  expect((await world.task("Other", "other", "--follow")).state).toBe("review");
  expect(await world.json("show", second.id)).toMatchObject({ activity: "starting", alive: false });
  expect(await world.json("stop", second.id)).toMatchObject([{ state: "stopped", ended: 0 }]);
});
