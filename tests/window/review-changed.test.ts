// The user's own git, in a task's worktree or on its target, while the window is open.

import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

const CHANGED = "was not approved, because its worktree has changed since it was submitted: greeting.txt";

test("an approval that an edit refuses says so, though the task left the list to be checked", async () => {
  const world = new World();
  world.agent("writer", "echo hello >greeting.txt");
  const check = `grep -q hello greeting.txt || until test -e "${world.root}/go"; do sleep 0.05; done`;
  const task = await world.task("Greet", "writer", "--check", check, "--follow");
  const window = await openWindow(world);
  await window.click("Review");
  await window.sees("hello", ".diff-line.added");

  world.write(`${task.worktree}/greeting.txt`, "fixed\n");
  await window.click("Approve");
  await window.sees("Nothing to review");
  world.write(`${world.root}/go`, "");
  await window.sees("fixed", ".diff-line.added");
  await window.sees(CHANGED, ".decision");
  await window.seesNo("[data-sonner-toast]");

  await window.click("Approve");
  await world.untilTask(task, { state: "landed" });
  expect(world.read("greeting.txt")).toBe("fixed\n");
});

test("the refusal is also shown on the task's own page, with no check to wait for", async () => {
  const world = new World();
  world.agent("writer", "echo hello >greeting.txt");
  const task = await world.task("Greet", "writer", "--follow");
  const window = await openWindow(world);
  await window.click("Changes", "[role=tab]");
  await window.sees("hello", ".diff-line.added");
  world.write(`${task.worktree}/greeting.txt`, "fixed\n");
  await window.click("Approve");
  await world.until(({ tasks }) => tasks[0].state === "review" && tasks[0].submission.number === 2);
  await window.sees(CHANGED, ".decision");
});

test("a refusal that comes when the next task is on screen leads back to its own", async () => {
  const world = new World();
  world.agent("writer", "echo hello >greeting.txt");
  world.agent("other", "echo bye >farewell.txt");
  const check = `grep -q hello greeting.txt || until test -e "${world.root}/go"; do sleep 0.05; done`;
  const task = await world.task("Greet", "writer", "--check", check, "--follow");
  await world.task("Part", "other", "--follow");
  const window = await openWindow(world);
  await window.click("Review");
  await window.sees("Greet", "main h1");

  world.write(`${task.worktree}/greeting.txt`, "fixed\n");
  world.git("-C", task.worktree, "commit", "-qam", "Fix");
  await window.click("Approve");
  await window.sees("Part", "main h1");
  await window.sees(CHANGED, "[data-front=true]");
  world.write(`${world.root}/go`, "");
  await window.sees("2 to review", ".header");
  expect(await window.texts(".decision [role=alert]")).toEqual([]);
  await window.click("Show", "[data-front=true] button");
  await window.sees("fixed", ".diff-line.added");
  await window.sees(CHANGED, ".decision");
});

test("a landing that is reset away is back in Review with its reason, and lands again", async () => {
  const world = new World();
  world.agent("writer", "echo hello >greeting.txt");
  const task = await world.task("Greet", "writer", "--follow");
  const window = await openWindow(world);
  await window.click("Review");
  await window.click("Approve");
  await window.sees("1 landed", ".landings");

  world.git("reset", "-q", "--hard", "HEAD~1");
  await window.sees("main no longer has that change", ".review-view .notice");
  await window.sees("hello", ".diff-line.added");
  await window.sees("0 of 1 landed", ".header");
  await window.seesNo(".landings");
  await window.press("i");
  await window.sees("main no longer has that change", ".inbox-item");
  await window.click("Review it");
  await window.sees("hello", ".diff-line.added");
  await window.click("Approve");
  await world.untilTask(task, { state: "landed" });
  expect(world.read("greeting.txt")).toBe("hello\n");
  await window.press("i");
  await window.sees("Nothing needs you");
});
