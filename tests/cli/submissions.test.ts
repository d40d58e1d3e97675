// A submission is the agent's work and nothing else.

import fs from "node:fs";
import { expect, test } from "vitest";
import { changedBy, landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

const COMMIT = "git add -A && git commit -qm Work";
const WAYS = [
  ["leaves its work uncommitted", "true"],
  ["stages everything", "git add -A"],
  ["commits everything", COMMIT],
];

test.each(WAYS)("the lock file that `npm install` rewrites is not submitted by an agent that %s", async (_, finish) => {
  const world = new World();
  world.lend("npm");
  const lock = JSON.stringify({ name: "old-name", version: "0.0.1", lockfileVersion: 3, packages: {} });
  world.commit({ "package.json": '{ "name": "shop", "version": "1.0.0" }', "package-lock.json": lock });
  await world.text("config", "project.setup", "npm install --offline --no-audit --no-fund");
  const first = await submitted(world, "first", `! grep -q old-name package-lock.json && touch first && ${finish}`);
  const second = await submitted(world, "second", `touch second && ${finish}`);
  expect([await changedBy(world, first), await changedBy(world, second)]).toEqual([["first"], ["second"]]);
  await world.text("approve", first.id, second.id, "--follow");
  expect(world.read("package-lock.json")).toBe(lock);
});

async function worldWithSetup() {
  const world = new World();
  world.commit({ settings: "port=0\n1\n2\n3\n4\nname=old\n", "tool.sh": "", obsolete: "" });
  const setup =
    'sed -i "s/port=.*/port=$PORT/" settings; chmod +x tool.sh; rm obsolete; mkdir made; touch made/a made/b';
  await world.text("config", "project.setup", setup);
  return world;
}

test.each(WAYS)(
  "of files that setup touched, only the changes of an agent that %s are submitted",
  async (_, finish) => {
    const world = await worldWithSetup();
    const task = await landed(world, "work", `sed -i s/old/new/ settings; echo 1 >made/b; touch made/c; ${finish}`);
    expect(await changedBy(world, task)).toEqual(["made/b", "made/c", "settings"]);
    expect([task.submission.number, world.read("settings")]).toEqual([1, "port=0\n1\n2\n3\n4\nname=new\n"]);
  },
);

test("a task that leaves only what setup made has nothing to submit", async () => {
  const world = await worldWithSetup();
  world.agent("idle", "true");
  expect(await world.task("Idle", "idle", "--follow")).toMatchObject({ state: "done", submission: null });
});

test("what setup touched is not in the way when the target is merged in", async () => {
  const world = await worldWithSetup();
  const resolve = "if grep -q '<<<<<<<' README.md; then echo both >README.md; else echo theirs >README.md; fi";
  const task = await submitted(world, "edit", resolve);
  world.commit({ "README.md": "mine\n", settings: "port=1\n", "made/a": "mine\n" });
  await world.text("approve", task.id);
  await world.text("wait");
  expect(await changedBy(world, task)).toEqual(["README.md"]);
});

test.each([
  ["rewrites .gitignore", "echo other >.gitignore"],
  ["rewrites it and edits the file", "echo other >.gitignore; echo MORE=1 >>.env"],
  ["rewrites it and commits", `echo other >.gitignore; ${COMMIT}`],
  ["commits the file and then removes it", `echo other >.gitignore; ${COMMIT}; git rm -q .env; git commit -qm Oops`],
  ["forces it in", "echo other >>.gitignore; git add -f .env; git commit -qam Forced"],
])("the user's .env is in no commit when an agent %s", async (_, script) => {
  const world = new World();
  world.commit({ ".gitignore": ".env\nnode_modules/\n" });
  world.write(".env", "KEY=secret\n");
  await world.text("config", "project.setup", "mkdir -p node_modules/a && touch node_modules/a/index.js");
  await world.text("config", "project.land", "merge");
  const task = await landed(world, "work", script);
  await world.text("close", task.id);
  expect(world.git("log", "--all", "--format=", "--name-only")).not.toMatch(/\.env|node_modules/);
  expect([await changedBy(world, task), world.read(".env")]).toEqual([[".gitignore"], "KEY=secret\n"]);
});

test.each([
  ["setup", 'ln -s "$WORLD/shop/node_modules" .', "true"],
  ["the agent", "true", 'ln -s "$WORLD/shop/node_modules" .'],
  ["the agent, by a relative path that it commits", "true", `ln -sr "$WORLD/shop/node_modules" . && ${COMMIT}`],
])("a link to the checkout's node_modules that is made by %s is not submitted", async (_, setup, script) => {
  const world = new World();
  world.commit({ ".gitignore": "node_modules/\n" });
  world.write("node_modules/a/index.js", "");
  await world.text("config", "project.setup", setup);
  const task = await submitted(world, "work", `ln -s README.md alias; ${script}`);
  expect(await changedBy(world, task)).toEqual(["alias"]);
  const notices = (await world.json("inbox")).map(({ text }) => text);
  expect(notices).toEqual(setup === "true" ? [expect.stringContaining("node_modules")] : []);
  await world.text("approve", task.id, "--follow");
  expect(fs.lstatSync(`${world.repo}/node_modules`).isDirectory()).toBe(true);
});

test("a file that would replace a folder of the user's is refused in plain words", async () => {
  const world = new World();
  world.commit({ ".gitignore": "cache/\n" });
  world.write("cache/mine", "x");
  const task = await submitted(world, "work", "touch cache");
  await world.fails("approve", task.id, "--follow");
  expect((await world.json("show", task.id)).reason).toMatch(/Your checkout of main has .* cache\./);
  expect(world.read("cache/mine")).toBe("x");
});
