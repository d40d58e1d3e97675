import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { job, settled, shellAgent, spawn, worktrees } from "../support/compose.ts";
import { World } from "../support/world.ts";

const say = (verdict) => `echo '${JSON.stringify(verdict)}'`;

test("a failed gate is final unless attempts were asked for, and then its feedback goes back", async () => {
  const world = new World();
  shellAgent(world);
  const learns = 'if grep -q "need [2] lines" "$1"; then seq 2; else seq 1; fi >out';
  const check = 'test $(wc -l <out) = 2 || { echo "need 2" lines; exit 1; }';
  const tasks = [
    job("once", learns),
    job("twice", learns, { attempts: 3 }),
    job("never", "seq 1 >out", { attempts: 3 }),
  ];
  await spawn(world, { tasks, gate: { check } });
  const { once, twice, never } = await settled(world);
  expect(once).toMatchObject({ state: "failed", run: 1, verdict: { grade: "invalid" } });
  expect(twice).toMatchObject({ state: "review", run: 2, attempt: 2, verdict: { grade: "valid" } });
  expect(never).toMatchObject({ state: "failed", run: 3 });
  // The human can overrule a gate.
  expect((await world.json("finish", once.id))[0].state).toBe("review");
});

test("a schema says where a result does not fit", async () => {
  const world = new World();
  shellAgent(world);
  const schema = { type: "object", required: ["n"], properties: { n: { type: "integer" } } };
  const tasks = [
    job("fits", `echo Here:; ${say({ n: 1 })}`),
    job("misfit", say({ n: "one" })),
    job("prose", "echo hello"),
  ];
  await spawn(world, { tasks, gate: { schema }, writes: [] });
  const { fits, misfit, prose } = await settled(world);
  expect(fits.state).toBe("done");
  expect(misfit.reason).toContain('At result/n: "one" is not of type "integer"');
  expect(prose.reason).toContain("The result is not JSON.");
});

test("a type is judged per criterion, by the user's text and not by the task's branch", async () => {
  const world = new World();
  const partial = {
    verdict: "PARTIAL",
    score: 0.5,
    criteria: [{ criterion: "Rhymes", met: false, feedback: "Add a rhyme" }],
  };
  shellAgent(
    world,
    `cat "$1" >>"$WORLD/asked"; grep -q rhymed "$COPPICE_INPUTS"/*.md && ${say({ verdict: "VALID", score: 1 })} || ${say(partial)}`,
  );
  world.commit({
    ".coppice/types/Poem.MD": "\ufeffA poem.\r\nIt rhymes, and is [short].\r\n",
    ".coppice/types/short.md": "Four lines at most.\n",
  });
  const cheat = "echo Anything >.coppice/types/Poem.MD";
  await spawn(world, {
    tasks: [job("poem", `${cheat}; grep -q "NOT [M]ET: Rhymes: Add a rhyme" "$1" && echo rhymed || echo plain`)],
    gate: { type: "poem" },
    attempts: 2,
  });
  const after = await settled(world);
  expect(after.poem).toMatchObject({ state: "review", attempt: 2, verdict: { grade: "valid", score: 1 } });
  expect(
    world.read(`${world.root}/asked`).match(/It rhymes, and is \[short\].\s+\[short\] means: Four lines/g),
  ).toHaveLength(2);
  expect(after["Judge poem"]).toMatchObject({ state: "done", worktree: null, purpose: "judge" });
  expect(worktrees(world)).toHaveLength(1);
});

test.each([["exit 1"], ["echo 'It seems fine to me'"], ['cat "$1"']])(
  "a judge that does `%s` gives UNKNOWN, which neither passes nor retries",
  async (judge) => {
    const world = new World();
    shellAgent(world, judge);
    await spawn(world, { tasks: [job("work", "echo x >x")], gate: { criteria: "Good" }, attempts: 3 });
    expect((await settled(world)).work).toMatchObject({ state: "failed", run: 1, verdict: { grade: "unknown" } });
    expect(await world.json("inbox")).toMatchObject([{ text: expect.stringContaining("UNKNOWN") }]);
  },
);

test("a judging outlives the engine, and ends with its subject", async () => {
  const world = new World();
  const door = gate(world);
  shellAgent(world, `echo . >>"$WORLD/judged"; ${door.wait}; echo VALID`);
  await spawn(world, { tasks: [job("kept", "echo x >x"), job("dropped", "echo y >y")], gate: { criteria: "Good" } });
  await world.until(({ tasks }) => tasks.filter((task) => task.purpose === "judge" && task.alive).length === 2);
  await world.killEngine();
  await world.text("stop", "dropped");
  await world.until(({ tasks }) => tasks.some((task) => task.title === "Judge dropped" && !task.alive));
  door.open();
  expect(await settled(world)).toMatchObject({ kept: { state: "review" }, "Judge dropped": { state: "stopped" } });
  expect(world.read(`${world.root}/judged`)).toBe(".\n.\n");
});

test("`judge` filters and ranks results, judges each once, and changes no task", async () => {
  const world = new World();
  shellAgent(world, 'echo . >>"$WORLD/judged"; cat "$COPPICE_INPUTS"/*.md');
  const verdicts = { low: ["VALID", 0.6], bad: ["INVALID", 0.1], high: ["VALID", 0.9], half: ["PARTIAL", 0.5] };
  const tasks = Object.entries(verdicts).map(([title, [verdict, score]]) => job(title, say({ verdict, score })));
  const { batch } = await spawn(world, { tasks: [...tasks, job("crashed", "exit 1")], writes: [] });
  for (const _ of [1, 2]) {
    const { passed, rejected } = await world.json("judge", batch.id, "--criteria", "Good");
    expect([passed, rejected].map((list) => list.map(({ title }) => title))).toEqual([
      ["high", "low"],
      ["half", "bad", "crashed"],
    ]);
  }
  expect(world.read(`${world.root}/judged`)).toBe(".\n".repeat(4));
  expect((await settled(world)).bad).toMatchObject({ state: "done", verdict: null });
});

test("an agent that reports failure has failed, though it exits 0", async () => {
  const world = new World();
  shellAgent(world);
  const task = await world.json(
    "new",
    "t",
    "--prompt",
    "$ echo x >x; coppice report --failed --summary 'No luck'",
    "--follow",
  );
  expect(task).toMatchObject({ state: "failed", reason: "It reported that it failed. No luck" });
});

test("once a broken judge is mended, the work is judged again and not done again", async () => {
  const world = new World();
  shellAgent(world, 'cat "$WORLD/verdict"');
  await spawn(world, { tasks: [job("work", "echo x >x")], gate: { criteria: "Good" } });
  await settled(world);
  expect((await world.json("judge", "work", "--criteria", "Fine")).rejected).toMatchObject([
    { verdict: { grade: "unknown" } },
  ]);
  world.write(`${world.root}/verdict`, "VALID\n");
  expect((await world.json("judge", "work", "--criteria", "Fine")).passed).toHaveLength(1);
  await world.text("resume", "work");
  expect((await settled(world)).work).toMatchObject({ state: "review", run: 1 });
});
