// Folders of plans as people write them. The many ways to write a status are tested in crates/core.

import { expect, test } from "vitest";
import { World } from "../support/world.ts";

const FOLDER = {
  "1.1-done.md": ["# 1.1 Done\n\n**Status:** ✅ Complete\n", /marked as done/],
  "1.2-schema.md": ["---\nid: schema\ntitle: >-\n  Design the\n  schema\n---\nDepends on: 1.1, 0.9\n", null],
  "1.3-draft.md": ["---\nstatus: draft\nagent: nobody\n---\n# Draft\n", /draft/],
  "1.4-after-draft.md": ["# After\n\nDepends on: 1.3\n", /depends on plans\/1.3-draft.md/],
  "1.5-odd.md": ["# Odd\n\nStatus: simmering\n", /status “simmering” is not one/],
  "1.6-typo.md": ["---\ndepends_on: shcema\n---\n# Typo\n", /“shcema”, which names no plan/],
  "1.7-russian.md": [Buffer.from("2320c4eee1e0e2e8f2fc20f1f2f0e0ede8f6f320e2f5eee4e00a", "hex"), /windows-1251/],
  "1.8-stray.md": [Buffer.concat([Buffer.from("# Café\n"), Buffer.from([0x92])]), /stray byte on line 2/],
  "1.10-export.md": ["---\ndependencies: [schema, papaparse]\n---\n# Export\n", null],
  "README.md": ["# Plans\n", /looks like a note/],
  "_TEMPLATE.md": ["# Title\n", /looks like a note/],
  "ARCHITECTURE.md": ["# Layers\n", /looks like a note/],
  "diagram.png": ["x", /not a Markdown file/],
  "done/0.9-old.md": ["# Old\n", /subfolder/],
};

function worldWithPlans() {
  const world = new World();
  world.agent("worker", 'touch "$COPPICE_TASK"');
  world.config('default_agent = "worker"');
  for (const [name, [text]] of Object.entries(FOLDER)) world.write(`plans/${name}`, text);
  return world;
}

test("a dry run shows every file and starts nothing, and the real run does and says the same", async () => {
  const world = worldWithPlans();
  const dry = await world.run(["run", "plans", "--dry-run"]);
  for (const [name, [, reason]] of Object.entries(FOLDER)) {
    const line = dry.stdout.split("\n").find((line) => line.slice(6).startsWith(`plans/${name}: `));
    expect(line, name).toMatch(reason ?? /^run /);
  }
  expect(dry.stdout).toContain("2 plans would run, and 12 files would not");
  expect(await world.json("list")).toEqual([]);

  const real = await world.run(["run", "plans"]);
  for (const [name, [, reason]] of Object.entries(FOLDER))
    expect(real.stdout.includes(`Skipped plans/${name}: `), name).toBe(reason !== null);
  for (const { stderr } of [dry, real]) expect(stderr).toContain("“papaparse”");
  const [schema, ...rest] = await world.json("list");
  expect([schema, ...rest]).toMatchObject([
    { title: "Design the schema", after: [] },
    { title: "Export", after: [schema.id] },
  ]);
});

test("naming a file runs a note or an unclear plan, and never a finished one", async () => {
  const world = worldWithPlans();
  const { tasks, skipped, warnings } = await world.json(
    "run",
    ...["README", "1.5-odd", "1.1-done"].map((name) => `plans/${name}.md`),
  );
  expect(tasks.map(({ title }) => title)).toEqual(["Odd", "Plans"]);
  expect([skipped.map(({ reason }) => reason), warnings]).toEqual([
    ["marked as done"],
    [expect.stringContaining("simmering")],
  ]);
});

test("a plan that is imported later finds an earlier one by its id", async () => {
  const world = worldWithPlans();
  expect((await world.json("run", "plans/1.10-export.md")).skipped[0].reason).toContain("plans/1.2-schema.md");
  const [schema] = (await world.json("run", "plans/1.2-schema.md")).tasks;
  expect((await world.json("run", "plans/1.10-export.md")).tasks).toMatchObject([{ after: [schema.id] }]);
});

test("a dry run is refused for whatever the real run would be", async () => {
  const world = worldWithPlans();
  expect(await world.fails("run", "plans", "--dry-run", "--agent", "nobody")).toContain("`nobody`");
  world.write("plans/1.2-schema.md", "---\nid: schema\n---\nDepends on: 1.10\n");
  expect(await world.fails("run", "plans", "--dry-run")).toContain("cycle");
});

test("a task answers to its plan's number, and a plan that is imported again frees its dependants", async () => {
  const world = new World();
  world.agent("worker", 'touch "$COPPICE_TASK"');
  world.write("plans/1.1-a.md", "# Add helper\n");
  world.write("plans/1.10-b.md", "# Use helper\n\nDepends on:\n1.1\n");
  world.write("plans/1.2-c.md", "# Old work\n");
  world.write("plans/README.md", "| Plan | Status |\n|---|---|\n| 1.2 | Done |\n");
  await world.text("run", "plans", "--agent", "worker");
  for (const name of ["1.1", "1.1-a", "1.1-a.md", "plans/1.1-a.md"]) {
    expect(await world.json("show", name)).toMatchObject({ title: "Add helper" });
  }
  await world.fails("show", "1.2");
  await world.text("close", "1.1");
  await world.text("run", "plans", "--agent", "worker");
  await world.untilTask(await world.json("show", "1.1"), { state: "review" });
  await world.text("approve", "1.1", "--follow");
  await world.untilTask(await world.json("show", "1.10"), { state: "review" });
});
