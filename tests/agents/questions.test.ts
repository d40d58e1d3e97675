// The ways in which the real CLIs ask: with their own question tool, in prose, and with dialogs.

import { describe, expect, test } from "vitest";
import { ASKING, amend, GUARDED, itemOf, realCli, report } from "../support/clis.ts";
import { longIfSlow } from "../support/long.ts";

const options = ["Yes", "No"].map((label) => ({ label, description: `${label} to that` }));
const asking = (more) => ({
  questions: ["Add a column?", "Delete old rows?"].map((question) => ({ question, header: "Table", options, ...more })),
});
const QUESTION_TOOLS = {
  claude: { tool: "AskUserQuestion", args: asking({ multiSelect: false }) },
  gemini: { tool: "ask_user", args: asking({ type: "choice" }) },
  opencode: { tool: "question", args: asking({}) },
  qwen: { tool: "ask_user_question", args: asking({ multiSelect: false }) },
};

test.each(Object.keys(QUESTION_TOOLS))(
  "%s: each question of its own tool is an item, and gets its own answer, in the human's words",
  async (name) => {
    const { world, model } = await realCli(name);
    model.on("Do Table", QUESTION_TOOLS[name], report("Asked"));
    const task = await world.task("Table", name);
    const items = await world.until(({ inbox }) => inbox.length === 2 && inbox);
    expect(items.map(({ kind, text, options }) => [kind, text, options])).toEqual([
      ["question", "Add a column?", ["Yes", "No"]],
      ["question", "Delete old rows?", ["Yes", "No"]],
    ]);
    await world.text("answer", String(items[1].id), "Only those from 2019");
    expect(await world.json("inbox")).toMatchObject([{ text: "Add a column?" }]);
    await world.text("answer", String(items[0].id), "Yes");
    await world.untilTask(task, { state: "done", summary: "Asked" });
    expect((await model.heard("Do Table", 1)).results[0]).toMatch(/Yes.*Only those from 2019/s);
  },
);

describe.each(Object.keys(ASKING))("%s", (name) => {
  test(
    "a question in prose waits in the inbox, also once it is parked, and the reply reaches it",
    longIfSlow(name),
    async () => {
      const { world, model } = await realCli(name);
      world.config("park_after_s = 3");
      model.on("Do Export", { say: "Shall the export be CSV or JSON?" });
      model.on("CSV, please", report("As CSV"));
      const task = await world.task("Export", name);
      const item = await itemOf(world, "idle");
      expect(item.text).toContain("Shall the export be CSV or JSON?");
      await world.untilTask(task, { activity: "parked", alive: false });
      expect(await world.json("inbox")).toMatchObject([{ id: item.id }]);
      expect(model.turns).toHaveLength(1);

      await world.text("answer", String(item.id), "CSV, please");
      await world.untilTask(task, { state: "done", summary: "As CSV" });
    },
  );

  test("a refusal carries its reason, and a bare one is followed by no reminder", longIfSlow(name), async () => {
    const { world, model } = await realCli(name, { args: ASKING[name] });
    model.on("Do Risk", GUARDED, { say: "Stopped." });
    model.on("use the script", GUARDED, { say: "Stopped." });
    const task = await world.task("Risk", name);
    const first = await itemOf(world, "permission");
    expect(first.text).toContain("writeFileSync");
    await world.text("answer", String(first.id), "No, use the script");
    await model.heard("use the script");

    await world.text("answer", String((await itemOf(world, "permission")).id), "no");
    await itemOf(world, "idle");
    expect((await world.json("show", task.id)).messages.map(({ from }) => from)).toEqual(["human"]);
    expect(world.exists(`${(await world.json("show", task.id)).worktree}/guarded`)).toBe(false);
  });

  test("one answer allows a command for the batch's later tasks, until it is withdrawn", longIfSlow(name), async () => {
    const { world, model } = await realCli(name, { args: ASKING[name] });
    world.plans(2);
    model.on("Write file", GUARDED, report("Ran"));
    model.on("Once more", GUARDED);
    const { tasks } = await world.json("run", "plans/", "--max-parallel", "1");
    const said = await world.text("answer", String((await itemOf(world, "permission")).id), "1", "--all");
    expect(said).toContain("The whole batch is now allowed `node -e");
    await world.untilTask(tasks[1], { state: "review" });

    const [grant] = await world.json("allowed");
    expect(await world.json("allowed", "drop", String(grant.id))).toEqual([]);
    await world.text("request-changes", tasks[1].id, "Once more");
    await itemOf(world, "permission", tasks[1]);
  });
});

test.each(["claude", "gemini"])(
  "%s: a write shows its content, and allowing edits covers the worktree's ordinary files alone",
  async (name) => {
    const { world, model } = await realCli(name, { args: ASKING[name] });
    world.plans(1);
    const write = (path) => async () => ({
      write: `${(await world.json("list"))[0].worktree}/${path}`,
      content: `the text of ${path}\n`,
    });
    model.on("Write file", write("one.txt"), write("two.txt"), write(".mcp.json"));
    const { tasks } = await world.json("run", "plans/");
    const first = await itemOf(world, "permission");
    expect(first).toMatchObject({
      text: expect.stringContaining("+the text of one.txt"),
      permission: { kind: "edits" },
    });
    await world.text("answer", String(first.id), "1", "--all");
    expect(await itemOf(world, "permission")).toMatchObject({
      text: expect.stringContaining(".mcp.json"),
      permission: null,
    });
    expect(world.read(`${(await world.json("show", tasks[0].id)).worktree}/two.txt`)).toBe("the text of two.txt\n");
  },
);

test.each(["claude", "codex"])("%s: three tasks that start together ask for trust once", async (name) => {
  const { world, model } = await realCli(name, { trusted: false });
  world.plans(3);
  model.on("Write file", { write: "file.txt", content: "x" }, report("Trusted"));
  await world.json("run", "plans/");
  const item = await itemOf(world, "permission");
  await world.until(({ tasks }) => tasks.filter(({ reason }) => /^waiting for the first/.test(reason)).length === 2);
  await world.text(
    "answer",
    String(item.id),
    item.options.find((option) => /yes|trust/i.test(option)),
  );
  await world.until(({ tasks, inbox }) => {
    expect(inbox.filter(({ kind }) => kind === "permission")).toEqual([]);
    return tasks.every(({ state }) => state === "review");
  });
});

test("a dialog that Claude Code does not name comes with its own words", async () => {
  const { world, model } = await realCli("claude", { args: [] });
  // It offers a user who has chosen this mode another one, at the end of a turn.
  amend(world, ".claude/settings.json", { permissions: { defaultMode: "default" } });
  model.on("Do Look", report("Looked"));
  await world.task("Look", "claude");
  expect((await itemOf(world, "permission")).text).toMatch(/^Make auto mode your default permission mode\?/);
});

test("an answer for all says how many dialogs it reached", async () => {
  const { world, model } = await realCli("codex");
  world.plans(3);
  model.on("Write file", GUARDED, { say: "May I go on?" });
  await world.json("run", "plans/");
  const items = await world.until(({ inbox }) => inbox.filter(({ options }) => options.length).length === 3 && inbox);
  expect(await world.text("answer", String(items[0].id), "No", "--all")).toBe("Answered 3 items.\n");
});
