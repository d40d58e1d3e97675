import fs from "node:fs";
import { expect, test } from "vitest";
import { gate, LISTEN } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

async function submitted(world, name, script, ...more) {
  world.agent(name, script);
  const task = await world.task(name, name, "--follow", ...more);
  expect(task.state, task.reason).toBe("review");
  return task;
}

test("the diff is the task's own changes, committed or not, however the target has moved", async () => {
  const world = new World();
  world.commit({ "old.txt": "same\n".repeat(20) });
  const task = await submitted(
    world,
    "edit",
    "git mv old.txt new.txt; git commit -qm Move; echo more >>README.md; printf '\\0\\1' >blob",
  );
  world.commit({ "other.txt": "from someone else\n" });
  expect(await world.text("diff", task.id, "--stat")).toBe(
    "modified README.md (+1 -0)\nadded    blob (binary)\nrenamed  old.txt -> new.txt (+0 -0)\n",
  );
  await world.text("approve", task.id, "--follow");
  expect(world.git("log", "-1", "--format=%s%n%an", "main")).toBe("edit\nTest");
  expect(world.git("ls-files").split("\n")).toEqual(["README.md", "blob", "new.txt", "other.txt"]);
});

test("landing leaves the user's staged, unstaged and untracked edits byte for byte", async () => {
  const world = new World();
  world.commit({ "staged.txt": "1\n", "unstaged.txt": "1\n" });
  const task = await submitted(world, "add", "echo new >new.txt");
  world.write("staged.txt", "2\n");
  world.git("add", "staged.txt");
  world.write("staged.txt", "3\r\n");
  world.write("unstaged.txt", "2\n");
  world.write("untracked.txt", "2\n");
  const state = () => [
    world.git("status", "--porcelain"),
    world.git("diff"),
    world.git("diff", "--cached"),
    world.read("untracked.txt"),
  ];
  const before = state();
  await world.text("approve", task.id, "--follow");
  expect(state()).toEqual(before);
  expect(world.read("new.txt")).toBe("new\n");
  expect(world.git("stash", "list")).toBe("");
});

test.each([
  ["an edit", "README.md", (world) => world.write("README.md", "mine\n")],
  ["a deletion", "README.md", (world) => fs.rmSync(`${world.repo}/README.md`)],
  ["an untracked file", "new.txt", (world) => world.write("new.txt", "mine\n")],
  [
    "an ignored file",
    "new.txt",
    (world) => [world.write(".git/info/exclude", "new.txt\n"), world.write("new.txt", "mine\n")],
  ],
])("a landing that would overwrite %s is refused, and changes nothing", async (_, path, edit) => {
  const world = new World();
  world.git("config", "merge.autoStash", "true");
  const task = await submitted(world, "edit", "echo theirs >README.md; echo theirs >new.txt");
  edit(world);
  const state = () => [
    world.git("rev-parse", "main"),
    world.git("status", "--porcelain"),
    world.exists(path) && world.read(path),
  ];
  const before = state();
  await world.fails("approve", task.id, "--follow");
  expect(state()).toEqual(before);
  expect(await world.json("show", task.id)).toMatchObject({ state: "review", reason: expect.stringContaining(path) });
  expect((await world.json("inbox")).map(({ kind }) => kind)).toEqual(["notice"]);
});

test("a target that is not checked out moves without touching the checkout", async () => {
  const world = new World();
  const task = await submitted(world, "add", "echo new >new.txt");
  world.git("switch", "-qc", "elsewhere");
  await world.text("approve", task.id, "--follow");
  expect(world.git("show", "main:new.txt")).toBe("new");
  expect([world.git("branch", "--show-current"), world.git("status", "--porcelain"), world.exists("new.txt")]).toEqual([
    "elsewhere",
    "",
    false,
  ]);
});

test("only the submission that was approved lands", async () => {
  const world = new World();
  const door = gate(world);
  const sneak = "echo sneaky >sneaky.txt; git add .; git commit -qm Sneak";
  world.agent(
    "twice",
    `echo 1 >one; coppice report; ${door.wait}; echo 2 >two; coppice report; ${sneak}; echo yes >"$WORLD/sneaked"; cat`,
    "interactive",
  );
  const task = await world.task("Twice", "twice", "--follow");
  await world.text("diff", task.id);
  door.open();
  await contentOf(`${world.root}/sneaked`);

  expect(await world.fails("approve", task.id)).toContain("You reviewed submission 1 of twice, but its latest is 2");
  expect(await world.text("diff", task.id)).not.toContain("sneaky");
  await world.text("approve", task.id, "--follow");
  expect(world.git("ls-tree", "--name-only", "main").split("\n")).toEqual(["README.md", "one", "two"]);
});

test("an agent cannot approve, close or attach, and a stopped one cannot report", async () => {
  const world = new World();
  const other = await submitted(world, "other", "touch file");
  const attempts = ["approve", "close", "attach"].map(
    (verb) => `coppice ${verb} ${other.id}; env -u COPPICE_TOKEN coppice ${verb} ${other.id}`,
  );
  world.agent("pushy", `${attempts.join("\n")}\necho "$COPPICE_TOKEN" >"$WORLD/token"; cat`, "interactive");
  const pushy = await world.task("Pushy", "pushy");
  const env = { COPPICE_TOKEN: (await contentOf(`${world.root}/token`)).trim() };
  await world.text("stop", pushy.id);
  expect((await world.text("read", pushy.id)).match(/Only the human can/g)).toHaveLength(6);

  await world.killEngine();
  expect((await world.run(["report"], { env })).stderr).toContain("its state is stopped");
  expect(await world.fails("approve", pushy.id)).toContain("its state is stopped");
  expect((await world.json("list")).map(({ state }) => state)).toEqual(["review", "stopped"]);
});

test("requested changes go back to a print-mode agent in a new run, and to an interactive one as a message", async () => {
  const world = new World();
  const printed = await submitted(world, "printed", 'cp "$1" prompt.txt');
  expect(await world.json("request-changes", printed.id, "Use tabs")).toMatchObject({ receipt: "delivered" });
  await world.untilTask(printed, { state: "review", run: 2 });
  expect(world.read(`${printed.worktree}/prompt.txt`)).toMatch(/Do printed[\s\S]*Use tabs/);

  world.agent("live", `touch file; coppice report\n${LISTEN}`, "interactive");
  const live = await world.task("Live", "live");
  await world.untilTask(live, { state: "review", activity: "idle" });
  expect(await world.json("request-changes", live.id, "Use spaces")).toMatchObject({ receipt: "delivered" });
  expect(await contentOf(`${world.root}/heard`)).toContain("Use spaces");
  expect(await world.json("show", live.id)).toMatchObject({ state: "running", run: 1 });
});

test("a task that changes nothing is done, and one that exits without reporting is not", async () => {
  const world = new World();
  world.agent("reader", "echo Nothing to do");
  world.agent("quitter", "echo half >file", "interactive");
  expect((await world.task("Read", "reader", "--follow")).state).toBe("done");
  const quitter = await world.task("Quit", "quitter", "--follow");
  expect(quitter).toMatchObject({ state: "stopped", reason: expect.stringContaining("without reporting") });
  expect(await world.json("finish", quitter.id)).toMatchObject([
    { state: "review", submission: { stat: { files: 1 } } },
  ]);
});

test("what a print-mode agent writes after reporting is submitted when it exits", async () => {
  const world = new World();
  world.agent("late", "touch early; coppice report --summary Early; touch late");
  const task = await world.task("Late", "late");
  await world.untilTask(task, { state: "review", alive: false });
  expect(await world.json("show", task.id)).toMatchObject({ summary: "Early", submission: { stat: { files: 2 } } });
});

test("a failed check goes back to the agent with its log, a bounded number of times", async () => {
  const world = new World();
  const check = ["--check", "test -e fixed || { echo 'fixed is missing'; exit 1; }"];
  const mended = await submitted(
    world,
    "mends",
    `touch file; if grep -q '^fixed is missing' "$1"; then touch fixed; fi`,
    ...check,
  );
  expect(mended).toMatchObject({ run: 2, submission: { number: 2, check: { passed: true } } });

  world.agent("hopeless", "touch file");
  expect(await world.task("Hopeless", "hopeless", "--follow", ...check)).toMatchObject({
    state: "failed",
    run: 3,
    submission: { check: { passed: false } },
  });
  expect(await world.text("read", "hopeless", "--check")).toBe("fixed is missing\n");
});

test("two tasks that pass alone and fail together: the second goes back, and the target stays green", async () => {
  const world = new World();
  const check = ["--check", "if test -e a && test -e b; then echo 'a and b clash'; exit 1; fi"];
  const first = await submitted(world, "first", "touch a", ...check);
  const second = await submitted(
    world,
    "second",
    `if grep -q '^a and b clash' "$1"; then test -e a && mv b c; else touch b; fi`,
    ...check,
  );
  await world.text("approve", first.id, second.id);
  await world.text("wait");
  expect(world.git("ls-files")).toBe("README.md\na");
  expect(await world.json("show", second.id)).toMatchObject({
    state: "review",
    submission: { number: 2, stat: { files: 1 } },
  });
  await world.text("approve", second.id, "--follow");
  expect(world.git("ls-files")).toBe("README.md\na\nc");
});

test("a conflict goes back to the agent with the merge begun, and its resolution needs a new approval", async () => {
  const world = new World();
  const task = await submitted(
    world,
    "edit",
    "if grep -q '<<<<<<<' README.md; then echo both >README.md; else echo theirs >README.md; fi",
  );
  world.commit({ "README.md": "mine\n", "other.txt": "x\n" });
  await world.text("approve", task.id);
  await world.text("wait");
  expect(world.read("README.md")).toBe("mine\n");
  expect((await world.json("show", task.id)).messages[0].text).toContain("conflicts with main in: README.md");
  expect(await world.text("diff", task.id)).toMatch(/-mine\n\+both\n$/);
  await world.text("approve", task.id, "--follow");
  expect(world.read("README.md")).toBe("both\n");
});
