// Only an approval moves a target, and what Coppice says of a target stays true when the user rewrites it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { gate } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { changedBy, landed, refused, submitted } from "../support/tasks.ts";
import { needRoot, World, which } from "../support/world.ts";

const filesOf = (world, branch) => world.git("ls-tree", "--name-only", branch).split("\n");

test("a revert undoes the task's change and no more, after an earlier commit was dropped", async () => {
  const world = new World();
  world.commit({ "secret.txt": "hunter2\n" });
  const secret = world.git("rev-parse", "HEAD");
  const task = await landed(world, "work", "echo 1 >work.txt");
  world.git("rebase", "-q", "--onto", `${secret}^`, secret);
  await world.text("revert", task.id);
  expect(filesOf(world, "main")).toEqual(["README.md"]);
  expect(world.git("log", "--format=%H", "main")).not.toContain(secret);
});

test("an agent that checks out the target and edits a file moves nothing", async () => {
  const world = new World();
  world.git("switch", "-qc", "elsewhere");
  const before = world.git("rev-parse", "main");
  const task = await submitted(world, "stray", "git checkout -q main; echo 1 >stray.txt", "--target", "main");
  expect([world.git("rev-parse", "main"), await changedBy(world, task)]).toEqual([before, ["stray.txt"]]);
});

test("a branch that the user makes just as a task lands does not get the landing", async () => {
  const world = new World();
  const task = await submitted(world, "work", "echo 1 >work.txt");
  // The user switches between Coppice's last look at the checkout and its first change to it.
  fs.rmSync(`${world.bin}/git`);
  const git = which("git");
  const race = `[ "$PWD" = "${world.repo}" ] && mkdir "$WORLD/raced" 2>/dev/null && ${git} switch -qc feature`;
  const script = `#!/bin/sh\ncase " $* " in *" merge "* | *" read-tree "* | *" update-ref "*) ${race};; esac\nexec ${git} "$@"`;
  world.write(`${world.bin}/git`, script, 0o755);
  expect(await world.json("approve", task.id, "--follow")).toMatchObject([{ state: "landed" }]);
  expect([filesOf(world, "main"), filesOf(world, "feature")]).toEqual([["README.md", "work.txt"], ["README.md"]]);
  expect(world.git("status", "--porcelain")).toBe("");
});

test("a disk that fills as the checkout is updated leaves its files whole, and the retry lands", async () => {
  needRoot("mount a small disk");
  const world = new World();
  const folder = `${world.repo}/data`;
  fs.mkdirSync(folder);
  execFileSync(which("mount"), ["-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]);
  onTestFinished(() => void execFileSync(which("umount"), ["--lazy", folder]));
  world.commit(Object.fromEntries([1, 2, 3, 4].map((n) => [`data/${n}.txt`, `small ${n}\n`])));
  const task = await submitted(world, "grow", "for n in 1 2 3 4; do seq 100000 >data/$n.txt; done");
  const before = world.git("rev-parse", "main");
  await world.run(["approve", task.id, "--follow"]);
  expect(await world.json("show", task.id)).toMatchObject({ state: "review" });
  expect([world.git("rev-parse", "main"), world.git("status", "--porcelain")]).toEqual([before, ""]);
  execFileSync(which("mount"), ["-o", "remount,size=16m", folder]);
  expect(await world.json("approve", task.id, "--follow")).toMatchObject([{ state: "landed" }]);
});

test.each([
  ["is running", async () => {}],
  ["is not running", (world) => world.text("engine", "stop")],
])("a landing that is undone while the engine %s goes back to review, and holds its dependants", async (_, before) => {
  const world = new World();
  const task = await landed(world, "base", "echo 1 >base.txt");
  await before(world);
  world.git("reset", "-q", "--hard", "HEAD~1");
  world.agent("next", "cp base.txt next.txt");
  const next = await world.task("Next", "next", "--after", task.id);
  await world.untilTask(next, { state: "queued", reason: "waiting for base to land" });
  expect(await world.json("show", task.id)).toMatchObject({ state: "review", landed: null });
  expect(await world.text("inbox")).toContain("main no longer has that change");

  await world.text("approve", task.id, "--follow");
  expect(world.read("base.txt")).toBe("1\n");
  await world.untilTask(next, { state: "review", run: 1 });
});

test("a landing stays landed through a rebase or an amend, and lands again when a reset is taken back", async () => {
  const world = new World();
  const task = await landed(world, "work", "echo 1 >work.txt");
  const state = async () => (await world.json("approve", task.id, "--follow"))[0].state;
  world.commit({ "work.txt": "2\n" });
  world.git("rebase", "-q", "--force-rebase", "--signoff", "HEAD~2");
  const tip = world.git("rev-parse", "main");
  expect([await state(), world.git("rev-parse", "main")]).toEqual(["landed", tip]);

  world.git("reset", "-q", "--hard", "HEAD~2");
  await world.untilTask(task, { state: "review" });
  world.git("reset", "-q", "--hard", tip);
  await world.untilTask(task, { state: "landed" });
  expect(await world.json("inbox")).toEqual([]);
});

test("a revert that is undone can be done again", async () => {
  const world = new World();
  const task = await landed(world, "work", "echo 1 >work.txt");
  await world.text("revert", task.id);
  world.git("reset", "-q", "--hard", "HEAD~1");
  await world.until(({ inbox }) => inbox[0]?.text.includes("counts as landed again"));
  await world.text("revert", task.id);
  expect(filesOf(world, "main")).toEqual(["README.md"]);
});

test.each([
  ["committed", true],
  ["left uncommitted", false],
])("a fix that the user has %s in review is submitted, and not left behind", async (_, commits) => {
  const world = new World();
  const task = await submitted(world, "work", "echo 1 >work.txt; git add .; git commit -qm Work");
  world.write(`${task.worktree}/work.txt`, "fixed\n");
  if (commits) world.git("-C", task.worktree, "commit", "-qam", "Fix");
  expect(await world.fails("approve", task.id)).toContain("has changed since it was submitted: work.txt");
  await world.untilTask(task, { state: "review" });
  expect(await world.text("diff", task.id)).toContain("+fixed");
  await world.text("approve", task.id, "--follow");
  expect(world.read("work.txt")).toBe("fixed\n");
});

test("a conflict without markers is shown, and cannot pass as resolved", async () => {
  const world = new World();
  await world.text("config", "check_retries", "0");
  world.commit({ ".gitattributes": "deps.lock -merge\n", "deps.lock": "a\n\n\n\n\nz\n" });
  const door = gate(world);
  const script = `if [ -e second ]; then cp "$1" "$WORLD/told"; ${door.wait}; else touch second; echo 2 >>deps.lock; fi`;
  const first = await submitted(world, "first", "sed -i 1s/a/1/ deps.lock");
  const second = await submitted(world, "second", script);
  expect(await world.text("conflicts")).toContain("deps.lock");
  await world.text("approve", first.id, "--follow");
  await world.text("approve", second.id);
  expect(await contentOf(`${world.root}/told`)).toContain("Git wrote no markers in deps.lock");
  door.open();
  expect((await world.untilTask(second, { state: "failed" })).reason).toContain("still hold only one side: deps.lock");
  expect(world.read("deps.lock")).toMatch(/^1\n/);
});

test("a fixture that holds conflict markers does not block a merge", async () => {
  const world = new World();
  const fixture = String.raw`printf '<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n' >fixture.txt`;
  const first = await submitted(world, "first", `echo 1 >README.md; ${fixture}`);
  const second = await submitted(world, "second", `echo 2 >README.md; ${fixture.replace("fixture", "own")}`);
  await world.text("approve", first.id, "--follow");
  await world.text("approve", second.id);
  await world.untilTask(second, { state: "review", run: 2 });
  await world.text("approve", second.id, "--follow");
  expect(filesOf(world, "main")).toEqual(["README.md", "fixture.txt", "own.txt"]);
});

test("unapproved commits on release/1 are noticed after git gc", async () => {
  const world = new World();
  world.git("switch", "-qc", "release/1");
  const task = await submitted(world, "work", "touch work.txt; git add .; git commit -qm Work");
  world.git("gc", "-q");
  // Whether git removes the empty folder depends on its version.
  fs.rmSync(`${world.repo}/.git/refs/heads/release`, { recursive: true, force: true });
  await submitted(world, "later", "touch later.txt");
  world.git("merge", "-q", "--ff-only", task.branch);
  expect(await world.until(({ inbox }) => inbox[0])).toMatchObject({ kind: "unapproved" });
});

test("a hook that wants a terminal for the message is passed over, and any other is named at once", async () => {
  const world = new World();
  world.hook("prepare-commit-msg", "exec </dev/tty && cz --hook || true");
  expect(await landed(world, "work", "touch work.txt")).toMatchObject({ state: "landed" });
  world.hook("pre-commit", "exec </dev/tty");
  expect((await refused(world, "more", "touch more.txt")).reason).toContain("It wants a terminal");
});
