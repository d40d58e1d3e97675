// The real agent CLIs, inside a sandbox.

import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { realCli } from "../support/clis.ts";
import { longIfSlow } from "../support/long.ts";
import { ENGINES, podmanForFile } from "../support/podman.ts";

const { use } = podmanForFile();

test.each(Object.keys(ENGINES))(
  "claude reports from %s, with only its own credentials and allowed tools",
  async (engine) => {
    const { world, model } = await realCli("claude", { setUp: false, unattended: true });
    use(world, engine).config(`[sandboxes.box]\n${ENGINES[engine]}\ntools = ["Write", "Bash"]\nmcps = ["notes"]`);
    const users = JSON.parse(world.read(`${world.env.HOME}/.claude.json`));
    const mcpServers = { notes: { command: "true" }, mail: { command: "true", env: { TOKEN: "mail-secret" } } };
    world.write(`${world.env.HOME}/.claude.json`, JSON.stringify({ ...users, mcpServers }));
    model.on(
      "Make it",
      { write: "made.txt", content: "made\n" },
      { shell: "git add -A && git commit -qm 'Make it' && cat ~/.claude.json" },
      { mcp: "report", args: { summary: "Made" } },
    );
    const task = await world.json("new", "Real", "--prompt", "Make it", "--sandbox", "box", "--follow");
    expect(task).toMatchObject({ state: "review", summary: "Made" });
    const { body, results } = await model.heard("Make it", 2);
    expect(
      body.tools
        .map(({ name }) => name)
        .filter((name) => !/^mcp__coppice|Placeholder/.test(name))
        .sort(),
    ).toEqual(["Bash", "Write"]);
    expect([results[1].includes('"notes"'), results[1].includes("mail-secret")]).toEqual([true, false]);
    expect(world.git("log", "--format=%s", `main..${task.branch}`)).toBe("Make it");
    await world.until(({ tasks }) => tasks[0].usage.input_tokens > 0);
  },
);

describe.each(["codex", "gemini", "opencode"])("%s under bubblewrap", (name) => {
  test.each([
    ["interactive", []],
    ["print", ["--print"]],
  ])("works, reports, and takes a follow-up in its conversation: %s", longIfSlow(name), async (_, mode) => {
    const { world, model } = await realCli(name, { setUp: false, unattended: true });
    use(world, "bubblewrap").config(`[sandboxes.box]\n${ENGINES.bubblewrap}`);
    const report = (summary) => ({ mcp: "report", args: { summary } });
    model.on("Make it", { shell: "echo one >one && git add -A && git commit -qm One" }, report("Made"));
    model.on("Add more", { shell: 'cp one two; echo "$COPPICE_HOME" >where' }, report("Added"));
    const task = await world.json("new", "Real", "--prompt", "Make it", "--sandbox", "box", "--follow", ...mode);
    expect(task, task.reason).toMatchObject({ state: "review", summary: "Made" });
    expect(world.git("log", "--format=%s", `main..${task.branch}`)).toBe("One");
    await world.until(({ tasks }) => tasks[0].usage.input_tokens > 0);

    await world.text("stop", task.id);
    await world.text("request-changes", task.id, "Add more");
    await world.untilTask(task, { state: "review", summary: "Added" });
    expect((await model.heard("Add more")).prompts.slice(0, -1).join()).toContain("Make it");
    await world.text("approve", task.id, "--follow");
    expect([world.read("two"), world.read("where")]).toEqual(["one\n", "/coppice\n"]);
  });
});

test.each([
  ["gemini", ".gemini/settings.json", ".gemini/settings.json"],
  ["opencode", ".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"],
])("%s's settings reach a sandbox with comments in them, and a mistake in them is named", async (name, plain, path) => {
  const { world, model } = await realCli(name, { setUp: false, unattended: true });
  use(world, "bubblewrap").config(`[sandboxes.box]\n${ENGINES.bubblewrap}`);
  const [settings, file] = [world.read(`${world.env.HOME}/${plain}`), `${world.env.HOME}/${path}`];
  fs.rmSync(`${world.env.HOME}/${plain}`);
  const create = ["new", "Real", "--prompt", "Say hello", "--sandbox", "box", "--print", "--follow"];
  world.write(file, '{\n"key": "secret"\n"more": 1\n}');
  expect(await world.fails(...create)).toContain(`${file}, which has a mistake on line 3`);

  world.write(file, `\uFEFF// Mine\r\n${settings}\r\n`);
  model.on("Say hello", { say: "Hello." });
  expect(await world.json(...create)).toMatchObject({ state: "done", summary: "Hello." });
  expect(world.read(`${world.home}/tasks/${(await world.json("list"))[0].id}/sandbox/home/${path}`)).toMatch(
    /gemini-api-key|claude-sonnet/,
  );
});
