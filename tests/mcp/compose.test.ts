import { expect, test } from "vitest";
import { job, shellAgent } from "../support/compose.ts";
import { LONG } from "../support/long.ts";
import { outsideClient } from "../support/mcp.ts";
import { World } from "../support/world.ts";

async function setUp(judge) {
  const world = new World();
  shellAgent(world, judge);
  return { world, mcp: await outsideClient(world) };
}

async function finish(mcp) {
  const replies = [];
  while (!replies.at(-1)?.all_finished || replies.at(-1).more) replies.push(await mcp.call("wait", { until: "all" }));
  return replies;
}

test("a map over 1,000 files is one call, one review, and a few small replies", LONG, async () => {
  const { world, mcp } = await setUp();
  for (let n = 0; n < 1000; n++) world.write(`src/${n}.txt`, `${n}\n`);
  world.git("add", "-A");
  world.git("commit", "-qm", "Add files");
  world.agent("header", `for file in $(grep '^src/' "$1"); do echo licence >>$file; done`);
  const started = await mcp.call("spawn", {
    template: "Add it to:\n{item}",
    files: "src/*.txt",
    chunk: 10,
    gather: true,
    agent: "header",
  });
  expect(started.count).toBe(101);
  const replies = await finish(mcp);
  expect(JSON.stringify([started, ...replies]).length).toBeLessThan(8000);
  expect(replies.at(-1)).toMatchObject({
    counts: { done: 100, review: 1 },
    changed: [{ diffstat: "1000 files +1000 -0" }],
  });
});

test("define, share, spawn, judge and read work together, and refs say where a result came from", async () => {
  const { world, mcp } = await setUp('grep -q tea "$COPPICE_INPUTS"/*.md && echo VALID || echo INVALID');
  world.commit({ ".coppice/types/theirs.md": "The user's own.\n" });
  await mcp.call("define", { kind: "type", name: "drink", text: "Names a drink.\nA hot one." });
  expect(await mcp.refused("define", { kind: "type", name: "theirs", text: "Anything goes" })).toContain(
    "the user's own",
  );
  expect(await mcp.call("catalog")).toMatchObject({
    agents: expect.arrayContaining(["explore"]),
    types: { drink: "Names a drink." },
  });

  const shared = await mcp.call("share", { text: "tea" });
  const tasks = [job("a", 'cat "$COPPICE_INPUTS"/*; touch stray', { inputs: [shared.id] }), job("b", "echo soup")];
  const { batch } = await mcp.call("spawn", { tasks, agent: "explore" });
  const a = (await finish(mcp)).flatMap((reply) => reply.changed).find(({ title }) => title === "a");
  expect(a).toMatchObject({
    state: "done",
    exit_code: 0,
    inputs: [shared.id],
    hash: expect.stringMatching(/^\w{12}$/),
    duration_s: expect.any(Number),
  });
  expect(await mcp.call("judge", { ids: batch, gate: { type: "drink" } })).toMatchObject({
    passed: [{ id: a.id }],
    rejected: [{ title: "b", verdict: "invalid" }],
    pending: 0,
  });
  expect((await mcp.call("read", { id: batch })).text).toMatch(/tea[\s\S]*soup/);
  expect((await mcp.call("read", { id: shared.id })).text).toBe("tea");
  expect(await mcp.refused("share", { path: "../home/.gitconfig" })).toContain("no file");
});

test("a client may name a check, but may not have Coppice run a command or loosen a pipeline", async () => {
  const { world, mcp } = await setUp();
  await world.text("config", "project.checks.has-x", "test -f x");
  expect(await mcp.refused("spawn", { tasks: ["a"], gate: { check: "touch y" } })).toContain("one of these: [has-x]");
  const refusal = (step) => mcp.refused("run_pipeline", { definition: { steps: [step] } });
  expect(await refusal({ gate: { check: "touch y" } })).toContain("may not have Coppice run a command");
  expect(await refusal({ prompt: "a", env_vars: { A: "b" } })).toContain("may not set A=b");
  expect(await refusal({ prompt: "a", mounts: [{ host_path: world.root }] })).toContain("may not read");

  const steps = [
    { id: "check", gate: { check: "has-x" }, on_fail: "fix" },
    { id: "fix", prompt: "$ echo >x", next: "check" },
  ];
  await mcp.call("define", { kind: "pipeline", name: "fix", text: JSON.stringify({ steps }) });
  expect(await mcp.call("run_pipeline", { pipeline: "fix", dry_run: true })).toMatchObject({ batch: null, steps: 2 });
  const runs = [
    await mcp.call("run_pipeline", { pipeline: "fix", key: "k" }),
    await mcp.call("run_pipeline", { pipeline: "fix", key: "k" }),
  ];
  expect(runs[1].batch).toBe(runs[0].batch);
  // A step that fails into its handler is no news.
  expect(await mcp.call("wait")).toMatchObject({
    all_finished: true,
    changed: [{ state: "review" }],
    batches: [{ pipeline: { state: "finished" } }],
  });
});

test("the dispatch rules are one text, as instructions, as a prompt and as a skill", async () => {
  const { world, mcp } = await setUp();
  const { messages } = await mcp.client.getPrompt({ name: "dispatch", arguments: { request: "Tidy up" } });
  const rules = (await world.text("skill")).split("\n---\n")[1].trim();
  expect(messages[0].content.text).toBe(`${rules}\n\nThe request:\n\nTidy up`);
  expect(mcp.client.getInstructions()).toContain(rules);
  world.agent("lead", 'cp "$1" "$WORLD/prompt"');
  await world.task("Lead", "lead", "--coordinator", "--follow");
  expect(world.read(`${world.root}/prompt`)).toContain(rules);
});
