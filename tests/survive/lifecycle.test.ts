// Faults that a task's bookkeeping can have: ports, refs, logs, locks, clocks, watchers and failing jobs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { gate } from "../support/agents.ts";
import { shellAgent } from "../support/compose.ts";
import { landed, submitted } from "../support/tasks.ts";
import { IS_ROOT, World } from "../support/world.ts";

/** Changes the database while no engine runs. */
async function edit(world, sql) {
  await world.text("engine", "stop");
  const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  execFileSync("python3", ["-c", script, `${world.home}/coppice.db`, sql]);
}

test("a restored task does not get the ports that another has taken", async () => {
  const world = new World();
  await submitted(world, "a", "echo $PORT >a");
  await world.text("close", "a");
  const b = await submitted(world, "b", "echo $PORT >b");
  const a = await world.json("restore", "a");
  expect(a.port).toBeGreaterThan(0);
  expect(a.port).not.toBe(b.port);
  await world.text("send", "a", "Again");
  await world.text("wait");
  expect(await world.text("read", "a", "--file", "a")).toBe(`${a.port}\n`);
});

test("when every port is held, a new task takes those of one that rests", async () => {
  const world = new World();
  const first = await submitted(world, "first", "echo 1 >a");
  await edit(
    world,
    `CREATE TEMP TABLE t AS SELECT * FROM tasks; CREATE TEMP TABLE w AS SELECT * FROM workspaces;
     CREATE TEMP TABLE ports AS WITH RECURSIVE p(n) AS (SELECT 20000 UNION SELECT n + 10 FROM p WHERE n < 31990)
         SELECT n FROM p WHERE n != ${first.port};
     INSERT INTO tasks (id, name, token, project, title, role, owners, after, conversation, composition, agent, mode, place, settings,
                        paused, life, position, rate_limits, interruptions, false_start, usage, created_at, version)
         SELECT n, n, n, project, title, role, owners, after, 0, composition, agent, mode, place, settings,
                0, life, n, 0, 0, 0, usage, 0, n FROM t, ports;
     INSERT INTO workspaces SELECT n, branch, '', 'away', target, base, fork, n, 1, 0, 0, NULL FROM w, ports;`,
  );
  const last = await submitted(world, "last", "echo $PORT >port");
  expect(await world.text("read", "last", "--file", "port")).toBe(`${last.port}\n`);
  const held = (await world.json("list")).flatMap(({ port }) => port ?? []);
  expect(held).toHaveLength(1200);
  expect(new Set(held).size).toBe(1200);
});

test("a fork that is refused leaves no ref", async () => {
  const world = new World();
  await submitted(world, "a", "echo 1 >a");
  const refs = world.git("for-each-ref");
  await world.fails("new", "b", "--prompt", "b", "--fork", "a", "--after", "nosuch");
  await world.api("spawn", { tasks: [{ prompt: "b", fork: "a" }], dry_run: true });
  expect(world.git("for-each-ref")).toBe(refs);
  const fork = await world.json("new", "b", "--prompt", "b", "--fork", "a");
  expect(world.git("for-each-ref")).toContain(`refs/coppice/${fork.id}/fork`);
});

test("a landing's check has a log of its own", async () => {
  const world = new World();
  const check = "if test -e poison -a -e a; then echo MERGED-BAD; false; else echo ALONE-GOOD; fi";
  const task = await submitted(world, "a", `test -e a && ${gate(world).wait}; echo 1 >a`, "--check", check);
  world.commit({ poison: "" });
  await world.text("approve", "a");
  await world.untilTask(task, { run: 2 });
  const { submission, verifications } = await world.json("show", "a");
  const output = async (verification) =>
    (await world.api("read", { task: "a", what: "check", verification })).text.trim();
  expect(submission.check.passed).toBe(true);
  expect(await output(submission.check.verification)).toBe("ALONE-GOOD");
  expect(verifications.at(-1)).toMatchObject({ occasion: "landing", passed: false });
  expect(await output(verifications.at(-1).id)).toBe("MERGED-BAD");
  expect(await world.text("read", "a", "--check")).toMatch(
    /passed on its submission.*\nALONE-GOOD.*failed once merged.*\nMERGED-BAD/s,
  );
});

test("a check that passed in time is not called late because the engine was suspended", async () => {
  const world = new World();
  world.config("check_timeout_s = 2");
  world.agent("a", "echo 1 >a");
  const { pid } = await world.until(() => world.json("engine", "status"));
  // The check itself suspends the engine, and this wakes it once the limit is long past.
  const waker = spawn("sh", ["-c", `read x <${world.root}/gate; sleep 3; kill -CONT ${pid}`, gate(world).wait]);
  onTestFinished(() => waker.kill());
  const check = `sleep 0.3; kill -STOP ${pid}; echo >${world.root}/gate`;
  await world.text("config", "project.unconfined", "true");
  const task = await world.task("a", "a", "--check", check, "--follow");
  expect(task).toMatchObject({ state: "review", run: 1 });
});

test("an agent's time limit leaves out the time in which everything slept", async () => {
  const world = new World();
  await world.text("engine", "start");
  const { pid } = await world.json("engine", "status");
  world.agent("a", `sleep 0.3; kill -STOP ${pid}; sleep 4; kill -CONT ${pid}; sleep 0.5; echo 1 >a`);
  expect(await world.task("a", "a", "--timeout", "3", "--follow")).toMatchObject({ state: "review" });
});

test("targets share one watcher, which ends with their tasks, as scratch worktrees do", async () => {
  const world = new World();
  await world.text("engine", "start");
  const { pid } = await world.json("engine", "status");
  const link = (name) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${name}`);
    } catch {
      return "";
    }
  };
  const watchers = () => fs.readdirSync(`/proc/${pid}/fd`).filter((name) => link(name).includes("inotify")).length;
  const atFirst = watchers();
  for (const name of ["a", "b", "c"]) {
    world.git("branch", `release-${name}`);
    await submitted(world, name, "echo 1 >file", "--target", `release-${name}`, "--check", "true");
  }
  expect(watchers()).toBe(atFirst + 1);
  await world.task("last", "a", "--after", "a");
  await world.text("close", "a", "b", "c");
  await world.text("stop", "last");
  await expect.poll(() => world.git("worktree", "list"), { timeout: 10_000 }).not.toContain("scratch");
  await expect.poll(watchers, { timeout: 10_000 }).toBe(atFirst);
});

test.each(["index.lock", "HEAD.lock"])("a stale %s costs no agent run", async (lock) => {
  const world = new World();
  const task = await submitted(world, "a", `echo 1 >a; touch "$(git rev-parse --git-dir)/${lock}"`);
  expect(task.run).toBe(1);
});

test("a lock that a live git holds is waited for", async () => {
  const world = new World();
  await submitted(world, "a", "echo 1 >a");
  const { worktree } = await world.json("show", "a");
  world.write(`${worktree}/a`, "2\n");
  const editor = world.write(`${world.root}/editor`, `#!/bin/sh\necho open; sleep 2; echo Mine >"$1"\n`, 0o755);
  const git = spawn("git", ["commit", "-a"], { cwd: worktree, env: { ...world.env, GIT_EDITOR: editor } });
  const ended = once(git, "close");
  await once(git.stdout, "data");
  await world.text("finish", "a");
  expect((await ended)[0]).toBe(0);
  expect(await world.json("show", "a")).toMatchObject({ state: "review", run: 1 });
});

test("a job that panics is reported, and tried again", async () => {
  const world = new World();
  world.agent("a", "echo 1 >a");
  const trap = world.write(`${world.home}/panic-before-submission`, "");
  const task = await world.task("a", "a");
  const item = await world.until(({ inbox }) => inbox[0]);
  expect(item).toMatchObject({ kind: "stuck", task: task.id });
  expect(world.read(`${world.home}/engine.log`)).toContain("a test asked for a panic");
  fs.rmSync(trap);
  await world.until(({ tasks, inbox }) => tasks[0].state === "review" && inbox.length === 0);
});

test("one pipeline's error stops no other task", async () => {
  const world = new World();
  shellAgent(world);
  const door = gate(world);
  const file = world.write(
    `${world.root}/p.json`,
    JSON.stringify({ steps: [{ prompt: `$ ${door.wait}` }, { prompt: "$ true" }] }),
  );
  const run = await world.json("pipeline", "run", file);
  await world.until(({ tasks }) => tasks[0].alive);
  await edit(world, "CREATE TABLE kept AS SELECT * FROM scripts; UPDATE scripts SET script = 'damaged'");
  door.open();
  expect((await world.until(({ inbox }) => inbox[0])).text).toContain(`${run.id} cannot go on`);
  await submitted(world, "other", "echo 1 >a");
  await edit(world, "UPDATE scripts SET script = (SELECT script FROM kept)");
  await world.until(({ batches, inbox }) => batches[0].pipeline.state === "finished" && inbox.length === 0);
});

test("closing a task while it is being restored leaves it closed", async () => {
  const world = new World();
  const task = await submitted(world, "a", "echo 1 >a");
  await world.text("close", "a");
  const trap = world.write(`${world.home}/panic-after-restore`, "");
  const restoring = world.run(["restore", "a"]);
  await world.until(({ inbox }) => inbox[0]);
  const closing = world.run(["close", "a"]);
  expect((await restoring).stderr).toContain("was closed again");
  fs.rmSync(trap);
  expect((await closing).code).toBe(0);
  expect(await world.json("show", "a")).toMatchObject({ state: "closed" });
  expect(fs.existsSync(task.worktree)).toBe(false);
});

test("a plan that cannot be marked as done is in the inbox", async () => {
  const world = new World();
  world.agent("a", "echo 1 >a");
  await world.text("config", "project.mark_done", "true");
  const plan = world.write("plans/a.md", "# A\n\nWrite a.\n");
  await world.text("run", "plans", "--agent", "a", "--follow");
  // Root may write to any file that is not on a read-only mount.
  fs.chmodSync(plan, 0o444);
  if (IS_ROOT) execFileSync("mount", ["--bind", "-o", "ro", plan, plan]);
  const approval = await world.run(["approve", "--all", "--follow"]);
  if (IS_ROOT) execFileSync("umount", [plan]);
  expect(approval.code).toBe(0);
  expect((await world.json("inbox"))[0].text).toContain("plans/a.md could not be marked as done");
});

test("an approval is refused when git cannot say whether the worktree has changed", async () => {
  const world = new World();
  await submitted(world, "a", "echo 1 >a");
  world.write(".git/worktrees/a/index", "damaged");
  expect(await world.fails("approve", "a")).toContain("could not be compared with its submission");
  await landed(world, "b", "echo 1 >b");
});
