// A task has the environment of whoever created it.

import fs from "node:fs";
import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { eventually } from "../support/window-driver.ts";
import { World, which } from "../support/world.ts";

const SECRET = "key-of-project-b";
const PRINT = 'echo "$DATABASE_URL|$API_KEY|$CLAUDE_CONFIG_DIR"';

/** The files below Coppice's folder that hold `text`. */
function filesWith(world, text) {
  const read = (file) => {
    try {
      return fs.readFileSync(file, "latin1");
    } catch {
      return "";
    }
  };
  const files = fs.readdirSync(world.home, { recursive: true }).map((name) => `${world.home}/${name}`);
  return files.filter((file) => !file.includes("/bin/") && read(file).includes(text));
}

test("its agent, setup, check and hooks get its creator's variables, across a restart, until it has landed", async () => {
  const world = new World();
  const door = gate(world);
  const projectA = { DATABASE_URL: "postgres://a", API_KEY: "key-of-project-a", CLAUDE_CONFIG_DIR: "/a" };
  const projectB = { API_KEY: SECRET, CLAUDE_CONFIG_DIR: `${world.repo}/.claude-home` };
  const note = (name) => `${PRINT} | sed 's/^/${name} /' >>"$WORLD/seen"`;
  const startFromA = () => world.run(["engine", "start"], { env: projectA });
  await startFromA();
  await world.text("config", "project.setup", note("setup"));
  await world.text("config", "project.check", note("check"));
  world.hook("pre-commit", note("hook"));
  world.agent("worker", `${note("agent")}; ${door.wait}; touch file`);

  const created = await world.run(["new", "B", "--prompt", "x", "--agent", "worker", "--json"], { env: projectB });
  const task = await world.untilTask(JSON.parse(created.stdout), { alive: true });
  await world.text("engine", "stop");
  await startFromA();
  door.open();
  await world.untilTask(task, { state: "review" });
  const [file, ...others] = filesWith(world, SECRET);
  expect([others, fs.statSync(file).mode & 0o077]).toEqual([[], 0]);
  const replies = [await world.json("show", task.id), await world.api("overview"), await world.api("events")];
  expect(JSON.stringify([created, replies])).not.toContain(SECRET);

  await world.run(["approve", task.id, "--follow"], { env: projectA });
  const seen = () => new Set(world.read(`${world.root}/seen`).trim().split("\n"));
  const expected = (name) => `${name} |${SECRET}|${projectB.CLAUDE_CONFIG_DIR}`;
  expect(seen()).toEqual(new Set(["setup", "agent", "hook", "check"].map(expected)));
  await eventually("the file to go", () => filesWith(world, SECRET).length === 0);

  fs.rmSync(`${world.root}/seen`);
  expect(await world.run(["revert", task.id], { env: { API_KEY: "today's" } })).toMatchObject({ code: 0 });
  expect(seen()).toContain("check |today's|");
});

test("a request that is refused, or is only a dry run, leaves no variables on disk", async () => {
  const world = new World();
  world.agent("worker", "true");
  world.plans(1);
  const env = { API_KEY: SECRET };
  expect((await world.run(["run", "plans", "--agent", "worker", "--dry-run"], { env })).code).toBe(0);
  expect((await world.run(["new", "T", "--prompt", "x", "--agent", "worker", "--after", "no"], { env })).code).toBe(1);
  await eventually("the files to go", () => filesWith(world, SECRET).length === 0);
});

test("a coordinator's children get its variables", async () => {
  const world = new World();
  await world.run(["engine", "start"], { env: { API_KEY: "key-of-project-a" } });
  world.agent("child", `${PRINT} >"$WORLD/seen"`);
  world.agent("lead", "API_KEY=changed coppice new Child --prompt x --agent child --follow");
  await world.run(["new", "Lead", "--coordinator", "--prompt", "x", "--agent", "lead"], { env: { API_KEY: SECRET } });
  await world.until(({ tasks }) => tasks.length === 2 && tasks.every(({ state }) => state === "done"));
  expect(world.read(`${world.root}/seen`)).toBe(`|${SECRET}|\n`);
});

/** A user whose tools only their profile puts on PATH, and whose prompt sets a folder's variables as direnv does. */
function worldWithProfile() {
  const world = new World();
  world.write(`${world.root}/tools/my-agent`, `#!/bin/sh\n${PRINT} >seen\n`, 0o755);
  world.write(`${world.root}/tools/my-check`, "#!/bin/sh\ntest -e seen\n", 0o755);
  world.config('[agents.mine]\ncommand = ["my-agent"]\nmode = "print"');
  // The machine's own profile is read first, so PATH is replaced whole.
  const profile = `echo Welcome; PATH=${world.root}/tools:${world.bin}; PROMPT_COMMAND='test ! -e .envrc || . ./.envrc'`;
  world.write(`${world.env.HOME}/.bash_profile`, profile);
  world.write(".envrc", "export DATABASE_URL=postgres://b");
  return { world, SHELL: which("bash") };
}

test.each([
  ["a desktop icon", {}],
  ["another project's terminal", { TERM: "xterm", API_KEY: "key-of-project-a" }],
])("from a window that was started from %s, a task has the login shell's variables there", async (_, more) => {
  const { world, SHELL } = worldWithProfile();
  await world.run(["engine", "start"], { env: { API_KEY: "key-of-project-a" } });
  const origin = { is_window: true, environment: { HOME: world.env.HOME, PATH: "/nowhere", SHELL, ...more } };
  const task = await world.api("new_task", { spec: { prompt: "x", agent: "mine" }, check: "my-check" }, origin);
  const { worktree } = await world.untilTask(task, { state: "review" });
  expect(world.read(`${worktree}/seen`)).toBe("postgres://b||\n");
});

test("when the agent is found only through the profile, so are the check's tools", async () => {
  const { world, SHELL } = worldWithProfile();
  world.env.SHELL = SHELL;
  expect(await world.task("T", "mine", "--check", "my-check", "--follow")).toMatchObject({ state: "review", run: 1 });
});
