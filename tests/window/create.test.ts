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
  await window.sees("After 2-base", ".plan-list");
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
