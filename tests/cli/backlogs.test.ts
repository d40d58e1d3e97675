// Backlogs of other tools, from their import to their marks. The readers' own rules are tested in crates/core.

import { expect, test } from "vitest";
import { World } from "../support/world.ts";

function backlog(files) {
  const world = new World();
  world.commit(files);
  world.agent("worker", 'cp "$1" "$WORLD/told-$COPPICE_TASK"; touch "$COPPICE_TASK"');
  world.config('default_agent = "worker"');
  return world;
}

const titles = ({ tasks }) => tasks.map(({ title }) => title);

async function land(world, ...tasks) {
  for (const task of tasks) await world.untilTask(task, { state: "review" });
  await world.text("approve", ...tasks.map(({ id }) => id), "--follow");
}

test("spec-kit: each phase is a task that has the documents, and ticks its own boxes", async () => {
  const tasks = "# Tasks\n## Phase 1: Setup\n- [ ] T001 Folders\n## Phase 2: User Story 1\n- [ ] T002 Sort\n";
  const world = backlog({ "specs/001-albums/tasks.md": tasks, "specs/001-albums/quickstart.md": "# Quickstart\n" });
  world.write("specs/001-albums/spec.md", "# Albums\n\nAlbums are never nested.\n");
  const run = await world.json("run", "specs/001-albums");
  expect(titles(run)).toEqual(["001 albums: Phase 1: Setup", "001 albums: Phase 2: User Story 1"]);
  expect(run.tasks[1].after).toEqual([run.tasks[0].id]);
  await land(world, run.tasks[0]);
  expect(world.read(`${world.root}/told-${run.tasks[0].id}`)).toContain("Albums are never nested.");
  expect(world.git("show", "main:specs/001-albums/tasks.md")).toBe(tasks.replace("[ ]", "[x]").trimEnd());
  expect(titles(await world.json("run", "specs"))).toEqual([]);
  expect((await world.json("run", "specs", "--split", "item")).skipped.at(-1).reason).toContain("another split");
});

test.each([
  [".kiro", ".kiro/specs", "requirements.md"],
  ["openspec", "openspec/changes", "proposal.md"],
])("%s: each unfinished spec is one task, by folder or by glob", async (top, folder, document) => {
  const world = backlog({
    [`${folder}/GUIDE.md`]: "# How to write one\n",
    [`${folder}/dark-mode/${document}`]: "# Why\n",
    [`${folder}/dark-mode/tasks.md`]: "# Implementation Plan\n- [x] 1. Colours\n- [ ] 2. Switch\n",
    [`${folder}/login/${document}`]: "# Why\n",
    [`${folder}/login/tasks.md`]: "# Implementation Plan\n- [x] 1. Form\n",
    [`${folder}/unplanned/${document}`]: "# Why\n",
  });
  const run = await world.json("run", top);
  expect(titles(run)).toEqual(["Dark mode"]);
  expect(run.skipped).toHaveLength(3);
  expect(titles(await world.json("run", `${folder}/dark-mode/tasks.md`, `${folder}/login/tasks.md`))).toEqual([]);
  await land(world, run.tasks[0]);
  expect(world.read(`${folder}/dark-mode/tasks.md`)).toBe("# Implementation Plan\n- [x] 1. Colours\n- [x] 2. Switch\n");
});

test("Backlog.md: its ids name tasks, its priorities order them, and its status is set", async () => {
  const task = (id, more = "") =>
    `---\nid: SHOP-${id}\ntitle: Task ${id}\nstatus: To Do\n${more}\n---\n\n- [ ] #1 It works\n`;
  const world = backlog({
    "backlog/config.yml": "project_name: Shop\n",
    "backlog/completed/shop-1 - Task.md": task(1),
    "backlog/tasks/shop-2 - Task.md": task(2, "dependencies: [task-1]"),
    "backlog/tasks/shop-3 - Task.md": task(3, "priority: high\ndependencies:\n  - SHOP-2"),
  });
  const { tasks } = await world.json("run", "backlog");
  expect(tasks.map(({ title, after }) => [title, after])).toEqual([
    ["SHOP-3 Task 3", [tasks[1].id]],
    ["SHOP-2 Task 2", []],
  ]);
  await land(world, tasks[1]);
  expect(world.read("backlog/tasks/shop-2 - Task.md")).toBe(task(2, "dependencies: [task-1]").replace("To Do", "Done"));
});

test("Task Master: the current tag runs, another can be named, and only a status is rewritten", async () => {
  const tag = (title) => ({ tasks: [{ id: 1, title, status: "pending", dependencies: [] }] });
  const file = ".taskmaster/tasks/tasks.json";
  const text = JSON.stringify({ master: tag("Main"), search: tag("Index") }, null, "\t");
  const world = backlog({ [file]: text, ".taskmaster/state.json": '{"currentTag": "search"}' });
  const run = await world.json("run", ".taskmaster");
  expect(titles(run)).toEqual(["1 Index"]);
  const other = await world.json("run", `${file}#master`);
  await land(world, other.tasks[0]);
  expect(world.read(file)).toBe(text.replace("pending", "done"));
});

test("beads' file and a CSV are imported once, and never edited", async () => {
  const files = {
    ".beads/issues.jsonl":
      '{"id":"bd-1","title":"Old","status":"closed"}\n{"id":"bd-2","title":"New","status":"open"}\n',
    "jira.csv":
      '\ufeffExport\r\n\r\nIssue key;Summary;Status;Description\r\nS-1;Cart;To Do;"a;b\r\nc"\r\nS-2;Pay;QA;\r\n',
  };
  const world = backlog(files);
  const run = await world.json("run", ".beads", "jira.csv");
  expect(titles(run)).toEqual(["bd-2 New", "S-1 Cart"]);
  await land(world, ...run.tasks);
  for (const [file, text] of Object.entries(files)) expect(world.read(file)).toBe(text);
  expect(titles(await world.json("run", ".beads", "jira.csv"))).toEqual([]);
  expect(titles(await world.json("run", "jira.csv#S-2"))).toEqual(["S-2 Pay"]);
  expect(await world.fails("run", "jira.csv#S-9")).toContain("no part called S-9");
});

test.each(["committed", "untracked"])(
  "a %s TODO.md is one task unless it is split, and a revert unticks one line",
  async (kind) => {
    const world = backlog({ other: "" });
    const list = (a, b) => `# TODO\n\n- [x] Old\n- [${a}] Cart\n- [${b}] Pay\n`;
    if (kind === "committed") world.commit({ "TODO.md": list(" ", " ") });
    else world.write("TODO.md", list(" ", " "));
    expect((await world.json("run", "TODO.md", "--dry-run")).plans).toMatchObject([{ path: "TODO.md", skip: null }]);
    const run = await world.json("run", "TODO.md", "--split", "item");
    expect(titles(run)).toEqual(["Cart", "Pay"]);
    await land(world, ...run.tasks);
    expect(world.read("TODO.md")).toBe(list("x", "x"));
    await world.text("revert", run.tasks[0].id);
    expect(world.read("TODO.md")).toBe(list(" ", "x"));
  },
);
