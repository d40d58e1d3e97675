// Rate limits, resuming and forking, with the real CLIs against a scripted model.

import { describe, expect, test } from "vitest";
import { realCli } from "../support/clis.ts";
import { ended, pipeline } from "../support/compose.ts";
import { LONG, longIfSlow } from "../support/long.ts";
import { holderOf } from "../support/processes.ts";

describe.each(["claude", "codex"])("%s", (name) => {
  test("a 429 pauses new starts, and the task is resumed after the wait", async () => {
    const { world, model } = await realCli(name);
    world.config("rate_limit_wait_s = 4");
    model.on("Do First", { fail: 429 });
    for (const text of ["Carry on", "Do Second"]) model.on(text, { mcp: "report", args: { summary: text } });
    const first = await world.task("First", name);
    expect(await world.untilTask(first, { activity: "rate_limited" })).toMatchObject({
      state: "running",
      reason: expect.stringContaining("429"),
    });

    expect(await world.task("Second", name)).toMatchObject({
      state: "queued",
      reason: `waiting out a rate limit on ${name}`,
    });
    await world.text("wait");
    expect((await world.json("list")).map(({ summary, run }) => [summary, run])).toEqual([
      ["Carry on", 1],
      ["Do Second", 1],
    ]);
  });

  test("a step that gives no verdict is asked for one, in the same conversation", async () => {
    const { world, model } = await realCli(name);
    model.on("You did not say", { say: "Three fail.\nSTATUS: failure" });
    model.on("Run the tests", { say: "The tests now fail." });
    const steps = [
      { id: "test", prompt: "Run the tests", agent: name, mode: "print", on_fail: "note" },
      { id: "skipped", agent: name, gate: { check: "false" } },
      { id: "note", agent: name, gate: { check: "true" } },
    ];
    expect(await ended(world, await pipeline(world, { steps }))).toMatchObject({ trail: "test note" });
    expect((await model.heard("You did not say")).prompts.join()).toContain("Run the tests");
  });

  test("an interrupted task resumes its exact conversation", async () => {
    const { world, model } = await realCli(name);
    model.on("Do Long job", () => new Promise(() => {}));
    model.on("Carry on", { mcp: "report", args: { summary: "Finished after all" } });
    const task = await world.task("Long job", name);
    await model.heard("Do Long job");
    await world.untilTask(task, { activity: "working" });

    // As a reboot does.
    const holder = holderOf(world, task);
    await world.killEngine();
    process.kill(holder, "SIGKILL");

    expect(await world.untilTask(task, { state: "done" })).toMatchObject({ run: 2, summary: "Finished after all" });
    expect((await model.heard("Carry on")).prompts.join()).toContain("Do Long job");
  });

  test("its trust dialog goes to the inbox, and the prompt runs once the human has answered", async () => {
    const { world, model } = await realCli(name, { trusted: false });
    model.on("Do Trust", { mcp: "report", args: { summary: "Trusted" } });
    const task = await world.task("Trust", name);
    const item = await world.until(({ inbox }) => inbox.find((item) => item.options.length));
    expect(item.kind).toBe("permission");
    expect(model.turns).toEqual([]);
    await world.text(
      "answer",
      String(item.id),
      item.options.find((option) => /yes|trust/i.test(option)),
    );
    await world.untilTask(task, { state: "done", summary: "Trusted" });
  });
});

for (const name of ["claude", "codex", "gemini"])
  test(`${name}: a conversation is parked and resumed, and a fork remembers its parent`, longIfSlow(name), async () => {
    const { world, model } = await realCli(name);
    world.config("park_after_s = 1");
    for (const word of ["alpha", "beta", "gamma"]) model.on(`say ${word}`, { say: `I say ${word}.` });
    expect(await world.text("call", "chat", "say alpha", "--quiet")).toBe("I say alpha.\n");
    const chat = await world.untilTask(await world.json("show", "chat"), { activity: "parked", alive: false });
    world.write(`${chat.worktree}/notes.txt`, "uncommitted");

    const fork = await world.json("call", "chat", "say beta", "--fork", "other");
    expect(fork).toMatchObject({
      reply: "I say beta.",
      task: { name: "other", usage: { input_tokens: 1000, output_tokens: 50 } },
    });
    expect(world.read(`${fork.task.worktree}/notes.txt`)).toBe("uncommitted");
    expect((await model.heard("say beta")).prompts.join()).toContain("say alpha");

    expect(await world.text("call", "chat", "say gamma", "--verbose")).toMatch(/I say alpha.[\s\S]*I say gamma./);
    const original = (await model.heard("say gamma")).prompts.join();
    expect(original).toContain("say alpha");
    expect(original).not.toContain("say beta");
  });

test("opencode: a conversation is resumed, and a fork is refused with the reason", LONG, async () => {
  const { world, model } = await realCli("opencode");
  for (const word of ["alpha", "gamma"]) model.on(`say ${word}`, { say: `I say ${word}.` });
  expect(await world.text("call", "chat", "say alpha", "--quiet")).toBe("I say alpha.\n");
  expect(await world.fails("call", "chat", "say beta", "--fork", "other")).toContain("cannot be forked");
  await world.text("stop", "chat");
  expect(await world.text("call", "chat", "say gamma", "--quiet")).toBe("I say gamma.\n");
  expect((await model.heard("say gamma")).prompts.join()).toContain("say alpha");
});

test("gemini: nothing is added to its folder until the user agrees", async () => {
  const { world } = await realCli("gemini", { setUp: false });
  expect(await world.fails("new", "T", "--prompt", "x")).toMatch(/needs a one-time step[\s\S]*coppice setup gemini/);
  expect(world.exists(`${world.env.HOME}/.gemini/extensions`)).toBe(false);
  await world.text("setup", "gemini");
  expect(await world.json("doctor")).toContainEqual(
    expect.objectContaining({ subject: "gemini", level: "ok", text: expect.stringContaining("0.72.0") }),
  );
});

test.each(["claude", "codex"])(
  "%s in print mode: a fork remembers its parent, and is charged only for its own turn",
  async (name) => {
    const { world, model } = await realCli(name);
    const { task } = await world.json("call", "chat", "say alpha", "--print");
    const fork = await world.json("call", "chat", "say beta", "--fork", "other");
    expect((await model.heard("say beta")).prompts.join()).toContain("say alpha");
    const cost_usd = name === "claude" ? expect.closeTo(task.usage.cost_usd, 6) : null;
    expect(fork.task).toMatchObject({ mode: "print", usage: { input_tokens: 1000, output_tokens: 50, cost_usd } });
  },
);
