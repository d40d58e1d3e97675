import { spawn } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { PLAN_NUMBER } from "../support/agents.ts";
import { landed, refused, submitted } from "../support/tasks.ts";
import { COPPICE, World } from "../support/world.ts";

async function land(world, ...plans) {
  world.agent("worker", `${PLAN_NUMBER}; touch file-$n; git add .; git commit -qm "Write $n"`);
  const { tasks } = await world.json("run", ...plans, "--agent", "worker", "--follow");
  await world.text("approve", "--review", "--follow");
  return tasks;
}

test.each(["squash", "merge", "rebase"])(
  "with %s, a plan is marked in its task's own commit, in the file's own way",
  async (method) => {
    const world = new World();
    await world.text("config", "project.land", method);
    world.commit({ "plans/1.md": "# One\n\n**Status:** Planned\n\nWrite file 1.\n" });
    // A formatter that would rewrite the plan.
    world.hook(
      "pre-commit",
      'for plan in $(git diff --cached --name-only plans); do echo >>"$plan"; git add "$plan"; done',
    );
    const [task] = await land(world, "plans");
    expect(world.git("diff", "--name-only", "main^", "main").split("\n")).toEqual(["file-1", "plans/1.md"]);
    expect(world.read("plans/1.md")).toBe("# One\n\n**Status:** Done\n\nWrite file 1.\n");
    await world.text("revert", task.id);
    expect(world.read("plans/1.md")).toContain("Planned");
  },
);

test("an untracked or edited plan is marked where it is until it is reverted, and one outside is not edited", async () => {
  const world = new World();
  world.commit({ "plans/1.md": "# One\n\nStatus: todo\n" });
  const texts = {
    "plans/1.md": "# One\n\nStatus: todo\n\nWrite file 1.\n",
    "plans/2.md": "# Two\n\nWrite file 2.\n",
    "../outside/3.md": "# Three\n\nWrite file 3.\n",
  };
  for (const [file, text] of Object.entries(texts)) world.write(file, text);
  await land(world, "plans", "../outside");
  expect(Object.keys(texts).map((file) => /status: done/i.test(world.read(file)))).toEqual([true, true, false]);
  await world.text("revert", "--landed");
  expect(Object.keys(texts).map((file) => world.read(file))).toEqual(Object.values(texts));
});

test("the commit tells of the whole task after a failed check and a round of changes", async () => {
  const world = new World();
  const round = (file, summary) =>
    `[[ -e ${file} ]] || { touch ${file}; coppice report --summary "${summary}"; exit; }`;
  const script = [
    round("a", "Added the export."),
    round("b", "Made the check pass."),
    round("c", "fix: the typo"),
  ].join("\n");
  const task = await submitted(world, "Export", script, "--check", "test -e b");
  await world.text("request-changes", task.id, "There is a typo");
  await world.text("wait");
  await world.text("approve", task.id, "--follow");
  expect(world.git("log", "-1", "--format=%B")).toMatch(/^Export\n\nAdded the export\.[\s\S]*the typo/);
});

test("a landed task's worktree is put away, and comes back whole until the trash's bound deletes what git ignores", async () => {
  const world = new World();
  world.commit({ ".gitignore": "*.bin\n" });
  world.config("max_trash_gb = 0.0025");
  const tasks = [];
  for (const name of ["a", "b", "c"]) {
    const task = await submitted(world, name, `touch ${name}; head -c 1000000 /dev/urandom >big.bin`);
    await world.text("approve", task.id, "--follow");
    await world.text("restore", task.id);
    expect(world.exists(`${task.worktree}/big.bin`)).toBe(true);
    await world.text("close", task.id);
    tasks.push(task);
  }
  await world.until(() => !world.exists(`${world.home}/trash/${tasks[0].id}`));
  await world.text("restore", tasks[0].id, tasks[1].id);
  expect(tasks.slice(0, 2).map(({ worktree }) => fs.readdirSync(worktree).includes("big.bin"))).toEqual([false, true]);
  expect(world.exists(`${tasks[0].worktree}/a`)).toBe(true);

  const last = await submitted(world, "d", "touch d");
  await world.text("approve", last.id, "--follow");
  await world.until(() => !world.exists(last.worktree));
  expect((await world.json("show", last.id)).worktree).toBeNull();
});

test("the log since a time ends with what happened and what needs the human, and the inbox follows all projects", async () => {
  const world = new World();
  await landed(world, "good", "touch good");
  await submitted(world, "ready", "touch ready");
  await refused(world, "bad", "touch bad", "--check", "false");
  expect(await world.text("log", "--since", "1h")).toMatch(
    /In short\n {2}Landed +good\n {2}Failed +bad\n {2}First +item \d+, bad: .*\n {2}Then +1 task in review/,
  );

  world.git("clone", "-q", ".", "../other");
  world.agent("asker", "coppice ask 'Which?'");
  const follower = spawn(COPPICE, ["inbox", "--all-projects", "--follow", "--json"], {
    cwd: world.root,
    env: world.env,
  });
  onTestFinished(() => void follower.kill());
  const lines = readline.createInterface({ input: follower.stdout })[Symbol.asyncIterator]();
  expect(JSON.parse((await lines.next()).value).kind).toBe("failed");
  await world.task("Ask", "asker", "--repo", "../other");
  expect(JSON.parse((await lines.next()).value).text).toBe("Which?");
  follower.kill();
  expect(await world.text("inbox", "--all-projects")).toMatch(/other · /);
});
