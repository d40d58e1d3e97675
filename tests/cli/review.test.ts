import { expect, test } from "vitest";
import { gate, LISTEN } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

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
  expect(await world.text("inbox")).toContain("that was not approved: sneaky.txt");
});

test("an agent cannot approve, close or attach, and a stopped one cannot report", async () => {
  const world = new World();
  const other = await submitted(world, "other", "touch file");
  const attempts = ["approve", "close", "attach"].map(
    (verb) => `coppice ${verb} ${other.id}; env -u COPPICE_TOKEN -u COPPICE_TASK coppice ${verb} ${other.id}`,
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

test("line comments go back as one message, and the second look shows only what changed since the first", async () => {
  const world = new World();
  const first = "printf 'one\\ntwo\\n' >a.txt; echo same >b.txt";
  const fix = `cp "$1" "$WORLD/prompt"; git merge -q main; printf 'one\\nTWO\\n' >a.txt`;
  const task = await submitted(world, "fixes", `if test -e a.txt; then ${fix}; else ${first}; fi`);
  await world.text("viewed", task.id, "a.txt", "b.txt");
  await world.text("comment", task.id, "a.txt:2", "Shout it");
  await world.text("comment", task.id, "a.txt:1", "Fine");
  expect(await world.fails("comment", task.id, "a.txt:3", "x")).toContain("no line a.txt:3");
  world.commit({ "from-main.txt": "x\n" });
  await world.killEngine();

  await world.text("request-changes", task.id);
  await world.untilTask(task, { state: "review", run: 2 });
  expect(world.read(`${world.root}/prompt`)).toContain("a.txt:1\n> one\nFine\n\na.txt:2\n> two\nShout it");
  expect(await world.text("diff", task.id, "--stat")).toBe("added    a.txt (+2 -0)\nadded    b.txt (+1 -0, viewed)\n");
  const second = await world.json("diff", task.id, "--since-last");
  expect(second).toMatchObject({
    submission: 2,
    since: 1,
    comments: [],
    files: [{ path: "a.txt", additions: 1, deletions: 1 }],
  });
  expect(second.patch).toContain("-two\n+TWO");
  expect(await world.fails("request-changes", task.id)).toContain("is empty");
});

test("removed tests and generated files are pointed out", async () => {
  const world = new World();
  world.commit({
    "a.test.js": "test('a', f)\ntest('b', f)\n",
    "tests/data.txt": "x\n",
    ".gitattributes": "schema.ts linguist-generated\n",
  });
  const task = await submitted(
    world,
    "cuts",
    "sed -i 's/^test(.b/test.skip(&/' a.test.js; rm -r tests; echo 1 >Cargo.lock; echo 2 >schema.ts",
  );
  expect((await world.text("diff", task.id, "--stat")).trim().split("\n")).toEqual([
    "added    Cargo.lock (+1 -0, generated)",
    "modified a.test.js (+1 -1, 1 test removed)",
    "added    schema.ts (+1 -0, generated)",
    "deleted  tests/data.txt (+0 -1, 1 test removed)",
  ]);
});

test("a running task's changes are seen live, in new folders too, and its index is left alone", async () => {
  const world = new World();
  world.commit({ ".gitignore": "node_modules\n" });
  world.agent("calm", "cat", "interactive");
  const { id, worktree } = await world.untilTask(await world.task("Calm", "calm"), { alive: true });
  let { head } = await world.api("changes", { task: id });
  for (const path of ["new/deep/a.txt", "new/deep/b.txt"]) {
    const next = world.api("await_changes", { task: id, head });
    world.write(`${worktree}/node_modules/${path}`, "x");
    world.write(`${worktree}/${path}`, "x");
    const changes = await next;
    expect(changes.files.at(-1).path).toBe(path);
    head = changes.head;
  }
  expect(world.git("-C", worktree, "status", "--porcelain")).toBe("?? new/");
});

test("the radar shows who will conflict with whom, in which files, and suggests an order", async () => {
  const world = new World();
  world.commit({ "long.txt": "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "moved.txt": "old\n" });
  const stale = await submitted(world, "stale", "echo theirs >moved.txt");
  const top = await submitted(world, "top", "sed -i s/1/one/ long.txt");
  const bottom = await submitted(world, "bottom", "sed -i s/9/nine/ long.txt");
  // Without a comment, it would go back to its agent as soon as it conflicts.
  await world.text("comment", stale.id, "moved.txt:1", "Why?");
  world.commit({ "moved.txt": "new\n" });
  world.agent("running", 'sed -i s/1/uno/ long.txt; echo yes >"$WORLD/edited"; cat', "interactive");
  const running = await world.task("Running", "running");
  await contentOf(`${world.root}/edited`);

  const refs = world.git("for-each-ref");
  expect(await world.json("conflicts")).toEqual({
    conflicts: [
      { task: stale.id, with_target: ["moved.txt"], with_tasks: [] },
      { task: top.id, with_target: [], with_tasks: [{ task: running.id, files: ["long.txt"] }] },
      { task: running.id, with_target: [], with_tasks: [{ task: top.id, files: ["long.txt"] }] },
    ],
    order: [bottom.id, top.id, stale.id],
  });
  expect(world.git("for-each-ref")).toBe(refs);
});
