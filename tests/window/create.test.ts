import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

function worldWithWriter() {
  const world = new World();
  world.config('default_agent = "writer"\nstart_gap_ms = 0');
  world.agent("writer", `echo "$COPPICE_TASK" > "$COPPICE_TASK.txt"`);
  return world;
}

const titled = (world, wanted, state) =>
  world.until(({ tasks }) => tasks.find((task) => task.title === wanted && task.state === state));

async function newTask(window, prompt) {
  await window.click("New");
  await window.fill("Prompt", prompt);
  await window.click("Start task");
}

test("a repository's commands run only once they are trusted, and a change asks again", async () => {
  const world = worldWithWriter();
  world.commit({ ".coppice/project.toml": 'setup = "touch first.txt"\n' });
  const window = await openWindow(world);
  await newTask(window, "Without");
  await window.sees("touch first.txt", ".trust");
  expect((await world.api("overview")).tasks).toEqual([]);
  await window.click("Go on without");
  expect(world.exists(`${(await titled(world, "Without", "review")).worktree}/first.txt`)).toBe(false);

  world.commit({ ".coppice/project.toml": 'setup = "touch second.txt"\n' });
  await window.seesNo("[role=dialog]");
  await newTask(window, "With");
  await window.sees("touch second.txt", ".trust");
  expect(await seriousFindings(window)).toEqual([]);
  await window.click("Trust and start");
  expect(world.exists(`${(await titled(world, "With", "review")).worktree}/second.txt`)).toBe(true);

  world.git("switch", "-qc", "next");
  world.commit({ ".coppice/project.toml": 'setup = "touch third.txt"\n' });
  world.git("switch", "-q", "main");
  await window.seesNo("[role=dialog]");
  await window.click("New");
  await window.choose("Base branch", "next");
  await window.fill("Prompt", "Elsewhere");
  await window.click("Start task");
  await window.sees("touch third.txt", ".trust");
  await window.press("Escape");

  await window.seesNo("[role=dialog]");
  await window.click("Settings");
  await window.sees("Trusted.");
  await window.click("Go on without");
  await window.sees("Ignored.");
});

test("a branch is adopted for review with a check, and a new task waits until it lands", async () => {
  const world = worldWithWriter();
  world.git("switch", "-qc", "by-hand");
  world.commit({ "hand.txt": "mine\n" });
  world.git("switch", "-q", "main");
  const window = await openWindow(world);
  await window.click("New");
  await window.choose("Work on", "by-hand");
  await window.fill("Check", "test -f README.md");
  await window.click("Send to review");
  const adopted = await titled(world, "by-hand", "review");
  expect(adopted).toMatchObject({ run: 0, submission: { check: { command: "test -f README.md", passed: true } } });

  await window.seesNo("[role=dialog]");
  await window.click("New");
  await window.choose("Start after", adopted.id);
  await window.sees("by-hand", ".chip");
  await window.fill("Prompt", "Later");
  await window.click("Start task");
  expect((await titled(world, "Later", "queued")).after).toEqual([adopted.id]);
  await world.api("approve", { task: adopted.id });
  expect(world.read(`${(await titled(world, "Later", "review")).worktree}/hand.txt`)).toBe("mine\n");

  await world.api("revert", { task: adopted.id });
  await window.sees("Reverted", "[role=treeitem]");
});

test("an import shows dependencies and done plans, and its batch can go to a coordinator", async () => {
  const world = worldWithWriter();
  world.agent("clasher", `echo "$COPPICE_TASK" > same.txt`);
  world.agent("lead", "echo leading; read", "interactive");
  world.write("plans/1-old.md", "---\nstatus: done\n---\n# Old\n");
  world.write("plans/2-base.md", "# Base\n");
  world.write("plans/3-rival.md", "# Rival\n");
  world.write("plans/4-top.md", "---\nafter: [2-base]\n---\n# Top\n");
  const window = await openWindow(world);
  await window.click("Import");
  await window.sees("Done", ".plan-list .tag");
  await window.sees("After 2-base.md", ".plan-list");
  await window.choose("Agent", "clasher");
  await window.fill("Check", "test -f same.txt");
  await window.click("Start 3 tasks");
  const base = await titled(world, "Base", "review");
  expect(base.submission.check.command).toBe("test -f same.txt");

  const lead = await world.api("new_task", { spec: { prompt: "Lead", agent: "lead", role: "coordinator" } });
  await window.click("Give to a coordinator");
  await window.click("Lead", "[role=menuitem]");
  await world.untilTask(base, { parent: lead.id });
  await window.sees("Top", ".worker");

  await titled(world, "Rival", "review");
  await window.session.send("/refresh", {});
  await window.sees("", "[role=treeitem]:has([aria-label='Will conflict with Rival'])");
});

test("an import accounts for every file, and starts only what it listed", async () => {
  const world = worldWithWriter();
  world.write("plans/1-cart.md", "# Cart\n");
  world.write("plans/2-sketch.md", "---\nstatus: draft\n---\n# Sketch\n");
  world.write("plans/3-odd.md", "---\nstatus: simmering\n---\n# Odd\n");
  world.write("plans/README.md", "# About these plans\n");
  for (let n = 1; n <= 300; n++) world.write(`plans/images/${n}.png`, "");
  const window = await openWindow(world);
  const counts = (text) =>
    window.until(text, async () => (await window.texts(".plan-counts button")).join(", ") === text);
  await window.click("Import");
  await counts("304 files, 1 will run, 303 left out");
  for (const reason of ["Marked as a draft", "“simmering”", "It looks like a note", "It is not a Markdown file"])
    await window.sees(reason, ".plan-row");
  expect((await window.texts(".plan-row")).length).toBeLessThan(50);
  expect(await seriousFindings(window)).toEqual([]);

  await window.tabTo("Run anyway: README.md");
  await window.press("Enter");
  await counts("304 files, 2 will run, 302 left out");
  await window.press("Enter");
  await counts("304 files, 1 will run, 303 left out");
  await window.click("Run anyway: 3-odd.md");
  await window.sees("Will run anyway");

  await window.find("Start 2 tasks");
  world.write("plans/4-late.md", "# Late\n");
  await window.click("Start 2 tasks");
  await window.sees("Nothing was started");
  expect((await world.api("overview")).tasks).toEqual([]);
  await window.click("Start 3 tasks");
  await window.sees("Imported 3 plans, and left out 302 files");
  expect((await world.api("overview")).tasks.map(({ title }) => title).sort()).toEqual(["Cart", "Late", "Odd"]);
});

test("every way of starting work says that its base branch is behind", async () => {
  const world = worldWithWriter();
  world.commit({ ".coppice/pipelines/one.json": JSON.stringify({ steps: [{ id: "write", prompt: "Write" }] }) });
  world.git("switch", "-qc", "ahead");
  world.commit({ "one.txt": "1\n" });
  world.commit({ "two.txt": "2\n" });
  world.git("switch", "-q", "main");
  world.git("remote", "add", "origin", world.repo);
  world.git("update-ref", "refs/remotes/origin/main", "ahead");
  world.git("branch", "--set-upstream-to=origin/main");
  const window = await openWindow(world);
  for (const form of ["New task", "Import plans", "Run pipeline"]) {
    await window.command(form);
    await window.sees("main is 2 commits behind origin/main", "[role=dialog]");
    await window.choose("Base branch", "ahead");
    await window.until("the notice to go", async () => !(await window.texts("[role=dialog]"))[0].includes("behind"));
    await window.press("Escape");
    await window.seesNo("[role=dialog]");
  }
});

test("a task started in a package of a monorepo names its folder", async () => {
  const world = worldWithWriter();
  world.commit({ "apps/web/package.json": "{}\n" });
  await world.run(["new", "Web", "--prompt", "Do it"], { cwd: `${world.repo}/apps/web` });
  const window = await openWindow(world);
  await window.sees("in apps/web", ".task-header");
});
