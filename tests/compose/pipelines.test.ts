import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { ended, pipeline, shellAgent, worktrees } from "../support/compose.ts";
import { World } from "../support/world.ts";

const step = (id, script, more = {}) => ({ id, prompt: `$ ${script}`, ...more });
/** Bash that succeeds from its nth use on. */
const from = (n, name = "count") =>
  `echo . >>"$COPPICE_SHARED/${name}"; test $(wc -l <"$COPPICE_SHARED/${name}") -ge ${n}`;

function setUp() {
  const world = new World();
  shellAgent(world);
  return world;
}

test("implement, test, fix ends once the tests pass, with one worktree and one review", async () => {
  const world = setUp();
  const steps = [
    step("implement", "echo code >code; echo note >/shared/note"),
    step("test", `${from(3)} || { echo 'boom on line 7'; exit 1; }`, { on_fail: "fix" }),
    step("fix", `grep -c 'boom on line [7]' "$1" "$COPPICE_INPUTS"/*.md >/dev/null && cat /shared/note >>code`, {
      next: "test",
      max_retries: 5,
    }),
  ];
  const run = await ended(world, await pipeline(world, { name: "Feature", steps }));
  expect(run).toMatchObject({ state: "finished", trail: "implement test fix test fix test" });
  const tasks = await world.json("list");
  expect(tasks.filter((task) => task.state === "review")).toMatchObject([{ id: run.result, title: "Feature" }]);
  expect([await world.json("inbox"), worktrees(world).length]).toEqual([[], 1]);
  expect(await world.text("wait")).not.toContain("failed");
  await world.text("approve", run.result, "--follow");
  expect(world.read("code")).toBe("code\nnote\nnote\n");
});

test("following a run fails if its work does not pass the project's check", async () => {
  const world = setUp();
  await world.text("config", "project.check", "false");
  const file = world.write(`${world.root}/p.json`, JSON.stringify({ steps: [step("a", "echo a >a")] }));
  expect(await world.fails("pipeline", "run", file, "--follow")).toContain("their work is failed, and not in review");
});

test.each(["The tests now fail.", "3 tests failed before I gave up.", "All is well."])(
  "“%s” is no verdict, so no branch is taken on it",
  async (words) => {
    const world = setUp();
    const steps = [
      step("first", `echo '${words}'`),
      step("test", `echo '${words}'`, { on_fail: "fix" }),
      step("fix", "true", { next: "test" }),
    ];
    const started = await pipeline(world, { steps });
    expect(await ended(world, started)).toMatchObject({ state: "broken", trail: "first test" });
    expect((await world.json("inbox"))[0].text).toContain("Step `test` did not say whether it succeeded");
    await world.text("pipeline", "resume", started.id, "--from", "end");
    const { result } = await ended(world, started);
    expect((await world.json("show", result)).summary).toContain("first (no verdict)");
  },
);

test("an agent whose STATUS line says failure has failed, though it exits 0", async () => {
  const world = setUp();
  const steps = [
    step(
      "test",
      `${from(2)} && echo 'It failed before. STATUS is below' && echo STATUS: success || echo STATUS: failure`,
      { on_fail: "fix" },
    ),
    step("fix", "true", { next: "test" }),
  ];
  const run = await ended(world, await pipeline(world, { steps }));
  expect(run.trail).toBe("test fix test");
  expect((await world.json("show", run.visits[0].task)).state).toBe("failed");
});

test("an exhausted retry_if breaks the run; resuming keeps its spend and its counters", async () => {
  const world = setUp();
  const steps = [
    step("draft", "echo d >>d; coppice report --cost 1 --summary AGAIN", {
      retry_if: { draft: "AGAIN" },
      max_retries: 1,
    }),
    step("polish", "echo p >p; coppice report --cost 1"),
  ];
  const started = await pipeline(world, { steps, budget: 3 });
  expect(await ended(world, started)).toMatchObject({ state: "broken", trail: "draft draft", usage: { cost_usd: 2 } });
  expect(await world.json("inbox")).toMatchObject([
    { text: expect.stringContaining("used all 1 of its `max_retries`") },
  ]);

  await world.killEngine();
  await world.text("pipeline", "resume", started.id);
  expect(await ended(world, started)).toMatchObject({
    state: "broken",
    trail: "draft draft draft",
    usage: { cost_usd: 3 },
  });
  expect(await world.fails("pipeline", "resume", started.id, "--from", "polish")).toContain("it has spent $3.00");
  await world.text("pipeline", "resume", started.id, "--from", "polish", "--budget", "4");
  const run = await ended(world, started);
  expect(run).toMatchObject({ state: "finished", usage: { cost_usd: 4 } });
  expect(await world.json("show", run.result)).toMatchObject({
    state: "review",
    submission: { stat: { additions: 4 } },
  });
  expect(await world.json("inbox")).toEqual([]);
});

test("a budget stops a run between steps", async () => {
  const world = setUp();
  const steps = ["a", "b", "c"].map((id) => step(id, `echo . >>"$WORLD/ran"; coppice report --cost 0.6`));
  expect(await ended(world, await pipeline(world, { steps, budget: 1 }))).toMatchObject({
    state: "stopped",
    step: "c",
  });
  expect(world.read(`${world.root}/ran`)).toBe(".\n.\n");
});

test("a run outlives the engine in mid-step, can be stopped, and goes on from any step", async () => {
  const world = setUp();
  const door = gate(world);
  const started = await pipeline(world, {
    steps: [step("a", `echo a >>log; ${door.wait}`), step("b", `echo b >>log; echo in; ${door.wait}`)],
  });
  await world.untilTask({ id: started.visits[0].task }, { alive: true });
  await world.killEngine();
  door.open();
  await world.until(({ tasks }) => tasks[1]?.activity === "working");
  await world.text("stop", started.id);
  expect(await ended(world, started)).toMatchObject({ state: "stopped", trail: "a b" });
  door.open(3);
  await world.text("pipeline", "resume", started.id, "--from", "a", "--follow");
  // A finished run takes its work back out of review.
  const first = (await ended(world, started)).result;
  await world.text("pipeline", "resume", started.id, "--from", "b", "--follow");
  const { worktree } = await world.json("show", (await ended(world, started)).result);
  expect([world.read(`${worktree}/log`), (await world.json("show", first)).state]).toEqual(["a\nb\na\nb\nb\n", "done"]);
});

test("trying a broken run's step again from the inbox resumes the run", async () => {
  const world = setUp();
  const started = await pipeline(world, { steps: [step("a", from(2)), step("b", "true")] });
  expect((await ended(world, started)).reason).toBe("Step `a` failed, and has no `on_fail`.");
  await world.text("answer", String((await world.json("inbox"))[0].id), "1");
  expect(await ended(world, started)).toMatchObject({ state: "finished", trail: "a b" });
});

test.each([
  ['echo \'{"action": "jump", "target": "c"}\'', "finished", "a Boss c"],
  ["echo next", "finished", "a Boss b c"],
  ["echo halt", "halted", "a Boss"],
  ["echo broken", "broken", "a Boss"],
  ["echo 'No idea'", "broken", "a Boss"],
  ["echo jump a", "broken", "a Boss a Boss"],
])("a governor that does `%s` leaves the run %s", async (script, state, trail) => {
  const world = setUp();
  const governors = {
    Boss: { description: "Decides", model: "haiku", spec: `$ grep -q oops "$COPPICE_INPUTS"/*.md && ${script}` },
  };
  const steps = [
    step("a", "echo a >a; echo oops; exit 1", { on_fail: { governor: "Boss" }, max_retries: 1 }),
    step("b", "true"),
    step("c", "true"),
  ];
  const run = await ended(world, await pipeline(world, { steps, governors }));
  expect(run).toMatchObject({ state, trail });
  if (run.result) expect((await world.json("show", run.result)).state).toBe("review");
});

test("a swarm-mcp file loads unchanged, however it is saved, and what is ignored is named", async () => {
  const world = setUp();
  const file = {
    name: "report",
    description: "Café report",
    deadline_seconds: 600,
    steps: [
      {
        prompt: '$ echo "$TONE $(cat /workspace/in.txt)" >out',
        model: "sonnet",
        tools: "Read,Write,Bash",
        effort: "low",
        timeout: 60,
        workdir: "/workspace",
        env_vars: { TONE: "calm" },
        input_files: { "/workspace/in.txt": "é" },
        system_prompt: "Be brief.",
        resources: ["db"],
        output_type: "a report",
        network: true,
      },
      { prompt: "$ echo never >out", condition: "prev.error" },
      { prompt: `$ echo '{"ok": true}'`, output_schema: { type: "object", required: ["ok"] } },
    ],
  };
  const saved = world.write(
    ".coppice/pipelines/Report.JSON",
    Buffer.from(`\ufeff${JSON.stringify(file, null, 2).replaceAll("\n", "\r\n")}`, "utf16le"),
  );
  const dry = await world.json("pipeline", "run", saved, "--dry-run");
  expect(dry.warnings.map((warning) => warning.match(/`(\w+)`/)[1])).toEqual(["model", "tools", "effort", "workdir"]);
  expect([dry.description, await world.json("list")]).toEqual(["Café report", []]);
  const run = await ended(world, await world.json("pipeline", "run", saved));
  expect(run).toMatchObject({ state: "finished", trail: "step-0 step-2" });
  expect(await world.text("read", run.result, "--file", "out")).toBe("calm é\n");
});

test.each([
  [
    { steps: [step("a", "true"), step("b", "true", { next: "c" })] },
    "step `b`: field `next` names `c`, which is not a step",
  ],
  [
    { steps: [step("a", "true"), step("b", "true", { agent: "nobody" })] },
    "Step `b`: There is no agent called `nobody`",
  ],
  [{ steps: [step("a", "true", { agent: "scripted" })], budget: 5 }, "Step `a`: The dollar budget cannot be measured"],
  [{ steps: [step("a", "{input}")] }, "its prompt has {input}"],
  [{ steps: Array(1001).fill({ prompt: "x" }) }, "limit of 1,000 steps"],
])("a faulty pipeline is refused before anything starts (%#)", async (definition, message) => {
  const world = setUp();
  expect(await world.fails("pipeline", "run", world.write("p.json", JSON.stringify(definition)))).toContain(message);
  expect(await world.json("list")).toEqual([]);
});

test("a command in the repository's pipeline runs only once it is trusted, and until it changes", async () => {
  const world = setUp();
  const save = (check) =>
    world.commit({ ".coppice/pipelines/p.json": JSON.stringify({ steps: [{ gate: { check } }] }) });
  save("touch $WORLD/ran");
  expect(await world.fails("pipeline", "run", "p")).toContain("run `touch $WORLD/ran`");
  await world.text("trust", ".coppice/pipelines/p.json");
  await world.text("pipeline", "run", "p", "--follow");
  expect(world.exists(`${world.root}/ran`)).toBe(true);
  save("touch $WORLD/other");
  expect(await world.fails("pipeline", "run", "p")).toContain("coppice trust .coppice/pipelines/p.json");
});
