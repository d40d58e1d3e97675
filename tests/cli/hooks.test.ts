// The repository's hooks work as they do for the user, and none can hold Coppice up for ever.

import fs from "node:fs";
import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { contentOf, isAlive, pidFrom } from "../support/processes.ts";
import { changedBy, landed, refused, submitted } from "../support/tasks.ts";
import { eventually } from "../support/window-driver.ts";
import { World } from "../support/world.ts";

const subjects = (world, count) => world.git("log", `-${count}`, "--format=%s").split("\n");

test.each(["pre-commit", "commit-msg", "post-checkout"])(
  "a %s hook may run a tool that setup installs",
  async (name) => {
    const world = new World();
    world.commit({ ".gitignore": "tools/\n" });
    await world.text("config", "project.setup", "mkdir -p tools && echo true >tools/lint");
    world.hook(name, "sh tools/lint");
    expect((await landed(world, "work", "touch file")).run).toBe(1);
  },
);

test("hooks that are ignored files of the checkout run with no setup command", async () => {
  const world = new World();
  world.commit({ ".gitignore": ".hooks/_\n" });
  world.write(".hooks/_/pre-commit", "#!/bin/sh\ntest ! -e forbidden\n", 0o755);
  world.git("config", "core.hooksPath", ".hooks/_");
  await refused(world, "bad", "touch forbidden");
  await landed(world, "good", "touch file");
});

test.each([
  ["writes a hook", 'echo "exec $PWD/tool" >"$(git rev-parse --git-common-dir)/hooks/pre-commit"'],
  ["links a hook", 'ln -sf "$PWD/tool" "$(git rev-parse --git-path hooks)/pre-commit"'],
  ["sets core.hooksPath", 'git config core.hooksPath "$PWD/hooks"'],
  ["sets a filter", 'git config filter.strip.clean "$PWD/tool"'],
])("a setup command that %s changes nothing of the user's", async (_, install) => {
  const world = new World();
  const hook = world.hook("pre-commit", 'echo ran >>"$WORLD/ran"');
  world.git("tag", "v1");
  const before = [world.read(hook), world.read(".git/config")];
  await world.text(
    "config",
    "project.setup",
    `git describe --tags && git diff --quiet main -- README.md && ${install}`,
  );
  await landed(world, "work", "touch file", "--check", install);
  expect([world.read(hook), world.read(".git/config")]).toEqual(before);
  expect(world.read(`${world.root}/ran`)).toBe("ran\nran\n");
});

test("a hook that uses the stash has one of its own, and what it stages is submitted", async () => {
  const world = new World();
  world.write("README.md", "mine\n");
  world.git("stash", "-q");
  const before = world.git("stash", "list");
  world.hook("pre-commit", "git stash clear; echo formatted >file; git add file");
  await landed(world, "work", "echo raw >file");
  expect([world.git("stash", "list"), world.read("file")]).toEqual([before, "formatted\n"]);
  world.git("fsck", "--no-dangling");
});

const TICKETS = `head -n1 "$1" | grep -q '^SHOP-[0-9]* ' || { echo 'Name a ticket'; exit 1; }`;

test.each([
  [
    "its commits",
    'for n in 1 2; do touch $n; git add .; git commit -qm "SHOP-7 Part $n"; done; touch 3',
    "SHOP-7 Part 1",
  ],
  ["its report", "touch file; coppice report --summary 'SHOP-8 Add a file'", "SHOP-8 Add a file"],
])("a message that a hook accepts is taken from %s, for a revert too", async (_, script, subject) => {
  const world = new World();
  world.commit({ "plans/a.md": "# Plain title\n" });
  world.hook("commit-msg", TICKETS);
  world.agent("worker", script);
  const { tasks } = await world.json("run", "plans", "--agent", "worker", "--follow");
  expect(tasks).toMatchObject([{ state: "review", run: 1, submission: { message: expect.stringContaining(subject) } }]);
  await world.text("approve", tasks[0].id, "--follow");
  expect(subjects(world, 1)).toEqual([subject]);
  await world.text("revert", tasks[0].id);
});

test("when no message passes, the agent is not run again, and the human gives one", async () => {
  const world = new World();
  world.hook("commit-msg", TICKETS);
  const task = await submitted(world, "work", "touch file");
  expect(await world.json("inbox")).toMatchObject([{ text: expect.stringMatching(/Name a ticket[\s\S]*--message/) }]);
  await world.fails("approve", task.id, "--follow");
  await world.fails("approve", task.id, "--follow", "--message", "Still no ticket");
  expect(await world.fails("approve", task.id, "--message", " ")).toContain("empty");
  expect(await world.json("show", task.id)).toMatchObject({ state: "review", run: 1 });

  const EDITOR = "sed -i '1s/.*/SHOP-9 $(Mine)/'";
  expect(await world.run(["approve", task.id, "--edit", "--follow"], { env: { EDITOR } })).toMatchObject({ code: 0 });
  expect(world.git("log", "-1", "--format=%B")).toBe(`SHOP-9 $(Mine)\n\nCoppice-Task: ${task.id}`);
});

const HANG = 'test ! -e "$WORLD/hang" || { setsid sleep 1000 & echo $! >"$WORLD/pid"; wait; }';

function hanging(world, how) {
  if (how !== "signing") return world.hook(how, HANG);
  const signer = world.write(`${world.root}/signer`, `#!/bin/sh\n${HANG}\nexit 1\n`, 0o755);
  world.git("config", "gpg.program", signer);
  world.git("config", "commit.gpgSign", "true");
}

test.each(["post-checkout", "pre-commit", "commit-msg", "signing"])(
  "stop ends a task's %s that never returns",
  async (how) => {
    const world = new World();
    hanging(world, how);
    world.write(`${world.root}/hang`, "");
    world.agent("worker", "touch file");
    const task = await world.task("Work", "worker");
    const pid = await pidFrom(`${world.root}/pid`);
    const [stopped] = await world.json("stop", task.id);
    expect([stopped.state, stopped.ended > 0, isAlive(pid)]).toEqual(["stopped", true, false]);
  },
);

test.each([
  ["pre-commit", "review"],
  ["post-merge", "landed"],
])("stop ends a landing's %s hook that never returns, and the next task lands", async (name, state) => {
  const world = new World();
  hanging(world, name);
  const task = await submitted(world, "first", "touch first");
  world.write(`${world.root}/hang`, "");
  await world.text("approve", task.id);
  const pid = await pidFrom(`${world.root}/pid`);
  fs.rmSync(`${world.root}/hang`);
  const [stopped] = await world.json("stop", task.id);
  expect([stopped.state, stopped.ended > 0, isAlive(pid)]).toEqual([state, true, false]);
  await landed(world, "next", "touch next");
});

test("a hook that never returns is ended at the time limit, which is not its agent's fault", async () => {
  const world = new World();
  world.config("check_timeout_s = 2");
  hanging(world, "pre-commit");
  world.write(`${world.root}/hang`, "");
  world.agent("worker", "touch file");
  const task = await world.task("Work", "worker", "--follow");
  expect(task).toMatchObject({ state: "failed", run: 1, reason: expect.stringContaining("hook pre-commit was ended") });
  expect(isAlive(await pidFrom(`${world.root}/pid`))).toBe(false);
});

test.each([
  ["stopped", (world) => world.text("engine", "stop")],
  ["killed", (world) => world.killEngine()],
])("a hook that hangs does not outlive an engine that was %s", async (_, end) => {
  const world = new World();
  hanging(world, "pre-commit");
  world.write(`${world.root}/hang`, "");
  world.agent("worker", "touch file");
  const task = await world.task("Work", "worker");
  const pid = await pidFrom(`${world.root}/pid`);
  fs.rmSync(`${world.root}/hang`);
  await end(world);
  await world.untilTask(task, { state: "review" });
  expect([isAlive(pid), await changedBy(world, task)]).toEqual([false, ["file"]]);
});

test("a hook's background child holds nothing up, and is ended unless it is in the user's checkout", async () => {
  const world = new World();
  for (const name of ["post-checkout", "pre-commit", "post-commit", "post-merge"])
    world.hook(name, `sleep 1000 & echo $! >"$WORLD/${name}"`);
  await landed(world, "work", "touch file");
  const pid = (name) => Number(world.read(`${world.root}/${name}`));
  await eventually("them to end", () => !["post-checkout", "pre-commit", "post-commit"].map(pid).some(isAlive));
  expect(isAlive(pid("post-merge"))).toBe(true);
  process.kill(pid("post-merge"));
});

test("a hook that unsets GIT_DIR has the throwaway folder too, and a crash in it leaves the worktree whole", async () => {
  const world = new World();
  const door = gate(world);
  world.hook(
    "pre-commit",
    `unset GIT_DIR; git stash store "$(git stash create)" || exit; echo 1 >"$WORLD/in"; head -c1 "$WORLD/gate"`,
  );
  world.agent("worker", "echo more >>README.md");
  const task = await world.task("Job", "worker");
  await contentOf(`${world.root}/in`);
  await world.killEngine();
  door.open(2);
  const { branch, submission } = await world.untilTask(task, { state: "review" });
  expect([world.git("rev-parse", branch), world.git("stash", "list")]).toEqual([submission.commit, ""]);
});
