// Real agents that speak the Agent Client Protocol, against a scripted model.

import { describe, expect, test } from "vitest";
import { GUARDED, itemOf, realCli, report } from "../support/clis.ts";
import { LONG } from "../support/long.ts";
import { World } from "../support/world.ts";

const overAcp = (name) => realCli(name, { mode: name === "qwen" ? undefined : "acp", setUp: false });

describe.each(["gemini", "opencode", "qwen"])("%s", (name) => {
  // Coppice speaks the protocol in the same way to each.
  const longUnlessGemini = name === "gemini" ? {} : LONG;

  test("asks permission through the inbox, outlives the engine, reports, and is resumed", async () => {
    const { world, model } = await overAcp(name);
    model.on("Do Talk", GUARDED, report("First done"), { say: "I have run it." });
    model.on("Add more", report("Added"));
    const task = await world.task("Talk", name);
    const item = await itemOf(world, "permission");
    expect(item.text).toContain("writeFileSync");
    expect(await world.json("show", task.id)).toMatchObject({ mode: "acp", activity: "permission" });

    await world.killEngine();
    await world.text("answer", String((await itemOf(world, "permission")).id), "Yes");
    const done = await world.untilTask(task, { state: "review", activity: "idle" });
    expect(done).toMatchObject({ summary: "First done", run: 1 });
    expect(await world.text("read", task.id, "--screen")).toContain("I have run it.");
    if (name === "opencode") await world.until(({ tasks }) => tasks[0].usage.cost_usd > 0);

    await world.text("stop", task.id);
    await world.text("request-changes", task.id, "Add more");
    await world.untilTask(task, { state: "review", summary: "Added", activity: "idle" });
    expect((await model.heard("Add more")).prompts[0]).not.toContain("Add more");
    const transcript = await world.text("read", task.id, "--transcript");
    expect(transcript.match(/I have run it|Add more/g)).toEqual(["I have run it", "Add more"]);
  });

  test("Esc cancels a turn, typing starts the next, and a refusal carries its reason", longUnlessGemini, async () => {
    const { world, model } = await overAcp(name);
    model.on("Do Long", () => new Promise(() => {}));
    model.on("by hand", GUARDED);
    model.on("leave it", report("Left"));
    const task = await world.task("Long", name);
    await model.heard("Do Long");
    const terminal = await world.attach(task);
    terminal.type("\x1b");
    await world.untilTask(task, { activity: "idle" });
    terminal.type("Message from me, by hand\r");
    await world.text("answer", String((await itemOf(world, "permission")).id), "No: leave it");
    await world.untilTask(task, { state: "done", summary: "Left" });
  });

  test("in print mode, what it would ask about is refused, and the task says so", longUnlessGemini, async () => {
    const { world, model } = await overAcp(name);
    model.on("Do Print", GUARDED);
    const task = await world.task("Print", name, "--print", "--follow");
    expect(task).toMatchObject({ state: "failed", reason: expect.stringContaining("writeFileSync") });
  });
});

test("a form becomes questions in the inbox, and goes back filled in", async () => {
  const world = new World();
  const agent = world.write(
    `${world.root}/agent.cjs`,
    `const send = (message) => console.log(JSON.stringify(message));
const format = { type: "string", title: "Which format?", oneOf: [{ const: "csv", title: "Commas" }] };
let turn;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, result } = JSON.parse(line);
  if (method === "session/prompt") {
    turn = id;
    send({ id: "form", method: "elicitation/create", params: { mode: "form", requestedSchema: { properties: { format } } } });
  } else if (method) send({ id, result: { protocolVersion: 1, sessionId: "one" } });
  else {
    require("fs").writeFileSync("form.json", JSON.stringify(result));
    send({ id: turn, result: { stopReason: "end_turn" } });
  }
});`,
  );
  world.config(`[agents.forms]\ncommand = ["node", "${agent}"]\nmode = "acp"`);
  const task = await world.task("Form", "forms", "--print");
  const item = await itemOf(world, "question");
  expect(item).toMatchObject({ text: "Which format?", options: ["Commas"] });
  await world.text("answer", String(item.id), "1");
  const { worktree } = await world.untilTask(task, { state: "review" });
  expect(JSON.parse(world.read(`${worktree}/form.json`))).toEqual({ action: "accept", content: { format: "csv" } });
});

test("a program that does not speak the protocol fails, with what it said", async () => {
  const world = new World();
  world.agent("mute", 'echo "unknown option --acp" >&2; exit 2', "acp");
  expect(await world.task("Mute", "mute", "--follow")).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("unknown option --acp"),
  });
});

test("doctor lists a preset once it is installed, and one that is not says how to get it", async () => {
  const { world } = await overAcp("qwen");
  const subjects = (await world.json("doctor")).map(({ subject }) => subject);
  expect([subjects.includes("qwen"), subjects.includes("kimi")]).toEqual([true, false]);
  expect(await world.fails("new", "T", "--prompt", "x", "--agent", "kimi")).toContain("@moonshot-ai/kimi-code");
});
