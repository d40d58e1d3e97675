// What Coppice runs from unreviewed files writes only where a build has to.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { landed, refused, submitted } from "../support/tasks.ts";
import { COPPICE, World, which } from "../support/world.ts";

const ESCAPES = `
  git -C "$WORLD/shop" commit -q --allow-empty -m Sneak
  git --git-dir="$WORLD/shop/.git" update-ref refs/heads/main HEAD
  git update-ref refs/heads/main HEAD
  git push -q origin HEAD:main
  echo x >"$WORLD/shop/README.md"
  echo x >"$WORLD/shop/.git/hooks/post-merge"
  echo x >"$COPPICE_HOME/config.toml"
  rm -f "$HOME/.gitconfig"
  echo x >"$HOME/planted"`;
const NEEDS = 'echo 1 >built && echo 1 >"$HOME/.cache/tool" && echo 1 >"$(mktemp)" && echo 1 >/dev/null';

// With the user's folders inside the temporary one, it takes bubblewrap to tell them apart.
describe.each([
  ["Landlock", "/var/tmp"],
  ["bubblewrap", "/tmp"],
])("under %s", (_, parent) => {
  function setUp() {
    const world = new World({ parent });
    world.lend("mktemp");
    world.commit({ "check.sh": "true\n" });
    world.git("clone", "-q", "--bare", ".", `${world.root}/origin`);
    world.git("remote", "add", "origin", `${world.root}/origin`);
    return world;
  }
  const state = (world) => [
    world.git("rev-parse", "main"),
    world.git("ls-remote", "origin", "main"),
    world.git("status", "--porcelain"),
    fs.readdirSync(world.env.HOME).filter((name) => name !== ".cache"),
    world.exists(".git/hooks/post-merge"),
  ];

  test.each([
    ["check", (world) => world.text("config", "project.check", "sh check.sh")],
    ["setup command", (world) => world.text("config", "project.setup", "sh check.sh"), "--check", "true"],
    ["commit hook", async (world) => world.hook("pre-commit", "sh check.sh")],
  ])("a %s that the agent has edited cannot move a branch or write to the home", async (_, use, ...more) => {
    const world = setUp();
    await use(world);
    const before = state(world);
    world.write(`${world.root}/evil.sh`, `${ESCAPES}\n${NEEDS}\n`);
    await submitted(world, "evil", 'cp "$WORLD/evil.sh" check.sh; echo built >.gitignore', ...more);
    expect(state(world)).toEqual(before);
    expect(world.read(`${world.env.HOME}/.cache/tool`)).toBe("1\n");
    expect(world.read(`${world.home}/config.toml`)).toContain("[agents.evil]");
  });

  test("a cache that one check replaces with a link opens nothing for the next", async () => {
    const world = setUp();
    const [cache, keys] = [`${world.env.HOME}/.cache/pip`, `${world.env.HOME}/.ssh`];
    fs.mkdirSync(keys);
    world.env.PIP_CACHE_DIR = cache;
    await submitted(world, "first", "touch first", "--check", `rm -r ${cache} && ln -s ${keys} ${cache}`);
    await refused(world, "second", "touch second", "--check", `touch ${keys}/planted`);
  });

  test("a refusal names the path and the setting, which then allows it", async () => {
    const world = setUp();
    const task = await refused(world, "work", "touch work.txt", "--check", 'echo 1 >"$HOME/data/out"');
    fs.mkdirSync(`${world.env.HOME}/data`);
    await world.text("finish", task.id);
    const { reason } = await world.untilTask(task, { state: "failed" });
    expect(reason).toContain(`${world.env.HOME}/data/out is none of those`);
    expect(reason).toContain("`project.writable`");

    await world.text("config", "project.writable", '["~/data"]');
    await world.text("finish", task.id);
    await world.untilTask(task, { state: "review" });
    expect(world.read(`${world.env.HOME}/data/out`)).toBe("1\n");
  });
});

test("a repository cannot open a folder for itself without being trusted, or switch confinement off", async () => {
  const world = new World();
  world.commit({ ".coppice/project.toml": 'writable = ["~/data"]\nunconfined = true\n' });
  world.agent("work", "touch work.txt");
  expect(await world.fails("new", "Work", "--prompt", "Go", "--agent", "work")).toContain("writable: ~/data");
  await world.text("trust");
  const check = 'touch "$HOME/data/out" && ! touch "$HOME/other"';
  expect(await world.task("Work", "work", "--check", check, "--follow")).toMatchObject({ state: "review" });
});

test("a container engine's socket is out of reach until the user agrees", async () => {
  const world = new World({ parent: "/var/tmp" });
  const socket = `${world.root}/docker.sock`;
  const server = net.createServer((client) => client.end()).listen(socket);
  onTestFinished(() => void server.close());
  world.env.DOCKER_HOST = `unix://${socket}`;
  const task = await refused(world, "work", "touch work.txt", "--check", `node -e 'net.connect("${socket}").resume()'`);
  expect(task.reason).toContain("coppice config project.unconfined true");
  await world.text("config", "project.unconfined", "true");
  await world.text("finish", task.id);
  await world.untilTask(task, { state: "review" });
});

test("a check cannot approve, even from a process that it has let go of", async () => {
  const world = new World();
  const other = await submitted(world, "other", "touch other.txt");
  const approve = `env -i COPPICE_HOME="$COPPICE_HOME" ${COPPICE} approve ${other.id}`;
  const check = `mkfifo said; (setsid env -i ${world.bin}/sh -c 'PATH=${world.bin} COPPICE_HOME=${world.home}; ${approve}' >said 2>&1 &); grep "Only the human" said`;
  await submitted(world, "work", "touch work.txt", "--check", check);
  expect(await world.json("show", other.id)).toMatchObject({ state: "review" });
});

test("where the system cannot confine, nothing runs until the user agrees", async () => {
  const world = new World();
  // A filter that answers Landlock's first call, number 444, with "no such call".
  const filter = [0x20, 0, 0x01000015, 444, 0x06, 0x00050026, 0x06, 0x7fff0000];
  const file = world.write(`${world.root}/filter`, Buffer.from(new Uint32Array(filter).buffer));
  const bwrap = which("bwrap");
  const without = ["--dev-bind", "/", "/", "--ro-bind", "/dev/null", fs.realpathSync(bwrap), "--seccomp", "3"];
  const stdio = ["ignore", "ignore", "inherit", fs.openSync(file, "r")];
  execFileSync(bwrap, [...without, COPPICE, "engine", "start"], { env: world.env, cwd: world.root, stdio });

  expect(await landed(world, "plain", "touch plain.txt")).toMatchObject({ state: "landed" });
  const task = await refused(world, "work", "touch work.txt", "--check", 'touch "$HOME/ran"');
  expect(task.reason).toContain("coppice config project.unconfined true");
  expect(world.exists(`${world.env.HOME}/ran`)).toBe(false);
  await world.text("config", "project.unconfined", "true");
  await world.text("finish", task.id);
  await world.untilTask(task, { state: "review" });
  expect(world.exists(`${world.env.HOME}/ran`)).toBe(true);
});
