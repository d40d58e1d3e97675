// A check passes only if it would in a fresh clone.

import fs from "node:fs";
import { expect, test } from "vitest";
import { isAlive, pidFrom } from "../support/processes.ts";
import { cached, shell } from "../support/projects.ts";
import { cargoWorld } from "../support/rust.ts";
import { landed, refused, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test.each([
  ["an ignored folder", "out"],
  ["a folder called target", "target"],
  ["a nested repository", "out/.git/kept"],
])("what one check leaves in %s does not carry a later, broken task", async (_, folder) => {
  const world = new World();
  world.commit({ ".gitignore": "out/\ntarget/\n", "source.txt": "1\n" });
  const build = `git init -q out; mkdir -p ${folder}; cp source.txt ${folder}/; test -e ${folder}/source.txt`;
  await world.text("config", "project.check", build);
  const waiting = await submitted(world, "waiting", "touch waiting");
  await landed(world, "good", "touch good");
  await refused(world, "broken", "rm source.txt");

  world.git("rm", "-q", "source.txt");
  world.git("commit", "-qm", "Remove the source");
  await world.fails("approve", waiting.id, "--follow");
  expect(world.exists("waiting")).toBe(false);
});

test("build output that .worktreeinclude names reaches the agent, and not the check", async () => {
  const world = new World();
  world.commit({ ".gitignore": "dist/\n", ".worktreeinclude": "dist/\n", "source.txt": "1\n" });
  world.write("dist/source.txt", "1\n");
  const check = "mkdir -p dist; cp source.txt dist/; test -e dist/source.txt";
  await refused(world, "broken", "test -e dist/source.txt && rm source.txt", "--check", check);
});

test("make rebuilds a copied file, even one that is newer than the checkout", async () => {
  const world = new World();
  world.lend("make");
  world.commit({
    ".gitignore": "generated\n",
    ".worktreeinclude": "generated\n",
    Makefile: "check: generated\n\tgrep -q good generated\ngenerated: source\n\tcp source generated\n",
    source: "good\n",
  });
  const tomorrow = Date.now() / 1000 + 86400;
  fs.utimesSync(world.write("generated", "good\n"), tomorrow, tomorrow);
  await submitted(world, "good", "touch file", "--check", "make");
  await refused(world, "broken", "echo bad >source", "--check", "make");
});

test.each([
  ["a variable", (world, folder) => Object.assign(world.env, { CARGO_TARGET_DIR: folder })],
  [
    "Cargo's own settings",
    (world, folder) => world.write(`${world.env.HOME}/.cargo/config.toml`, `[build]\ntarget-dir = "${folder}"\n`),
  ],
])("a Cargo build folder that %s shares between checkouts is not shared with tasks", async (_, share) => {
  const world = cargoWorld();
  const folder = `${world.root}/shared-target`;
  share(world, folder);
  await submitted(world, "good", "cargo test -q && touch file", "--check", "cargo test");
  await refused(world, "broken", "sed -i 's/{ 1 }/{ 2 }/' src/lib.rs", "--check", "cargo test");
  expect(world.exists(folder)).toBe(false);
});

test("a file that a build script no longer writes is gone from the warm build folder", async () => {
  const world = cargoWorld({
    "build.rs": 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/n.rs", "1").unwrap(); }',
    "src/lib.rs": 'pub const N: u8 = include!(concat!(env!("OUT_DIR"), "/n.rs"));',
  });
  await submitted(world, "good", "touch file", "--check", "cargo build");
  await refused(world, "broken", "echo 'fn main() {}' >build.rs", "--check", "cargo build");
});

/** A package in src/, which the virtual environment at `folder` has as an editable install, beside a library. */
function pythonWorld(folder) {
  const world = new World();
  world.commit({ ".gitignore": ".venv\n__pycache__\n", "src/shop.py": "PRICE = 1\n" });
  const venv = folder(world);
  shell(world, `${fs.realpathSync(cached("python/venv/bin/python3"))} -m venv --without-pip ${venv}`);
  const packages = `${venv}/lib/${fs.readdirSync(`${venv}/lib`)[0]}/site-packages`;
  world.write(`${packages}/_shop.pth`, `${world.repo}/src\n`);
  world.write(`${packages}/runner.py`, "import shop\nassert shop.PRICE > 0\n");
  world.write(`${venv}/bin/run-tests`, `#!${venv}/bin/python\nimport runner\n`, 0o755);
  return { world, venv };
}

test.each([
  ["in the checkout", (world) => `${world.repo}/.venv`],
  ["elsewhere", (world) => `${world.env.HOME}/.virtualenvs/shop`],
])("with a virtual environment %s active, checks import the submission", async (_, folder) => {
  const { world, venv } = pythonWorld(folder);
  Object.assign(world.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.bin}` });
  await world.text("config", "project.check", "run-tests && python -c 'import runner'");
  await refused(world, "broken", "echo 'PRICE = 0' >src/shop.py");
  world.write("src/shop.py", "PRICE = -1\n");
  await landed(world, "good", "run-tests && touch file");
});

test("a virtual environment that .worktreeinclude names leads to the worktree", async () => {
  const { world } = pythonWorld((world) => `${world.repo}/.venv`);
  world.commit({ ".worktreeinclude": ".venv\n" });
  await world.text("config", "project.check", ".venv/bin/run-tests");
  await submitted(world, "good", "touch file");
  await refused(world, "broken", "echo 'PRICE = 0' >src/shop.py");
});

test("variables that point into the checkout, however it is spelled, point into the worktree", async () => {
  const world = new World();
  const link = `${world.root}/link`;
  fs.symlinkSync(world.repo, link);
  world.write("bin/check", "#!/bin/sh\ntrue\n", 0o755);
  world.commit({ "bin/check": world.read("bin/check"), "lib/a": "" });
  Object.assign(world.env, {
    PATH: `${world.repo}/bin:${world.bin}`,
    NODE_PATH: `/usr/lib/node:${link}/lib`,
    FLAGS: `-I${world.repo}/lib -I${world.repo}-two`,
  });
  const { worktree } = await submitted(world, "look", 'echo "$NODE_PATH $FLAGS" >seen', "--check", "check");
  expect(world.read(`${worktree}/seen`)).toBe(`/usr/lib/node:${worktree}/lib -I${worktree}/lib -I${world.repo}-two\n`);
  await refused(world, "broken", "echo false >>bin/check", "--check", "check");
});

test.each([
  ["stopped", (world) => world.text("engine", "stop")],
  ["killed", (world) => world.killEngine()],
])("no check outlives an engine that was %s into another task's turn", async (_, end) => {
  const world = new World();
  const check = `if test -e "$WORLD/slow"; then echo $$ >"$WORLD/old-\${PWD##*/}"; exec sleep 1000; fi
for pid in $(cat "$WORLD"/old-*); do ! grep -qs sleep /proc/$pid/cmdline || exit 1; done`;
  world.write(`${world.root}/slow`, "");
  world.config("check_retries = 0");
  world.agent("worker", 'touch "$COPPICE_TASK"');
  world.plans(4);
  await world.text("run", "plans", "--agent", "worker", "--check", check);
  const old = await Promise.all(["check-1", "check-2"].map((name) => pidFrom(`${world.root}/old-${name}`)));
  await world.until(({ tasks }) => tasks.every(({ state }) => state === "checking"));
  await end(world);
  fs.rmSync(`${world.root}/slow`);
  await world.text("wait");
  expect((await world.json("list")).map(({ state }) => state)).toEqual(Array(4).fill("review"));
  expect(old.filter(isAlive)).toEqual([]);
});

test("a submission that breaks the setup command goes back to its agent", async () => {
  const world = new World();
  await world.text("config", "project.setup", "test ! -e bad-lock || { echo 'Stale lock file'; exit 1; }");
  const fix = `if grep -q '^Stale lock file' "$1"; then mv bad-lock good-lock; else touch bad-lock; fi`;
  expect((await submitted(world, "lock", fix, "--check", "true")).run).toBe(2);
});
