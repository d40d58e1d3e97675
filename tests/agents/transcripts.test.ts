// What Coppice reads from the CLIs' own records of a conversation.

import fs from "node:fs";
import { expect, test } from "vitest";
import { realCli, report } from "../support/clis.ts";

test.each([
  ["claude", ".claude/projects"],
  ["codex", ".codex/sessions"],
  ["gemini", ".gemini/tmp"],
])("%s: a task whose conversation has been deleted starts afresh, with its history", async (name, folder) => {
  const { world, model } = await realCli(name);
  model.on("Do Old", report("Looked at the parser"));
  model.on("And now", report("Went on"));
  const task = await world.task("Old", name);
  await world.untilTask(task, { state: "done", activity: "idle" });
  await world.text("stop", task.id);
  fs.rmSync(`${world.env.HOME}/${folder}`, { recursive: true });

  await world.text("send", task.id, "And now the rest");
  await world.untilTask(task, { state: "done", summary: "Went on" });
  const { prompt } = await model.heard("And now");
  for (const words of ["Do Old", "Looked at the parser"]) expect(prompt).toContain(words);
});

test("claude: its subagents' tokens and its interactive cost are counted", async () => {
  const { world, model } = await realCli("claude");
  const helper = { description: "Look", prompt: "Message from the lead: look around", run_in_background: false };
  model.on("Do Delegate", { tool: "Agent", args: helper }, report("Delegated"));
  model.on("look around", { shell: "ls" }, { say: "Looked." });
  const task = await world.task("Delegate", "claude");
  await world.untilTask(task, { state: "done", activity: "idle" });
  await world.text("stop", task.id);
  const { usage } = await world.json("show", task.id);
  // It may make one more request about the same turn before it is stopped.
  expect(new Set(model.turns.map(({ prompt, results }) => `${results.length} ${prompt}`)).size).toBe(5);
  // That one counts too, unless the stop cuts it short.
  const sums = [5, model.turns.length].map((requests) => [1000 * requests, 50 * requests]);
  expect(sums).toContainEqual([usage.input_tokens, usage.output_tokens]);
  expect(usage.cost_usd).toBeGreaterThan(0);
});

test.each(["claude", "codex", "gemini", "opencode"])(
  "%s: a closed task still shows who said what, without the CLI's own context",
  async (name) => {
    const { world, model } = await realCli(name);
    for (const file of ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]) world.commit({ [file]: "Indent with tabs.\n" });
    model.on("Do Chat", report("Chatted"), { say: "That is all." });
    const task = await world.task("Chat", name);
    await world.untilTask(task, { state: "done", activity: "idle" });
    await world.text("close", task.id);
    const transcript = await world.text("read", task.id, "--transcript");
    expect(transcript).toMatch(/^## User\n\nThis is a Coppice task.*Do Chat.*## Agent\n\nThat is all\./s);
    expect(transcript).not.toMatch(/system-reminder|Indent with tabs|_context>/);
    expect(await world.text("attach", task.id)).toContain("That is all.");
  },
);
