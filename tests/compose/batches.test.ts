import { expect, test } from "vitest";
import { gate, LISTEN } from "../support/agents.ts";
import { job, settled, shellAgent, spawn, states, worktrees } from "../support/compose.ts";
import { World } from "../support/world.ts";

function setUp(judge) {
  const world = new World();
  shellAgent(world, judge);
  return world;
}

test("results are joined in input order, and failures stop nothing else", async () => {
  const world = setUp();
  const door = gate(world);
  const tasks = [
    job("slow", `${door.wait}; echo one`),
    job("quick", "echo two"),
    ...[1, 2, 3].map((n) => job(`bad ${n}`, "echo oops; exit 3")),
    job("last", `echo six; echo x >"$WORLD/gate"`),
  ];
  const { batch } = await spawn(world, { tasks, writes: [], max_parallel: 2 });
  const after = await settled(world);
  expect(Object.values(states(after))).toEqual(["done", "done", "failed", "failed", "failed", "done"]);
  expect(await world.text("read", batch.id)).toMatch(/one[\s\S]*two[\s\S]*oops[\s\S]*exited with code 3[\s\S]*six/);
  expect(after["bad 1"]).toMatchObject({ exit_code: 3, run: 1 });
  expect(after.quick.result_hash).toBe("3fc4ccfe745870e2c0d99f71f30ff0656c8dedd41cc1d7d3d376b0dbe685e2f3");
});

test("parallel tasks start from one pinned commit, though the target moves", async () => {
  const world = setUp();
  const [door, pinned] = [gate(world), world.git("rev-parse", "main")];
  await spawn(world, { tasks: [job("a", door.wait), job("b", "true")], max_parallel: 1 });
  world.commit({ "later.txt": "later\n" });
  door.open();
  expect((await settled(world)).b.base).toBe(pinned);
});

test("a chain hands on one worktree and each result, and only its end is reviewed", async () => {
  const world = setUp();
  world.commit({ ".gitignore": "cache\n" });
  const tasks = [
    job("red", "echo test >test.txt; echo warm >cache; echo 'wrote the test'"),
    job("look", "cat test.txt; echo stray >stray.txt", { writes: [] }),
    job("green", 'cat cache "$COPPICE_INPUTS"/*.md >code.txt'),
  ];
  // The project's check is for what lands, and the first step would not pass it.
  await spawn(world, { tasks, chain: true }, "--check", "test -f code.txt");
  const { red, look, green } = await settled(world);
  expect([red.state, red.worktree, look.state, look.worktree, green.state]).toEqual([
    "done",
    null,
    "done",
    null,
    "review",
  ]);
  expect(green.inputs).toEqual([red.id, look.id]);
  expect(worktrees(world)).toHaveLength(1);
  expect(await world.fails("send", red.id, "more")).toContain("handed its worktree on");
  await world.text("approve", green.id, "--follow");
  expect([world.read("test.txt"), world.read("code.txt")]).toEqual(["test\n", "warm\nwrote the test\ntest\n"]);
  expect(world.exists("stray.txt")).toBe(false);
});

test("a broken chain blocks visibly, and goes on when its link is mended", async () => {
  const world = setUp();
  await spawn(world, {
    chain: true,
    tasks: [job("a", 'echo a >a; test -e "$WORLD/ok"'), job("b", "echo b >b"), job("c", "cat a b >c")],
  });
  expect(await world.fails("wait")).toContain("blocked: it comes after a, whose state is failed");
  world.write(`${world.root}/ok`, "");
  await world.text("resume", "a");
  expect(states(await settled(world))).toEqual({ a: "done", b: "done", c: "review" });
});

test("many edits are gathered for one review; one that conflicts or fails is not lost", async () => {
  const world = setUp();
  const edits = [1, 2, 3, 4].map((n) => job(`edit ${n}`, `echo ${n} >${n}.txt`));
  const tasks = [...edits, job("clash", "echo other >1.txt"), job("flaky", 'echo f >f.txt; test -e "$WORLD/ok"')];
  await spawn(world, { title: "All", tasks, gather: true });
  const { All, clash, flaky } = await settled(world);
  expect([All.state, clash.state, flaky.state]).toEqual(["review", "review", "failed"]);
  expect(All.summary).toMatch(
    /Left out 2 tasks:\n- clash: it conflicts in 1.txt[\s\S]*flaky: its state is failed[\s\S]*changes of 4 tasks/,
  );
  expect(world.git("branch", "--format=%(refname:short)").split("\n")).toEqual([
    "coppice/all",
    "coppice/clash",
    "coppice/flaky",
    "main",
  ]);
  await world.text("approve", All.id, "--follow");
  expect(world.git("show", "--format=", "--name-only", "main").split("\n")).toEqual([
    "1.txt",
    "2.txt",
    "3.txt",
    "4.txt",
  ]);
  world.write(`${world.root}/ok`, "");
  await world.text("resume", flaky.id);
  expect((await settled(world)).flaky.state).toBe("review");
});

test("a reducer gets every result by file, failures included, and can finish gathered work", async () => {
  const world = setUp();
  const tasks = [job("a", "echo a >a; echo alpha"), job("b", "echo b >b; exit 1"), job("c", "seq 3000")];
  await spawn(world, { title: "T", tasks, gather: true, reduce: '$ cat a "$COPPICE_INPUTS"/*-[abc].md >all' });
  const after = await settled(world);
  expect(states(after)).toMatchObject({ T: "done", "Reduce T": "review" });
  expect(await world.text("read", after["Reduce T"].id, "--file", "all")).toMatch(
    /^a\nalpha\nThis task did not pass[\s\S]*\n1\n2\n[\s\S]*3000\n$/,
  );
});

test("a race goes to the first to pass, not the first listed or the first to end, and stops the rest", async () => {
  const world = setUp();
  const [never, second] = [gate(world, "never"), gate(world, "second")];
  const tasks = [
    job("slow", `echo data/ >.gitignore; mkdir data; echo 1 >data/run.log; echo half >half; ${never.wait}`),
    job("wrong", "echo no >answer"),
    job("right", `${second.wait}; echo yes >answer`),
  ];
  const { batch, tasks: started } = await spawn(world, {
    tasks,
    join: "any",
    writes: ["answer"],
    gate: { check: "grep yes answer" },
  });
  await world.untilTask(started[1], { state: "failed" });
  second.open();
  const after = await settled(world);
  expect(states(after)).toEqual({ slow: "stopped", wrong: "failed", right: "review" });
  expect(after.slow).toMatchObject({ alive: false, worktree: null, reason: "It lost to right." });
  expect([await world.json("inbox"), worktrees(world).length]).toEqual([[], 1]);
  expect(await world.text("list")).toContain(`${batch.id} · 0 started, max parallel 5 · won by ${after.right.id}`);
  // Even a loser's unfinished work can be had back.
  await world.text("close", "slow");
  const { worktree } = await world.json("restore", "slow");
  expect([world.read(`${worktree}/half`), world.read(`${worktree}/data/run.log`)]).toEqual(["half\n", "1\n"]);
});

test("a race that nobody passes leaves one item in the inbox", async () => {
  const world = setUp();
  await spawn(world, { tasks: [job("try", "exit 1")], copies: 4, join: "any", max_parallel: 1 });
  expect(Object.values(states(await settled(world)))).toEqual(Array(4).fill("failed"));
  expect(await world.json("inbox")).toHaveLength(1);
});

test("best of N goes to the highest score, even with one slot and a limit on reviews", async () => {
  const world = setUp(`echo "{\\"verdict\\": \\"VALID\\", \\"score\\": $(cat score)}"`);
  world.config("max_agents = 1\nmax_unreviewed = 1");
  await spawn(world, { join: "best", tasks: ["0.4", "0.9", "0.6"].map((score) => job(score, `echo ${score} >score`)) });
  const after = await settled(world);
  expect(Object.values(after).filter((task) => task.state === "review")).toMatchObject([
    { title: "0.9", verdict: { score: 0.9 } },
  ]);
  expect(worktrees(world)).toHaveLength(1);
});

test.each([
  ["overlapping writes", [{ writes: ["src"] }, { writes: ["src/*.rs"] }, { writes: ["docs"] }], "writes to src/*.rs"],
  ["needing the human", [{ needs_human: true }, { needs_human: true }, {}], "needs the human"],
  [
    "a named pool",
    [{ resources: ["gpu", "db"] }, { resources: ["GPU"] }, { resources: ["db"] }],
    "the pool gpu, which takes 1",
  ],
])("tasks take turns for %s, and hold up no others", async (_, claims, reason) => {
  const world = setUp();
  world.config("[pools]\ndb = 2");
  const door = gate(world);
  const { tasks } = await spawn(world, { tasks: claims.map((claim, n) => job(`t${n}`, door.wait, claim)) });
  await world.untilTask(tasks[2], { alive: true });
  expect(await world.json("show", "t1")).toMatchObject({ state: "queued", reason: expect.stringContaining(reason) });
  door.open(3);
  expect(Object.values(states(await settled(world)))).toEqual(["done", "done", "done"]);
});

test("a timeout in a pool gives back no more than it took", async () => {
  const world = setUp();
  world.config("max_agents = 1");
  const log = 'echo + >>"$WORLD/log"; ls >/dev/null; echo - >>"$WORLD/log"';
  await spawn(world, {
    resources: ["gpu"],
    timeout_s: 1,
    tasks: [job("stuck", gate(world).wait), job("b", log), job("c", log)],
  });
  // The two that waited longer than their timeout for the pool were not timed out for that.
  expect(states(await settled(world))).toEqual({ stuck: "failed", b: "done", c: "done" });
  expect(world.read(`${world.root}/log`)).toBe("+\n-\n+\n-\n");
});

test("a spent budget starts nothing more, until the human raises it", async () => {
  const world = setUp();
  const tasks = [1, 2, 3].map((n) => job(`t${n}`, "coppice report --cost 0.5"));
  const { batch } = await spawn(world, { tasks, budget_usd: 1, max_parallel: 1, writes: [] });
  expect((await settled(world)).t3).toMatchObject({
    state: "stopped",
    run: 0,
    reason: "Its batch has spent $1.00 of its budget of $1.00.",
  });
  expect(await world.json("inbox")).toMatchObject([{ text: expect.stringContaining("--budget USD") }]);
  expect(await world.fails("resume", "t3")).toContain("has spent $1.00");
  await world.text("queue", batch.id, "--budget", "2");
  await world.text("resume", "t3");
  expect((await settled(world)).t3.state).toBe("done");
  world.agent("silent", "true");
  expect(await world.fails("spawn", "--prompt", "x", "--agent", "silent", "--budget", "1")).toContain(
    "cannot be measured",
  );
});

test("a deadline stops what is running and what is queued", async () => {
  const world = setUp();
  await spawn(world, { tasks: [job("a", gate(world).wait), job("b", "true")], deadline_s: 1, max_parallel: 1 });
  expect(Object.values(await settled(world))).toMatchObject(
    Array(2).fill({ state: "stopped", reason: "Its batch's deadline has passed." }),
  );
});

test("an interactive agent is ended before the next takes its worktree", async () => {
  const world = setUp();
  world.agent("chatty", `echo $COPPICE_TASK >>who; coppice report --summary done\n${LISTEN}`, "interactive");
  const { tasks } = await world.json(
    "spawn",
    "--chain",
    "--prompt",
    "one",
    "--prompt",
    "two",
    "--agent",
    "chatty",
    "--follow",
  );
  expect(tasks).toMatchObject([{ state: "done", alive: false }, { state: "review" }]);
  expect(world.read(`${tasks[1].worktree}/who`)).toBe(`${tasks[0].id}\n${tasks[1].id}\n`);
});

test.each([
  [{ tasks: ["a", "b"], join: "any", gather: true }, "keeps one result"],
  [{ tasks: ["a", { prompt: "b", inputs: ["nobody"] }] }, "`nobody`, which is not a known task"],
  [
    {
      tasks: [
        { title: "a", prompt: "a", from: "b" },
        { title: "b", prompt: "b", after: ["a"] },
      ],
    },
    "in a cycle",
  ],
  [{ tasks: ["a", { prompt: "b", gate: { type: "nothing" } }] }, "Task 2: There is no type called `nothing`"],
  [{ tasks: ["a"], gate: { schema: { type: "thing" } } }, "not a JSON Schema"],
  [{ tasks: ["a"], gate: { schema: { $ref: "file:///no/such/schema.json" } } }, "not a JSON Schema"],
  [{ tasks: ["a"], attempts: 0 }, "limit of 1 to 100"],
  [{ tasks: ["a"], copies: 10_001 }, "10,000 tasks"],
  [{ template: "{item}", files: ["*.none"] }, "No file on main matches"],
  [{ tasks: ["a"], budjet_usd: 1 }, "did you mean `budget_usd`?"],
])("%j is refused whole", async (request, message) => {
  const world = setUp();
  expect(await world.fails("spawn", world.write("batch.json", JSON.stringify(request)))).toContain(message);
  expect(await world.json("list")).toEqual([]);
});

test("entrants that share a pool take turns in it, and one that did nothing does not pass a red check", async () => {
  const world = setUp("echo VALID");
  await spawn(
    world,
    { tasks: [job("idle", "true"), job("a", "echo a >a"), job("b", "echo b >a")], join: "best", resources: ["gpu"] },
    "--check",
    "test -e a",
  );
  expect(states(await settled(world))).toMatchObject({ idle: "failed", a: "review", b: "done" });
});

test("more work on a task that has been gathered gets a review of its own", async () => {
  const world = setUp();
  await spawn(world, { title: "All", tasks: [job("piece", "echo more >>file")], gather: true });
  await settled(world);
  await world.text("request-changes", "piece", "Again");
  await world.until(({ tasks }) => tasks.every((task) => task.state === "review"));
  expect(await world.text("diff", "piece")).toContain("+more\n+more");
  const later = world.write(
    "later.json",
    JSON.stringify({ gather: true, tasks: [job("one", "true"), job("two", "true", { after: ["one"] })] }),
  );
  expect(await world.fails("spawn", later)).toContain("does not land by itself");
});

test("quick failures at the head of a map pause nothing", async () => {
  const world = setUp();
  await spawn(world, { template: "$ exit {item}", items: [1, 2, 3, 0], max_parallel: 1 });
  expect(
    Object.values(await settled(world))
      .map(({ state, run }) => `${state} ${run}`)
      .sort(),
  ).toEqual(["done 1", "failed 1", "failed 1", "failed 1"]);
});
