// Coppice must give the same result as the user's own git, however that is set up.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { inState } from "../support/agents.ts";
import { landed, submitted } from "../support/tasks.ts";
import { World, which } from "../support/world.ts";

test("40 worktrees at once, while something holds config.lock: all exist, with no stray branch", async () => {
  const world = new World();
  world.git("config", "branch.autoSetupMerge", "always");
  world.write(".git/config.lock", "");
  world.config("max_agents = 40");
  world.agent("any", 'touch "$COPPICE_TASK"');
  world.plans(40);
  const { tasks } = await world.json("run", "plans", "--agent", "any", "--max-parallel", "40", "--follow");
  expect(inState(tasks, "review").filter(({ worktree, id }) => world.exists(`${worktree}/${id}`))).toHaveLength(40);
  expect(world.git("branch", "--format=%(refname:short)").split("\n").sort()).toEqual(
    [...tasks.map(({ branch }) => branch), "main"].sort(),
  );
});

test("on a branch ahead of main, the base is said before starting and an uncommitted plan reaches the agent", async () => {
  const world = new World();
  world.git("switch", "-qc", "dev");
  world.commit({ "dev.txt": "x" });
  world.plans(1);
  world.agent("copies", 'cp "$1" prompt.txt');
  expect(await world.text("run", "plans", "--agent", "copies", "--follow")).toContain("They start from dev");
  const [task] = await world.json("list");
  expect(task).toMatchObject({ target: "dev", base: world.git("rev-parse", "dev") });
  expect(world.read(`${task.worktree}/prompt.txt`)).toContain("Write file 1.");
  expect(world.read(`${task.worktree}/prompt.txt`)).toMatch(/Do not .* use git stash/);
});

test("LFS files are checked out as content and committed as pointers", async () => {
  const world = new World();
  world.lend("git-lfs");
  world.git("lfs", "install");
  world.git("lfs", "track", "*.bin");
  world.commit({ ".gitattributes": world.read(".gitattributes"), "old.bin": "old content" });
  await landed(world, "lfs", "cat old.bin old.bin >new.bin");
  expect(world.git("show", "main:new.bin")).toContain("git-lfs");
  expect(world.read("new.bin")).toBe("old contentold content");
});

test("a required filter and commit hooks run", async () => {
  const world = new World();
  for (const [key, value] of Object.entries({ clean: "tr a-z A-Z", smudge: "tr A-Z a-z", required: "true" }))
    world.git("config", `filter.shout.${key}`, value);
  world.commit({ ".gitattributes": "*.txt filter=shout\n" });
  world.hook("post-checkout", 'echo "$3" >>"$WORLD/checkouts"');
  world.hook("commit-msg", 'echo "Hooked: yes" >>"$1"');
  world.hook("pre-commit", "test ! -e forbidden || { echo 'Remove forbidden'; exit 1; }");
  const task = await landed(
    world,
    "words",
    `echo quiet >a.txt; if grep -q 'Remove forbidden' "$1"; then rm forbidden; else touch forbidden; fi`,
  );
  expect([task.run, world.git("show", "main:a.txt"), world.read("a.txt")]).toEqual([2, "QUIET", "quiet\n"]);
  expect(world.git("log", "-1", "--format=%B")).toContain("Hooked: yes");
  expect(world.read(`${world.root}/checkouts`)).toMatch(/^1\n/);
});

test("a hook that changes files at landing stops it, since that is not what was reviewed", async () => {
  const world = new World();
  const task = await submitted(world, "add", "touch file");
  world.hook("pre-commit", "touch extra; git add extra");
  await world.fails("approve", task.id, "--follow");
  expect(world.git("ls-files")).toBe("README.md");
});

test("commits are signed", async () => {
  const world = new World();
  world.lend("ssh-keygen");
  execFileSync(which("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", `${world.root}/key`]);
  for (const pair of [
    ["gpg.format", "ssh"],
    ["user.signingKey", `${world.root}/key`],
    ["commit.gpgSign", "true"],
  ])
    world.git("config", ...pair);
  const task = await landed(world, "signed", "touch file");
  for (const commit of ["main", task.branch])
    expect(world.git("cat-file", "commit", commit)).toContain("SSH SIGNATURE");
});

test("a sparse checkout loses nothing outside its cone", async () => {
  const world = new World();
  world.commit({ "in/a": "x", "out/b": "x" });
  world.git("sparse-checkout", "set", "in");
  await landed(world, "sparse", "test ! -e out && touch in/c && mkdir elsewhere && touch elsewhere/d");
  expect(world.git("ls-tree", "-r", "--name-only", "main")).toBe("README.md\nelsewhere/d\nin/a\nin/c\nout/b");
  expect(world.exists("out")).toBe(false);
});

const hasReftable = execFileSync("git", ["version"], { encoding: "utf8" }).match(/\d+/g).map(Number)[1] >= 45;

test.each([["--object-format=sha256"], ["--ref-format=reftable"]])(
  "a repository made with %s is diffed, landed, closed and restored",
  async (format) => {
    expect(hasReftable, "this test needs git 2.45 or later").toBe(true);
    const world = new World({ init: [format] });
    world.commit({ "a.test.js": "test('a', f)\n".repeat(9) });
    const task = await submitted(world, "edit", "git mv a.test.js b.test.js; sed -i 1d b.test.js; printf '\\0' >blob");
    expect(await world.text("diff", task.id, "--stat")).toBe(
      "renamed  a.test.js -> b.test.js (+0 -1, 1 test removed)\nadded    blob (binary)\n",
    );
    expect((await world.json("conflicts")).conflicts).toEqual([]);
    await world.text("close", task.id);
    await world.text("restore", task.id);
    await world.text("approve", task.id, "--follow");
    expect(world.git("ls-files")).toBe("README.md\nb.test.js\nblob");
  },
);

test.each([["--filter=blob:none"], ["--depth=1"]])("a clone made with %s works", async (option) => {
  const world = new World();
  world.commit({ "a.txt": "1\n" });
  world.git("config", "uploadpack.allowFilter", "true");
  fs.renameSync(world.repo, `${world.root}/origin`);
  fs.mkdirSync(world.repo);
  world.git("clone", "-q", option, `file://${world.root}/origin`, ".");
  const task = await submitted(world, "edit", "echo 2 >a.txt");
  world.commit({ "b.txt": "x" });
  expect(await world.text("diff", task.id)).toContain("-1\n+2");
  await world.text("approve", task.id, "--follow");
  expect(world.read("a.txt")).toBe("2\n");
});

test("the user's stash is never touched", async () => {
  const world = new World();
  world.write("README.md", "stashed\n");
  world.git("stash", "-q");
  for (const key of ["merge.autoStash", "rebase.autoStash"]) world.git("config", key, "true");
  const before = world.git("reflog", "stash");
  const task = await landed(world, "add", "touch file");
  await world.text("close", task.id);
  await world.text("restore", task.id);
  expect(world.git("reflog", "stash")).toBe(before);
});

test("it works from a subfolder, on a detached HEAD, with no identity, odd settings and a branch called coppice", async () => {
  const world = new World();
  world.commit({ "sub dir/é.txt": "1\n" });
  world.git("branch", "-m", "trunk");
  world.git("branch", "coppice");
  world.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
  world.git("switch", "-q", "--detach");
  const odd =
    "[user]\nuseConfigOnly = true\n[color]\nui = always\n[diff]\nexternal = false\nnoprefix = true\n[core]\npager = false\n[merge]\nff = only\n[status]\nshowUntrackedFiles = no\n";
  world.write(`${world.env.HOME}/.gitconfig`, odd);
  world.agent("edit", "echo 2 >'sub dir/é.txt'; touch new");
  const created = await world.run(["new", "日本語 ..lock", "--prompt", "x", "--agent", "edit", "--follow", "--json"], {
    cwd: `${world.repo}/sub dir`,
  });
  const task = JSON.parse(created.stdout);
  expect(task).toMatchObject({ state: "review", target: "trunk", branch: "coppice-ri-ben-yu-lock" });
  expect(await world.text("diff", task.id)).toContain("+++ b/sub dir/é.txt");
  await world.text("approve", task.id, "--follow");
  expect(world.git("show", "trunk:sub dir/é.txt")).toBe("2");
});

test("a worktree deleted under a running task gives one clear error, and the task can still be closed", async () => {
  const world = new World();
  world.agent("vanishes", 'rm -rf "$PWD"');
  const task = await world.task("Vanishes", "vanishes", "--follow");
  expect(task).toMatchObject({ state: "failed", run: 1, reason: expect.stringContaining("is missing") });
  await world.text("close", task.id);
  await world.text("restore", task.id);
  expect(world.exists(`${task.worktree}/README.md`)).toBe(true);
});
