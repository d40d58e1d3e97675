import { expect, test } from "vitest";
import { realCli } from "../support/clis.ts";

test("a real Claude Code coordinator runs plans through real Claude Code children, and the work lands", async () => {
  const { world, model } = await realCli("claude");
  world.plans(3);
  const before = world.git("rev-parse", "main");
  model.on("take the plans", { mcp: "spawn", args: { plans: ["plans/"], max_parallel: 2 } }, { say: "Started." });
  model.on("have news", { mcp: "status" }, { mcp: "report", args: { summary: "All three are in review." } });
  for (const n of [1, 2, 3]) {
    model.on(
      `Write file ${n}.`,
      { write: `file-${n}.txt`, content: `${n}\n` },
      { mcp: "report", args: { summary: `Wrote ${n}` } },
    );
  }

  const prompt = "take the plans in plans/ and set up an agent for each, no more than 2 at a time";
  const coordinator = await world.json("new", "Lead", "--coordinator", "--prompt", prompt);
  let most = 0;
  const children = await world.until(({ tasks }) => {
    most = Math.max(most, tasks.filter((task) => task.parent && task.state === "running").length);
    return tasks[0].state === "done" && tasks.slice(1);
  });

  expect(most).toBe(2);
  expect(children.map((task) => [task.parent, task.agent, task.state, task.summary])).toEqual(
    [1, 2, 3].map((n) => [coordinator.id, "claude", "review", `Wrote ${n}`]),
  );
  // Every first request already offers the tools, and a worker is offered no `spawn`.
  const tools = async (text) => (await model.heard(text)).body.tools.map(({ name }) => name);
  expect(await tools("take the plans")).toContain("mcp__coppice__spawn");
  expect(await tools("Write file 1.")).toContain("mcp__coppice__report");
  expect(await tools("Write file 1.")).not.toContain("mcp__coppice__spawn");
  // The coordinator spent nothing while they worked: it was woken once, by fixed words.
  const itsTurns = model.turns.filter(({ prompts }) => prompts[0].includes("take the plans"));
  expect(itsTurns.at(-1).prompts).toHaveLength(2);
  expect(itsTurns.at(-1).prompt).not.toContain("Wrote");
  expect((await model.heard("have news", 1)).results[0]).toContain("Wrote 3");

  // Each child made three requests of 1,000 tokens in and 50 out.
  await world.until(({ batches }) => batches[0].usage.input_tokens === 9000);
  expect(await world.text("list")).toContain("9000 tokens in, 450 out");

  expect(world.git("rev-parse", "main")).toBe(before);
  await world.text("approve", ...children.map(({ id }) => id), "--follow");
  expect(world.git("ls-tree", "--name-only", "main").split("\n")).toEqual([
    "README.md",
    "file-1.txt",
    "file-2.txt",
    "file-3.txt",
  ]);
  expect(world.read("file-2.txt")).toBe("2\n");
});
