import { expect, test } from "vitest";
import { gate, inState, LISTEN, planWorker, untilWorking } from "../support/agents.ts";
import { outsideClient } from "../support/mcp.ts";
import { World } from "../support/world.ts";

test("the tool list is small and described, and has nothing that merges or deletes", async () => {
  const { tools, client } = await outsideClient(new World());
  expect(tools.map(({ name }) => name)).toEqual([
    "spawn",
    "wait",
    "status",
    "read",
    "send",
    "stop",
    "edit",
    "set_limits",
    "judge",
    "run_pipeline",
    "catalog",
    "define",
    "share",
  ]);
  for (const tool of tools) {
    const moves = /^(spawn|send|stop|edit|judge|run_pipeline|set_limits)$/.test(tool.name);
    const annotations = { destructiveHint: moves, openWorldHint: moves };
    expect(tool).toMatchObject({ outputSchema: { type: "object" }, annotations });
  }
  expect(client.getInstructions()).toContain("ONE `spawn` call");
  await expect(client.callTool({ name: "approve", arguments: {} })).rejects.toThrow("You have no tool `approve`");
});

test("one spawn call runs 49 plans, and wait tells of each exactly once in small replies", async () => {
  const world = new World();
  const worker = planWorker(world, "interactive");
  world.plans(49);
  const mcp = await outsideClient(world);
  const request = { plans: "plans/", agent: "worker", max_parallel: 5, key: "beta" };
  const batch = await mcp.call("spawn", request);
  expect(batch).toMatchObject({ count: 49, max_parallel: 5 });
  expect(await mcp.call("spawn", request)).toEqual(batch);

  await untilWorking(world, 5);
  const briefing = await mcp.call("status");
  expect(briefing).toMatchObject({
    counts: { running: 5, queued: 44 },
    batches: [{ id: batch.batch, slots: { used: 5, limit: 5 } }],
    omitted: 0,
  });
  expect(briefing.tasks.at(-1).reason).toContain("its batch has max parallel 5");
  expect(await mcp.call("wait", { timeout_s: 0 })).toMatchObject({ timed_out: true, changed: [], all_finished: false });

  worker.open(49);
  const told = [];
  for (let news = {}; !news.all_finished || news.more; ) {
    news = await mcp.call("wait", { until: "all", cursor: news.cursor });
    expect(JSON.stringify(news).length).toBeLessThan(4000);
    told.push(...news.changed.map(({ id }) => id));
  }
  expect(told.sort()).toEqual(batch.tasks.map(({ id }) => id).sort());
  expect(worker.mostAtOnce()).toBe(5);
  expect(world.git("rev-list", "--count", "main")).toBe("1");
});

test("read, send and stop act on one task", async () => {
  const world = new World();
  world.agent(
    "talker",
    `seq 20000 >long.txt; ln -s "$HOME/.gitconfig" link; echo Hello; coppice report --summary Counted\n${LISTEN}`,
    "interactive",
  );
  const mcp = await outsideClient(world);
  const [{ id }] = (await mcp.call("spawn", { template: "Count {item}", items: ["sheep"], agent: "talker" })).tasks;
  expect((await mcp.call("wait")).changed).toMatchObject([
    { id, title: "sheep", state: "review", summary: "Counted", diffstat: "2 files +20001 -0" },
  ]);

  const read = async (what, more) => mcp.call("read", { id, what, ...more });
  expect((await read("result")).text).toBe("Counted");
  expect((await read("screen")).text).toContain("Hello");
  expect((await read("files")).text).toContain("long.txt (+20000 -0)");
  let whole = "";
  for (let page = { next_offset: 0 }; page.next_offset !== null; whole += page.text)
    page = await read("file", { path: "long.txt", offset: page.next_offset });
  expect(whole.split("\n")).toHaveLength(20001);
  for (const path of ["link", "../../../config.toml", `${world.home}/config.toml`]) {
    expect(await mcp.refused("read", { id, what: "file", path })).toContain("There is no file");
  }

  await world.untilTask({ id }, { activity: "idle" });
  expect(await mcp.call("send", { id, text: "More" })).toMatchObject({ receipt: "delivered" });
  expect((await mcp.call("stop", { ids: [id] })).stopped).toMatchObject([
    { state: "stopped", ended: 1, survivors: [] },
  ]);
  expect(world.read(`${world.root}/heard`)).toContain("Message from your coordinator: More");
});

test("a spawn with one bad task starts none, and its error says what to do", async () => {
  const world = new World();
  world.agent("fine", "true");
  const mcp = await outsideClient(world);
  const good = { prompt: "x", agent: "fine" };
  expect(await mcp.refused("spawn", { tasks: [good, { prompt: "y", agent: "ghost" }] })).toMatch(
    /no agent called `ghost`. Use one of .*fine/,
  );
  expect(await mcp.refused("spawn", { tasks: [good], max_parallel: 0 })).toContain("Use a limit of 1 or more");
  expect(await mcp.refused("spawn", { tasks: [good], check: "rm -rf ." })).toContain("Only the human can set a check");
  expect(await mcp.refused("spawn", {})).toContain("Give exactly one of");
  expect(await mcp.refused("spawn", { template: "{item}", items: Array(10_001).fill("x") })).toContain("10,000");
  expect(await world.json("list")).toEqual([]);
  expect((await mcp.call("catalog")).agents).toEqual(["fine", "scripted", "explore"]);
});

test("no event is lost to a dropped call or an engine restart", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("slow", `${door.wait}; touch file`);
  const mcp = await outsideClient(world);
  const [{ id }] = (await mcp.call("spawn", { tasks: [{ prompt: "x", agent: "slow" }] })).tasks;
  await world.untilTask({ id }, { alive: true });
  await expect(mcp.attempt("wait", {}, { timeout: 50 })).rejects.toThrow("timed out");

  const waiting = mcp.call("wait");
  await world.killEngine();
  door.open();
  expect((await waiting).changed).toMatchObject([{ id, state: "review" }]);
  expect((await mcp.call("wait", { cursor: 0 })).changed).toMatchObject([{ id }]);
});

test("the machine's limit holds for tasks that arrive at once by MCP, the CLI and the window's API", async () => {
  const world = new World();
  const worker = planWorker(world, "interactive");
  world.config("max_agents = 2");
  const mcp = await outsideClient(world);
  await world.text("engine", "start");
  const spec = (n) => ({ prompt: `Write file ${n}.`, agent: "worker" });
  await Promise.all([
    mcp.call("spawn", { tasks: [1, 2, 3, 4].map(spec) }),
    ...[5, 6, 7].map((n) => world.text("new", "Same title", "--prompt", spec(n).prompt, "--agent", "worker")),
    ...[8, 9, 10].map((n) => world.api("new_task", { spec: spec(n) })),
  ]);
  await untilWorking(world, 2);
  worker.open(10);
  await world.text("wait");
  expect(inState(await world.json("list"), "review").filter(({ alive }) => alive)).toHaveLength(10);
  expect([worker.mostAtOnce(), worker.started().length]).toEqual([2, 10]);
});

test("a conversation is reached by name, blocking or not", async () => {
  const world = new World();
  world.agent("echo", `grep -o 'coordinator: say [a-z]*' "$1" | sed 's/coordinator: //' | tr '\\n' ' '`);
  const mcp = await outsideClient(world);
  const { id, reply } = await mcp.call("send", { name: "chat", text: "say one", agent: "echo", wait: true });
  expect(reply).toBe("say one");
  expect(await mcp.call("send", { name: "chat", text: "say two" })).toMatchObject({ id, reply: null });
  await mcp.call("wait", { ids: ["chat"], until: "all" });
  expect((await mcp.call("read", { id: "chat" })).text).toBe("say one say two");
});

test("a client cannot raise the human's limit, undo their pause, or slip a new submission past their look", async () => {
  const world = new World();
  world.agent("adds", 'echo more >>"$COPPICE_TASK"');
  world.plans(1);
  const { batch, tasks } = await world.json("run", "plans", "--agent", "adds", "--max-parallel", "2", "--follow");
  const [{ id }, mcp] = [tasks[0], await outsideClient(world)];
  await world.text("diff", id);
  await mcp.call("send", { id, text: "Again" });
  await world.untilTask({ id }, { state: "review", run: 2 });
  expect(await world.fails("approve", id)).toContain("its latest is 2");

  expect(await mcp.refused("set_limits", { batch: batch.id, max_parallel: 3 })).toContain("at most 2");
  await mcp.call("set_limits", { batch: batch.id, max_parallel: 1 });
  await world.text("queue", batch.id, "--pause");
  expect(await mcp.refused("set_limits", { batch: batch.id, paused: false })).toContain("The human has paused");
});
