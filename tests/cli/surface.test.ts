import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { planWorker, untilWorking } from "../support/agents.ts";
import { World } from "../support/world.ts";

test("list is a readable tree with no colour in a pipe, and a task is named by any unique start", async () => {
  const world = new World();
  planWorker(world);
  world.plans(11);
  const { tasks, coordinator } = await world.json(
    "run",
    "plans",
    "--agent",
    "worker",
    "--max-parallel",
    "1",
    "--coordinator",
  );
  await untilWorking(world, 1);
  const lines = (await world.text("list")).trimEnd().split("\n");
  // The coordinator may be between two turns.
  expect(lines[0]).toMatch(/^shop {2}10 queued · (2 working|1 working · 1 idle)$/);
  expect(lines[1]).toMatch(new RegExp(`^● \\w+ +${coordinator.id}  Coordinate plans/  1 started, max parallel 1`));
  expect(lines[3]).toBe(`  ○ queued     ${tasks[1].id}  1.2 Step  waiting its turn: its batch has max parallel 1`);
  expect(lines.at(-1)).toBe("  ○ 7 more queued (--all lists them)");

  const [first] = tasks;
  for (const name of [first.id.slice(0, 6), "1.1", "1-1-step", first.title, first.branch])
    expect((await world.json("show", name)).id).toBe(first.id);
  expect(await world.fails("show", "1")).toContain("matches 11 tasks");
  expect(first).toMatchObject({
    id: expect.any(String),
    title: "1.1 Step",
    parent: coordinator.id,
    branch: "coppice/1-1-step",
    worktree: expect.any(String),
  });
});

test("bash completes the verbs, and help has examples", async () => {
  const world = new World();
  const script = `${await world.text("completions", "bash")}\nCOMP_WORDS=(coppice appr); COMP_CWORD=1; _coppice coppice appr coppice; echo "$COMPREPLY"`;
  expect(execFileSync("bash", ["-s"], { input: script, env: world.env, encoding: "utf8" })).toBe("approve\n");
  expect(await world.text("run", "--help")).toContain("coppice run plans/ --max-parallel 5");
});

test("one setting can be read and removed, and the default agent must exist", async () => {
  const world = new World();
  await world.text("config", "check_timeout_s", "60");
  expect(await world.json("config", "check_timeout_s")).toBe(60);
  await world.text("config", "check_timeout_s", "--unset");
  expect(await world.json("config", "check_timeout_s")).toBe(1800);
  expect(await world.fails("config", "pools.gpu")).toContain("`pools.gpu` is not set");
  expect(await world.fails("config", "default_agent", "absent")).toContain("absent");
  expect(await world.json("config", "default_agent")).toBe("claude");
  expect(await world.text("doctor")).toContain('`command = ["/path/to/program"]` under [agents.claude]');
  expect(await world.fails("config", "agents.claude.command", "/opt/claude")).toContain('a list, such as ["one"]');
  expect(await world.text("engine", "stop")).toContain("The engine has stopped");
});
