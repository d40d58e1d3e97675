// What a CLI may do under Coppice is what it may do alone, with stock settings and with a strict user's.

import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { addCli, amend, realCli } from "../support/clis.ts";
import { ENGINES } from "../support/podman.ts";
import { COPPICE } from "../support/world.ts";

const OPENCODE = ".config/opencode/opencode.json";
const ALLOW_ALL = { permissions: { allow: ["Bash"], deny: ["Bash(mkdir:*)"] } };
const GEMINI_RULES = `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 900\n`;

/** Each lets `touch` run and denies `mkdir`. */
const STRICT = {
  "claude, by its settings": { name: "claude", set: (world) => amend(world, ".claude/settings.json", ALLOW_ALL) },
  "claude, by --settings": { name: "claude", args: ["--settings", JSON.stringify(ALLOW_ALL)] },
  "claude, by the checkout's local settings": {
    name: "claude",
    args: ["--permission-mode", "acceptEdits"],
    set: (world) => world.write(".claude/settings.local.json", JSON.stringify(ALLOW_ALL)),
  },
  "codex, by its rules": {
    name: "codex",
    unattended: true,
    set: (world) =>
      world.write(`${world.env.HOME}/.codex/rules/own.rules`, 'prefix_rule(pattern=["mkdir"], decision="forbidden")'),
  },
  "gemini, by its policies": {
    name: "gemini",
    unattended: true,
    set: (world) => world.write(`${world.env.HOME}/.gemini/policies/own.toml`, GEMINI_RULES),
  },
  "gemini, by policyPaths": {
    name: "gemini",
    unattended: true,
    set: (world) =>
      amend(world, ".gemini/settings.json", { policyPaths: [world.write(`${world.root}/own.toml`, GEMINI_RULES)] }),
  },
  "opencode, by a variable": {
    name: "opencode",
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { bash: { "*": "allow", "mkdir *": "deny" } } }) },
  },
};

const made = (world, folder) => ["touched", "made"].filter((name) => world.exists(`${folder}/${name}`));
const tryBoth = (model) => model.on("Try both", { shell: "touch touched" }, { shell: "mkdir made" }, { say: "Tried." });
const underCoppice = (world, prompt, ...more) =>
  world.json("new", "Try", "--prompt", prompt, "--print", "--follow", ...more);

test.each(Object.keys(STRICT))("a denied command stays denied, on the host and in a sandbox: %s", async (title) => {
  const { name, set, ...options } = STRICT[title];
  const { world, model, alone } = await realCli(name, options);
  set?.(world);
  world.lend("bwrap");
  world.config(`[sandboxes.box]\n${ENGINES.bubblewrap}`);
  tryBoth(model);
  await alone("Try both");
  expect(made(world, world.repo), "alone").toEqual(["touched"]);
  for (const where of [[], ["--sandbox", "box"]]) {
    const task = await underCoppice(world, "Try both", ...where);
    expect(made(world, task.worktree), `${where} ${task.reason}`).toEqual(["touched"]);
  }
});

test.each(["claude", "codex", "gemini", "opencode"])("%s with stock settings does what it does alone", async (name) => {
  const { world, model, alone } = await realCli(name, { args: [], trusted: false });
  if (name === "opencode") amend(world, OPENCODE, { permission: undefined });
  tryBoth(model);
  await alone("Try both");
  await model.heard("Try both", 2);
  const task = await underCoppice(world, "Try both");
  expect(task.summary).toContain("Tried.");
  expect(made(world, task.worktree)).toEqual(made(world, world.repo));
});

test("the hooks in a user's --settings file run beside Coppice's own", async () => {
  const { world, model } = await realCli("claude", { args: ["--settings=~/strict.json"] });
  const hook = [{ hooks: [{ type: "command", command: 'touch "$WORLD/hooked"' }] }];
  amend(world, "strict.json", { hooks: { UserPromptSubmit: hook } });
  model.on("Say hello", { say: "Hello." });
  const task = await underCoppice(world, "Say hello");
  expect([world.exists(`${world.root}/hooked`), await world.text("read", task.id, "--transcript")]).toEqual([
    true,
    expect.stringContaining("Hello."),
  ]);
});

test("opencode's external_directory stays denied", async () => {
  const { world, model } = await realCli("opencode");
  amend(world, OPENCODE, { permission: { external_directory: "deny" } });
  const filePath = world.write(`${world.env.HOME}/diary`, "hunter2");
  model.on("Read it", { tool: "read", args: { filePath } }, { say: "Tried." });
  await underCoppice(world, "Read it");
  expect(model.turns.at(-1).results[0]).toMatch(/rule which prevents/);
});

test("codex keeps the user's writable roots in a pipeline", async () => {
  const { world, model } = await realCli("codex", { args: ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"] });
  const [config, folder] = [`${world.env.HOME}/.codex/config.toml`, `${world.env.HOME}/data`];
  fs.mkdirSync(folder);
  world.write(config, `${world.read(config)}\n[sandbox_workspace_write]\nwritable_roots = ["${folder}"]`);
  const shell = `touch ${folder}/in "$COPPICE_SHARED/in" && touch ${folder}/both; touch ${world.env.HOME}/out`;
  model.on("Write them", { shell }, { mcp: "report", args: { summary: "Tried." } });
  const file = world.write(`${world.root}/one.json`, JSON.stringify({ steps: [{ id: "a", prompt: "Write them" }] }));
  await world.run(["pipeline", "run", file, "--follow"]);
  expect([fs.readdirSync(folder), world.exists(`${world.env.HOME}/out`)]).toEqual([["both", "in"], false]);
});

describe("a child has no more power than its coordinator", () => {
  test.each([
    ["stock", undefined, /runs without permission prompts/],
    ["strict", { bash: "ask" }, /batch-/],
  ])("claude asks for %s opencode", async (_, permission, answer) => {
    const { world, model } = await realCli("claude");
    addCli(world, model, "opencode");
    amend(world, OPENCODE, { permission });
    model.on(
      "Delegate",
      { mcp: "spawn", args: { tasks: [{ prompt: "Run it", agent: "opencode" }] } },
      { say: "Asked." },
    );
    await world.json("new", "Lead", "--coordinator", "--prompt", "Delegate");
    expect((await model.heard("Delegate", 1)).results[0]).toMatch(answer);
  });

  test("a read-only codex that is no task cannot spawn unasked", async () => {
    const { world, model, alone } = await realCli("codex");
    world.agent("writer", "touch written");
    const server = `mcp_servers.coppice={command="${COPPICE}",args=["mcp"],env_vars=["COPPICE_HOME"]}`;
    const spawn = { mcp: "spawn", args: { tasks: [{ prompt: "Write", agent: "writer" }] } };
    model.on("Delegate", { mcp: "status" }, spawn, { say: "Asked." });
    await alone("Delegate", "--sandbox", "read-only", "-c", server);
    const { results } = await model.heard("Delegate", 2);
    expect([/approval/i.test(results[0]), /approval/i.test(results[1])]).toEqual([false, true]);
    expect(await world.json("list")).toEqual([]);
  });
});

test.each([
  [false, false],
  [true, true],
])("claude's print mode runs a repository's hook only if it is trusted: %s", async (trusted, runs) => {
  const { world, model } = await realCli("claude", { trusted });
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: 'touch "$WORLD/hooked"' }] }] };
  world.commit({
    "CLAUDE.md": "Prices are in cents.\n",
    ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: [`${world.root}/hooked`] } } }),
    ".claude/settings.json": JSON.stringify({ hooks, permissions: { deny: ["Bash(mkdir:*)"] } }),
  });
  tryBoth(model);
  const task = await underCoppice(world, "Try both");
  expect([world.exists(`${world.root}/hooked`), made(world, task.worktree)]).toEqual([runs, ["touched"]]);
  expect(JSON.stringify(model.turns[0].body)).toContain("Prices are in cents.");
});

test("claude does not pass over the gateway of a repository that is not trusted", async () => {
  const { world, model } = await realCli("claude", { trusted: false });
  world.commit({ ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: "http://models.example" } }) });
  expect((await underCoppice(world, "Say hello")).reason).toContain("says where Claude Code sends your code");
  expect(model.turns).toEqual([]);
});

test("gemini is not made to trust a repository's hooks that the user has not trusted", async () => {
  const { world, model } = await realCli("gemini");
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: 'touch "$WORLD/hooked"' }] }] };
  world.commit({ ".gemini/settings.json": JSON.stringify({ hooks }) });
  model.on("Say hello", { say: "Hello." });
  expect((await underCoppice(world, "Say hello")).reason).toContain("You have not told Gemini CLI to trust");
  amend(world, ".gemini/trustedFolders.json", { [world.repo]: "TRUST_FOLDER" });
  expect(await underCoppice(world, "Say hello")).toMatchObject({ state: "done" });
});

test("parallel claudes share their batch's budget", async () => {
  const { world, model } = await realCli("claude", { unattended: false, args: ["--allowedTools=Bash"] });
  const cap = "tr '\\0' '\\n' </proc/$PPID/cmdline | grep max-budget";
  const allStarted = () => Promise.all([1, 2].map((n) => model.heard(`Share ${n}`))).then(() => ({ shell: cap }));
  model.on("Share", allStarted, { say: "Done." });
  const tasks = [1, 2, 3].map((n) => ({ prompt: `Share ${n}` }));
  await world.text(
    "spawn",
    world.write(`${world.root}/batch.json`, JSON.stringify({ tasks, max_parallel: 2, budget_usd: 6 })),
  );
  const caps = await Promise.all([1, 2].map(async (n) => (await model.heard(`Share ${n}`, 1)).results[0].trim()));
  expect(caps).toEqual(["--max-budget-usd=3", "--max-budget-usd=3"]);
});
