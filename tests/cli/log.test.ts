// The history of tasks, the engine's log, and the report that is made for a bug.

import fs from "node:fs";
import { expect, test } from "vitest";
import { landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test("the log tells who did what, and why", async () => {
  const world = new World();
  await submitted(world, "export", "test -e a && echo 1 >b; echo 1 >a; coppice report", "--check", "test -e b");
  await world.text("request-changes", "export", "Quote the \x1b[31mfields");
  await world.text("wait");
  await world.text("approve", "export", "--follow");
  await submitted(world, "other", "echo 1 >c");

  const entries = await world.json("log", "export");
  const told = entries.map(({ actor, kind }) => `${actor} ${kind}`);
  expect(told.slice(0, 4)).toEqual(["human created", "coppice started", "agent submitted", "coppice sent_back"]);
  expect(told).toContain("human changes_requested");
  expect(told.slice(-2)).toEqual(["human approved", "coppice landed"]);
  expect(entries[3].reason).toContain("`test -e b` failed");
  expect(new Set(entries.map(({ task }) => task)).size).toBe(1);

  const text = await world.text("log");
  expect(text).toMatch(/You approved export\n.*Coppice landed export/);
  expect(text).toContain("You created other");
  expect(text).not.toContain("\x1b");

  const since = await world.json("log", "--since", new Date(entries.at(-1).at).toISOString());
  expect(since[0]).toEqual(entries.at(-1));
  expect(await world.json("log", "--since", "1h")).toEqual(await world.json("log"));
  expect(await world.fails("log", "--since", "lunch")).toContain("`lunch` is not a time");
  expect(await world.fails("log", "nosuch")).toContain("no task `nosuch`");
});

test("an agent that drops its token is not taken for the human", async () => {
  const world = new World();
  await submitted(world, "first", "echo 1 >a");
  const bare = "env -u COPPICE_TOKEN -u COPPICE_TASK coppice";
  await submitted(
    world,
    "sly",
    `(${bare} send first Hello; ${bare} stop first; ${bare} new x --prompt x) >said 2>&1; true`,
  );
  expect((await world.text("read", "sly", "--file", "said")).match(/without that task's token/g)).toHaveLength(3);
  expect((await world.json("log", "first")).filter(({ actor }) => actor === "human")).toHaveLength(1);
});

test("each party is shown the actions that it may take", async () => {
  const world = new World();
  const task = await submitted(world, "a", "echo 1 >a");
  expect(task.actions).toEqual(["approve", "request_changes", "send", "edit", "finish", "close"]);
  expect((await world.api("task", { task: "a" }, { automated: true })).actions).toEqual(["send", "edit"]);
  expect(await world.text("show", "a")).toMatch(/you can +approve, request-changes/);
});

test("the engine's log is private, and begins a new file when it is large", async () => {
  const world = new World();
  world.config("max_agents = 2");
  const log = `${world.home}/engine.log`;
  for (const name of [log, `${log}.1`, `${log}.2`]) world.write(name, "old\n".repeat(600_000));
  const { id } = await landed(world, "a", "echo 1 >a");
  expect(world.read(log)).toMatch(new RegExp(`approved task=${id} actor=human`));
  expect(fs.statSync(log).size).toBeLessThan(100_000);
  expect(fs.statSync(log).mode & 0o077).toBe(0);
  expect(fs.readdirSync(world.home).filter((name) => name.startsWith("engine.log"))).toHaveLength(3);
});

test("a bug report has versions, states and the log, and no secret", async () => {
  const world = new World();
  world.env.SHOP_KEY = "from-the-shell-1234";
  world.agent("keyed", "echo 1 >a", "print", 'env = { API_KEY = "from-the-config-1234" }');
  await world.text("config", "project.check", "true from-a-command-1234");
  const task = await world.json(
    "new",
    "Acquire Initech",
    "--prompt",
    "from-a-prompt-1234",
    "--agent",
    "keyed",
    "--follow",
  );
  fs.appendFileSync(
    `${world.home}/engine.log`,
    "push https://me:from-a-url-1234@example.com/x failed: from-the-shell-1234\n",
  );
  delete world.env.SHOP_KEY;

  const report = await world.text("doctor", "--report");
  for (const wanted of ["git: 2.", "1 review", `passed task=${task.id}`, '"max_agents":12', "@example.com/x failed"])
    expect(report).toContain(wanted);
  expect(report).not.toMatch(/from-.*-1234|Initech/i);

  world.config('key = "from-a-typo-1234');
  expect(await world.text("doctor", "--report")).not.toContain("from-a-typo");
});
