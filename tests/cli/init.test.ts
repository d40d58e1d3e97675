import { expect, test } from "vitest";
import { inState, PLAN_NUMBER } from "../support/agents.ts";
import { inTerminal } from "../support/terminal.ts";
import { World } from "../support/world.ts";

function project(scripts = { test: "node --test", lint: "true" }) {
  const world = new World();
  world.lend("npm");
  world.agent("worker", `${PLAN_NUMBER}; echo $n >>"$WORLD/runs"; cp "$1" file-$n.txt`);
  world.config('default_agent = "worker"');
  world.write(`${world.env.HOME}/.npmrc`, "offline=true\nupdate-notifier=false\n");
  world.commit({ "package.json": JSON.stringify({ scripts }), "CLAUDE.md": "Be brief.\n", "docs/a.md": "A\n" });
  return world;
}
const runs = (world) => world.read(`${world.root}/runs`).trim().split("\n").length;

test("init tries the project's commands and saves them, and a bare run uses them", async () => {
  const world = project();
  await world.text("init", "--max-parallel", "2");
  expect(await world.json("config", "project")).toMatchObject({
    check: "npm run lint && npm test",
    test: "npm test",
    agent: "worker",
  });
  world.plans(1);
  const { batch, tasks } = await world.json("run", "plans", "--follow");
  expect([batch.slots.limit, tasks[0].submission.check.command]).toEqual([2, "npm run lint && npm test"]);
  const prompt = await world.text("read", tasks[0].id, "--prompt");
  expect(prompt).toMatch(/read CLAUDE.md and what applies in docs\/[\s\S]*red\/green TDD[\s\S]*give up/);
  expect(world.git("status", "--porcelain", "--untracked-files=no")).toBe("");
});

test("init says what it will try, and runs setup no more often than there are commands", async () => {
  const world = project();
  const setup = 'echo ran >>"$WORLD/runs"';
  const said = await world.text("init", "--setup", setup, "--check", "npm test");
  expect(said).toContain(`Trying \`${setup}\`, \`npm test\` on a clean checkout of main.`);
  expect(said).toMatch(/passes +echo ran.*\n.*passes +npm test/);
  expect(runs(world)).toBe(1);
  await world.text("init", "--setup", setup, "--check", "");
  expect(runs(world)).toBe(2);
});

test("init leaves out what fails on the target, and saves nothing if a command that was typed cannot run", async () => {
  const world = project({ test: "node --test", lint: "eslint ." });
  expect(await world.fails("init", "--check", "npm run tets")).toContain("cannot run");
  expect(await world.fails("init", "--setup", "nmp ci")).toContain("nmp");
  expect(await world.fails("init", "--agent", "cluade")).toContain("no agent called");
  expect((await world.json("config", "project")).agent).toBeUndefined();
  expect(await world.text("init")).toMatch(/cannot run npm run lint/);
  expect((await world.json("config", "project")).check).toBe("npm test");
});

test("the first run in a terminal offers to set the project up, with interviews, in two keys", async () => {
  const world = project();
  world.plans(1);
  const terminal = await inTerminal(world, "run plans");
  expect(await terminal.press("\r")).toContain("`npm run lint`, `npm test`");
  await terminal.press("\r");
  await terminal.shows("exit 0");
  expect(await world.json("config", "project")).toMatchObject({ test: "npm test", interview: true });
});

test.each(["nmp test", "npm run tets", "npm test 'unclosed", "node tets.js"])(
  "the check `%s` pauses the batch, costs no second run, and goes on once it is corrected",
  async (check) => {
    const world = project();
    await world.text("config", "project.check", check);
    world.plans(8);
    await world.text("run", "plans", "--max-parallel", "1");
    expect(await world.fails("wait")).toContain("coppice config project.check");
    expect((await world.json("inbox")).map(({ kind }) => kind)).toEqual(["paused"]);
    expect(inState(await world.json("list"), "failed")).toEqual([]);

    await world.text("config", "project.check", "true");
    await world.until(({ tasks }) => inState(tasks, "review").length === 8);
    expect([runs(world), await world.json("inbox")]).toEqual([8, []]);
  },
);

test("a mistyped --check is corrected by running again, and a lone task's by editing it", async () => {
  const world = project();
  world.plans(2);
  await world.fails("run", "plans", "--check", "ture", "--follow");
  await world.text("run", "plans", "--check", "true");
  expect(inState(await world.json("wait"), "review")).toHaveLength(2);

  expect(await world.fails("new", "Lone", "--prompt", "Do", "--check", "ture", "--follow")).toContain(
    "coppice edit lone --check",
  );
  await world.text("edit", "lone", "--check", "true");
  expect(await world.json("wait", "lone")).toMatchObject([{ state: "review", run: 1 }]);
  expect(await world.json("inbox")).toEqual([]);
});

test("a task that breaks the check's own script gets it back", async () => {
  const world = project();
  world.agent(
    "breaker",
    `grep -q "Missing script" "$1" && git checkout main package.json && touch file || echo '{}' >package.json`,
  );
  expect(await world.task("Task", "breaker", "--check", "npm test", "--follow")).toMatchObject({
    state: "review",
    run: 2,
  });
});

test("a mistyped setup pauses the batch before any agent runs, and its correction reaches every task", async () => {
  const world = project();
  await world.text("config", "project.setup", "nmp ci");
  world.plans(6);
  expect(await world.fails("run", "plans", "--max-parallel", "2", "--follow")).toContain("`nmp ci` cannot run");
  expect(world.exists(`${world.root}/runs`)).toBe(false);
  await world.text("config", "project.setup", "true");
  const tasks = await world.until(({ tasks }) => inState(tasks, "review").length === 6 && tasks);
  expect([runs(world), tasks[0].branch]).toEqual([6, "coppice/1-1-step"]);
});
