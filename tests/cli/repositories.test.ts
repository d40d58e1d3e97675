// Repositories as people have them.

import fs from "node:fs";
import { expect, test } from "vitest";
import { shell } from "../support/projects.ts";
import { landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test("an included node_modules keeps its links and its odd names, and leads to the worktree's own packages", async () => {
  const world = new World();
  world.commit({ ".gitignore": "node_modules/\n", ".worktreeinclude": "node_modules\n", "packages/a/index.js": "old" });
  const names = ['quo"te', "new\nline", "back\\slash", ":colon", "é"];
  for (const name of [...names, "tool/cli.js"]) world.write(`node_modules/${name}`, "x");
  const links = {
    ".bin/tool": "../tool/cli.js",
    a: "../packages/a",
    absolute: `${world.repo}/packages/a`,
    gone: "nowhere",
  };
  fs.mkdirSync(`${world.repo}/node_modules/.bin`);
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, `${world.repo}/node_modules/${link}`);

  const check = "grep -q new node_modules/a/index.js && grep -q new node_modules/absolute/index.js";
  const { worktree } = await submitted(world, "work", "echo new >packages/a/index.js", "--check", check);
  expect(names.filter((name) => world.exists(`${worktree}/node_modules/${name}`))).toEqual(names);
  expect(Object.keys(links).map((link) => fs.readlinkSync(`${worktree}/node_modules/${link}`))).toEqual(
    Object.values({ ...links, absolute: `${worktree}/packages/a` }),
  );
});

test("an unlocked git-crypt repository is checked out in the clear, and committed encrypted", async () => {
  const world = new World();
  world.lend("git-crypt");
  shell(world, "git-crypt init");
  world.commit({ ".gitattributes": "*.key filter=git-crypt diff=git-crypt\n" });
  world.commit({ "old.key": "old secret\n" });
  await world.text("config", "project.setup", "git status");
  await landed(world, "work", "sed s/old/new/ old.key >new.key", "--check", "grep -q 'new secret' new.key");
  expect(world.read("new.key")).toBe("new secret\n");
  expect(world.git("cat-file", "blob", "main:new.key")).toMatch(/^\0GITCRYPT/);
});

test.each([
  ["shop.git", (folder) => `${folder}/shop.git`],
  [".bare", (folder) => `${folder}/shop/.bare`],
  [".git", (folder) => `${folder}/shop/.git`],
])("a bare clone in %s is one project from each of its worktrees, and outlasts any", async (_, place) => {
  const world = new World();
  world.commit({ ".gitignore": ".env\n", "plans/a.md": "# A\n" });
  const folder = `${world.root}/work`;
  const [bare, main, feature] = [place(folder), `${folder}/shop/main`, `${folder}/shop/feature`];
  world.git("clone", "-q", "--bare", ".", bare);
  world.git("-C", bare, "worktree", "add", "-q", main, "main");
  world.git("-C", bare, "worktree", "add", "-q", "-b", "feature", feature);
  world.write(`${feature}/.env`, "from feature");
  world.agent("worker", "cp .env seen");
  const from = (checkout, ...args) => world.json("--repo", checkout, ...args);

  await from(feature, "config", "project.check", "test -e seen");
  const { tasks } = await from(feature, "run", "plans", "--agent", "worker", "--target", "main", "--follow");
  expect((await from(main, "run", "plans", "--agent", "worker")).tasks).toEqual([]);
  expect(await world.json("projects")).toMatchObject([{ name: "shop" }]);

  world.git("-C", bare, "worktree", "remove", "--force", feature);
  expect(await from(main, "approve", tasks[0].name, "--follow")).toMatchObject([{ state: "landed" }]);
  expect(world.read(`${main}/seen`)).toBe("from feature");
  expect((await from(main, "config")).project.check).toBe("test -e seen");
});

async function monorepo() {
  const world = new World();
  world.commit({ "apps/web/package.json": "{}", "apps/web/src/a.js": "", "docs/plans/a.md": "# A\n" });
  await world.text("config", "project.setup", "test -e apps");
  world.agent("worker", 'git rev-parse --show-prefix >"$WORLD/agent"; touch "$COPPICE_TASK"');
  return world;
}

test.each([
  ["apps/web", true, "apps/web/"],
  ["apps/web/src", false, "apps/web/"],
  ["docs", true, "docs/"],
  ["docs", false, ""],
])("from %s, with --check %s, the agent works in “%s”", async (cwd, hasCheck, folder) => {
  const world = await monorepo();
  const note = 'git rev-parse --show-prefix >>"$WORLD/check"';
  if (!hasCheck) await world.text("config", "project.check", note);
  const args = ["new", "T", "--prompt", "x", "--agent", "worker", "--follow", ...(hasCheck ? ["--check", note] : [])];
  const { stdout } = await world.run(args, { cwd: `${world.repo}/${cwd}` });
  expect(stdout.includes(`, in ${folder.slice(0, -1)}`)).toBe(folder !== "");
  world.commit({ "moved.txt": "" });
  await world.text("approve", "--all", "--follow");
  expect(world.read(`${world.root}/agent`)).toBe(`${folder}\n`);
  expect(world.read(`${world.root}/check`)).toBe(`${hasCheck ? folder : ""}\n`.repeat(2));
});

test("from the folder of the plans, the work is done at the top", async () => {
  const world = await monorepo();
  const args = ["run", ".", "--agent", "worker", "--check", "test -e apps", "--follow", "--json"];
  const { tasks } = JSON.parse((await world.run(args, { cwd: `${world.repo}/docs/plans` })).stdout);
  expect(tasks).toMatchObject([{ state: "review", folder: null, plan: "docs/plans/a.md" }]);
});

test("a target that is behind its upstream is said to be", async () => {
  const world = new World();
  world.agent("worker", "true");
  world.plans(1);
  for (const name of ["a", "b"]) world.commit({ [name]: "" });
  world.git("remote", "add", "origin", "../elsewhere");
  world.git("update-ref", "refs/remotes/origin/main", "main");
  world.git("branch", "-u", "origin/main");
  const create = ["new", "T", "--prompt", "x", "--agent", "worker"];
  expect((await world.run(create)).stderr).toBe("");
  world.git("reset", "-q", "--hard", "HEAD~2");
  const run = ["run", "plans", "--agent", "worker"];
  for (const args of [create, [...run, "--dry-run"], run])
    expect((await world.run(args)).stderr).toContain("main is 2 commits behind origin/main");
});
