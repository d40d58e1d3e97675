// Worktrees that run, and clean-up that can be undone.

import fs from "node:fs";
import { expect, test } from "vitest";
import { planWorker } from "../support/agents.ts";
import { landed, submitted } from "../support/tasks.ts";
import { eventually } from "../support/window-driver.ts";
import { World } from "../support/world.ts";

test("agents and checks get the setup command's work, .env files, submodules and ports of their own", async () => {
  const world = new World();
  const library = `${world.root}/library`;
  world.git("clone", "-q", ".", library);
  world.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "vendor/lib");
  world.commit({ ".gitignore": ".env*\nbuilt\n" });
  fs.rmSync(library, { recursive: true });
  world.write(".env", "KEY=1");
  world.write("app/.env.local", "KEY=2");
  const ready =
    "test -e built -a -e .env -a -e app/.env.local -a -e vendor/lib/README.md -a $COPPICE_PORT_LAST = $((PORT + 9))";
  await world.text("config", "project.setup", "touch built");
  await world.text("config", "project.check", ready);

  const first = await submitted(world, "first", `${ready} && echo $COPPICE_PORT >first`);
  const second = await landed(world, "second", `${ready} && echo $COPPICE_PORT >second`);
  expect(world.read("second")).toBe(`${second.port}\n`);
  expect(Math.abs(first.port - second.port)).toBeGreaterThanOrEqual(10);
  expect(second.submission.stat.files).toBe(1);
});

test(".worktreeinclude chooses the ignored files, and never one that would be committed", async () => {
  const world = new World();
  world.commit({ ".gitignore": ".env\nlocal/\n" });
  world.write(".worktreeinclude", "\uFEFF# keys\r\nlocal/*.pem\r\nnotes.txt\r\n");
  for (const file of [".env", "local/é key.pem", "local/big.bin", "notes.txt"]) world.write(file, "x");
  const { worktree } = await submitted(world, "any", "touch file");
  expect(
    [".env", "local/é key.pem", "local/big.bin", "notes.txt"].filter((file) => world.exists(`${worktree}/${file}`)),
  ).toEqual(["local/é key.pem"]);
});

test("a repository's own commands run only once trusted, as the target has them", async () => {
  const world = new World();
  const settings = (word) => `setup = 'echo ${word} >>"$WORLD/ran"'\nland = "merge"\n`;
  world.commit({ ".coppice/project.toml": settings("one") });
  world.agent("rewrites", `echo 'check = "touch $WORLD/from-branch"' >>.coppice/project.toml; coppice trust; true`);
  const create = ["new", "T", "--prompt", "x", "--agent", "rewrites", "--follow"];
  expect(await world.fails(...create)).toMatch(/setup: echo one[\s\S]*coppice trust/);
  expect(await world.json("list")).toEqual([]);

  await world.text("trust");
  const task = await world.json(...create);
  expect(await world.text("read", task.id)).toContain("Only the human can");
  await world.text("approve", task.id, "--follow");
  expect([world.read(`${world.root}/ran`), world.exists(`${world.root}/from-branch`)]).toEqual(["one\n", false]);

  expect(await world.fails(...create)).toContain("check: touch");
  await world.text("trust", "--ignore");
  await world.text(...create);
  expect([world.read(`${world.root}/ran`), world.exists(`${world.root}/from-branch`)]).toEqual(["one\n", false]);
});

test("a failed setup command fails the task with its log, and a retry starts afresh", async () => {
  const world = new World();
  await world.text("config", "project.setup", 'test -e "$WORLD/online" || { touch junk; echo "No network"; exit 1; }');
  world.agent("any", "touch file");
  const task = await world.task("Any", "any", "--follow");
  expect(task).toMatchObject({ state: "failed", reason: expect.stringContaining("No network") });
  world.write(`${world.root}/online`, "");
  await world.text("resume", task.id);
  expect((await world.untilTask(task, { state: "review" })).submission.stat.files).toBe(1);
});

const HOLDINGS = {
  "an untracked file": "echo 1 >untracked.txt",
  "an edited ignored .env": "echo edited >.env",
  "a detached commit": "git switch -q --detach; git commit -q --allow-empty -m Detached",
  "staged and unstaged edits": "echo 1 >README.md; git add .; echo 2 >README.md",
  "a nested repository": "git init -q inner; echo 1 >inner/file",
};

async function holding(script) {
  const world = new World();
  world.commit({ ".gitignore": ".env\n" });
  world.write(".env", "original\n");
  world.agent("holds", script, "interactive");
  const task = await world.task("Holds", "holds", "--follow");
  const inside = (...args) => world.git("-C", task.worktree, ...args);
  const files = () =>
    fs
      .readdirSync(task.worktree, { recursive: true })
      .filter((file) => file !== ".git" && fs.statSync(`${task.worktree}/${file}`).isFile());
  const state = () => [
    inside("status", "--porcelain", "--branch"),
    inside("rev-parse", "HEAD"),
    inside("diff", "--cached"),
    files()
      .sort()
      .map((file) => [file, world.read(`${task.worktree}/${file}`)]),
  ];
  return { world, task, state };
}

test.each(Object.keys(HOLDINGS))("closing a task that holds only %s loses nothing", async (what) => {
  const { world, task, state } = await holding(HOLDINGS[what]);
  const before = state();
  expect(await world.json("close", task.id)).toMatchObject([{ state: "closed", worktree: null }]);
  expect([world.exists(task.worktree), world.git("worktree", "list").split("\n").length]).toEqual([false, 1]);
  expect(world.git("log", "--all", "--name-only", "--format=")).not.toContain(".env");
  world.git("reflog", "expire", "--expire=now", "--all");
  world.git("gc", "-q", "--prune=now");

  expect(await world.json("restore", task.id)).toMatchObject({ state: "stopped", worktree: task.worktree });
  expect(state()).toEqual(before);
  world.git("fsck", "--no-dangling");
});

test("clearing the trash frees its space, and all but ignored files can still be restored", async () => {
  const { world, task } = await holding("echo 1 >untracked.txt; seq 200000 >.env");
  await world.text("close", task.id);
  expect((await world.json("disk")).trash).toBeGreaterThan(1e6);
  expect(await world.json("disk", "--clear-trash")).toEqual({ freed: 0 });
  expect((await world.json("disk", "--clear-trash", "--older-than", "0")).freed).toBeGreaterThan(1e6);
  expect((await world.json("disk")).trash).toBe(0);
  await world.text("restore", task.id);
  expect(world.git("-C", task.worktree, "status", "--porcelain", "--ignored")).toBe("?? untracked.txt");
});

test("a closed task's branch is an ordinary one, and restoring does not take it from the user", async () => {
  const world = new World();
  const task = await submitted(world, "work", "touch file");
  await world.text("close", task.id);
  world.git("switch", "-q", task.branch);
  world.commit({ "mine.txt": "x" });
  expect(await world.json("restore", task.id)).toMatchObject({ state: "review" });
  expect(world.git("-C", task.worktree, "status", "--porcelain", "--branch")).toBe("## HEAD (no branch)");
  expect(world.git("ls-tree", "--name-only", task.branch)).toBe("README.md\nfile\nmine.txt");
});

test("an existing branch is adopted straight into review, with no agent", async () => {
  const world = new World();
  world.git("switch", "-qc", "feature/old");
  world.commit({ "old.txt": "x" });
  expect(await world.fails("new", "Old", "--branch", "feature/old", "--target", "main")).toContain("is checked out in");
  world.git("switch", "-q", "main");
  world.commit({ "newer.txt": "x" });
  const task = await world.json("new", "Old", "--branch", "feature/old", "--follow");
  expect(task).toMatchObject({ state: "review", branch: "feature/old", run: 0, submission: { stat: { files: 1 } } });
  await world.text("approve", task.id, "--follow");
  expect(world.git("ls-files")).toBe("README.md\nnewer.txt\nold.txt");
});

test("changing a setting keeps the file's comments, and a bad value changes nothing", async () => {
  const world = new World();
  const file = world.write(`${world.home}/config.toml`, "# Mine\nmax_agents = 3 # laptop\n");
  await world.text("config", "max_agents", "4");
  await world.text("config", "agents.claude.args", '["--verbose"]');
  const saved = '# Mine\nmax_agents = 4 # laptop\n\n[agents.claude]\nargs = ["--verbose"]\n';
  expect(world.read(file)).toBe(saved);
  expect(await world.fails("config", "max_agents", "0")).toContain("1 or more");
  expect(await world.fails("config", "project.land", "sideways")).toContain("pull_request");
  expect(world.read(file)).toBe(saved);
});

test("a worktree that was checked out ahead starts from the latest commit, may be deleted, and goes with its task", async () => {
  const world = new World();
  const worker = planWorker(world);
  world.plans(4);
  world.write(".git/hooks/post-checkout", '#!/bin/sh\npwd >>"$WORLD/hooked"', 0o755);
  const { tasks } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "1");
  const ahead = (task) => eventually("its files", () => world.exists(`${task.worktree}/README.md`));

  await ahead(tasks[1]);
  expect([world.git("branch", "--list", tasks[1].branch), world.read(`${world.root}/hooked`)]).toEqual([
    "",
    `${tasks[0].worktree}\n`,
  ]);
  world.commit({ later: "later" });
  worker.open();
  await ahead(tasks[2]);
  expect(world.read(`${tasks[1].worktree}/later`)).toBe("later");

  fs.rmSync(tasks[2].worktree, { recursive: true, maxRetries: 5 });
  worker.open();
  await ahead(tasks[3]);
  await world.text("stop", tasks[3].id);
  worker.open();
  await world.untilTask(tasks[2], { state: "review" });
  await world.until(() => !world.git("worktree", "list").includes(tasks[3].worktree));
  expect([worker.started(), world.exists(tasks[3].worktree)]).toEqual([[1, 2, 3], false]);
});

test("a failed task is restored with its reason, which has the exit code of a check that printed nothing", async () => {
  const world = new World();
  world.config("check_retries = 0");
  world.agent("worker", "echo 1 >file");
  const { id, reason } = await world.task("Job", "worker", "--check", "exit 7", "--follow");
  expect(reason).toContain("It printed nothing, and exited with code 7");
  await world.text("close", id);
  expect(await world.json("restore", id)).toMatchObject({ state: "failed", reason });
});
