// Setup runs once for each version of its inputs, and other worktrees get a clone of what it made.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { lendNpm, packTarball } from "../support/npm.ts";
import { shell } from "../support/projects.ts";
import { refused, submitted } from "../support/tasks.ts";
import { counter, ids, inReview } from "../support/train.ts";
import { needRoot, World, which } from "../support/world.ts";

const USES_DEP = `node -e 'require("dep")' && node_modules/.bin/dep`;

async function npmWorld(manifest = {}, files = {}) {
  const world = new World();
  const installs = lendNpm(world);
  const dep = packTarball(world, "dep", { manifest: { bin: "run.sh" }, more: { "run.sh": "#!/bin/sh\n" } });
  packTarball(world, "other");
  world.write("package.json", JSON.stringify({ name: "shop", dependencies: { dep: `file:${dep}` }, ...manifest }));
  for (const [file, text] of Object.entries({ ".gitignore": "node_modules\nbuilt\n", ...files }))
    world.write(file, text);
  shell(world, "npm install && git add -A && git commit -qm Start");
  await world.text("config", "project.setup", "npm ci");
  return { world, installs };
}

test("npm ci runs once for 20 tasks, from import to landed", async () => {
  const { world, installs } = await npmWorld();
  const tasks = await inReview(world, 20, { script: `${USES_DEP} && echo $n >file-$n`, check: USES_DEP });
  await world.text("approve", ...ids(tasks), "--follow");
  expect(installs.count()).toBe(1);
});

test("what an agent does to its node_modules reaches no check and no other task", async () => {
  const { world } = await npmWorld();
  const script = `echo 'module.exports = "patched"' >node_modules/dep/index.js; touch a`;
  await refused(world, "cheat", script, "--check", `node -e 'process.exit(+(require("dep") !== "patched"))'`);
  await submitted(world, "next", `! grep patched node_modules/dep/index.js && touch b`);
});

test("a task that changes the lock file gets an install of its own, and one that forgets to fails", async () => {
  const { world, installs } = await npmWorld();
  const check = ["--check", `node -e 'require("other")'`];
  await submitted(world, "adds", "npm install ./vendor/other.tgz", ...check);
  expect(installs.count()).toBe(2);
  await refused(world, "forgets", "npm install ./vendor/other.tgz; git checkout package-lock.json", ...check);
  await refused(world, "unsaved", "npm install --no-save ./vendor/other.tgz; touch a", ...check);
});

test("a workspace's packages are those of the worktree that has the clone", async () => {
  const files = { "lib/package.json": '{"name":"lib","version":"1.0.0"}', "lib/index.js": "module.exports = 0" };
  const { world, installs } = await npmWorld({ workspaces: ["lib"] }, files);
  const check = `node -e 'process.exit(+(require("lib") !== require("./lib/index.js") || !require("lib")))'`;
  await inReview(world, 2, { script: `echo "module.exports = $n" >lib/index.js`, check });
  expect(installs.count()).toBe(1);
});

test("an install that runs the project's own script is never cloned", async () => {
  const { world } = await npmWorld({ scripts: { postinstall: "cp source built" } }, { source: "0\n" });
  await inReview(world, 2, { script: "echo $n >source", check: 'test "$(cat source)" = "$(cat built)"' });
});

test("any other setup runs every time, unless the project names its inputs", async () => {
  const world = new World();
  const runs = counter(world, "setup");
  world.commit({ ".gitignore": "deps\n", "lists/a.txt": "1\n" });
  await world.text("config", "project.setup", `${runs.tick}; mkdir deps; cat lists/* >deps/all; echo $PWD >deps/home`);
  const check = ["--check", 'test "$(cat lists/*)" = "$(cat deps/all)" -a "$(cat deps/home)" = "$PWD"'];
  await submitted(world, "cold", "touch a", ...check);
  expect(runs.count()).toBe(2);
  await world.text("config", "project.setup_inputs", '["lists/*.txt"]');
  await submitted(world, "first", "touch b", ...check);
  await submitted(world, "second", "touch c", ...check);
  expect(runs.count()).toBe(3);
  await submitted(world, "changes", "echo 2 >lists/b.txt", ...check);
  expect(runs.count()).toBe(4);
});

test("inputs that name no file are a mistake, and nothing stale is cloned", async () => {
  const world = new World();
  world.commit({ ".gitignore": "built\n", "list.txt": "1\n" });
  await world.text("config", "project.setup", "cp list.txt built");
  await world.text("config", "project.setup_inputs", '["lsit.txt"]');
  await submitted(world, "edit", "echo 2 >list.txt", "--check", "grep 2 built");
});

test.each(["xfs", "btrfs"])("on %s the clones share their blocks", async (kind) => {
  needRoot("mount a disk image");
  const world = new World();
  const image = world.write(`${world.root}/image`, "");
  fs.truncateSync(image, 500e6);
  fs.mkdirSync(world.home);
  execFileSync(which(`mkfs.${kind}`), ["-q", image]);
  execFileSync(which("mount"), ["-o", "loop", image, world.home]);
  fs.chmodSync(world.home, 0o700);
  onTestFinished(async () => {
    await world.run(["engine", "stop", "--all"]);
    execFileSync(which("umount"), ["--lazy", world.home]);
  });
  const free = () => {
    execFileSync(which("sync"), ["-f", world.home]);
    const { bfree, bsize } = fs.statfsSync(world.home);
    return bfree * bsize;
  };
  world.commit({ ".gitignore": "big\n" });
  await world.text("config", "project.setup", "head -c 40000000 /dev/urandom >big");
  await world.text("config", "project.setup_inputs", '["README.md"]');
  const before = free();
  await inReview(world, 5, { script: "wc -c <big >size-$n" });
  expect(world.git("show", `${(await world.json("list"))[4].branch}:size-5`)).toBe("40000000");
  expect(before - free()).toBeLessThan(80e6);
});
