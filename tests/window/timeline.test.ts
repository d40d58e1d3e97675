import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

test("the timeline follows a task from the queue, through a question, to landing", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("asker", `${door.wait}; coppice ask "Go on?" --option Yes > answer.txt`);
  const window = await openWindow(world);
  await window.click("Timeline");
  await window.sees("Nothing has run yet");
  const bar = () => window.run(() => [...document.querySelectorAll(".lanes [data-phase]")].map((n) => n.dataset.phase));
  const reaches = (phase) => window.until(`the bar to reach ${phase}`, async () => (await bar()).at(-1) === phase);

  const task = await world.task("Export", "asker");
  await reaches("working");
  door.open();
  await reaches("waiting");
  await world.api("answer", { item: (await world.api("overview")).inbox[0].id, answer: "Yes" });
  await reaches("review");
  await world.api("approve", { task: task.id });
  await reaches("checking");
  expect([...new Set(await bar())].slice(0, 3)).toEqual(["queued", "working", "waiting"]);

  await window.click("Export", ".lane");
  await window.sees("Export", "main h1");
});

test("with 1,000 tasks the tree and the timeline draw only what is in view, and reach the last", async () => {
  const world = new World();
  world.agent("waiter", "read");
  await world.text("engine", "start");
  const tasks = Array.from({ length: 1000 }, (_, index) => ({ prompt: `Job ${index + 1}` }));
  await world.api("spawn", { tasks, agent: "waiter", max_parallel: 1 });
  const window = await openWindow(world);

  await window.click("999 queued", "[role=treeitem]");
  await window.sees("Job 5", "[role=treeitem]");
  expect((await window.texts("[role=treeitem]")).length).toBeLessThan(60);
  await window.press("End");
  await window.sees("Job 1000", "main h1");
  await window.sees("Job 1000", "[role=treeitem][aria-selected=true]");
  expect((await window.texts("[role=treeitem]")).length).toBeLessThan(60);

  await window.press("l");
  await window.sees("Job 1", ".lane");
  await window.run(() => document.querySelector(".lanes").focus());
  await window.press("End");
  await window.sees("Job 1000", ".lane[aria-selected=true]");
  expect((await window.texts(".lane")).length).toBeLessThan(60);

  await window.command("Job 777");
  await window.sees("Job 777", "main h1");
  await window.press("f");
  await world.until(({ tasks }) => tasks.find(({ state }) => state === "queued").title === "Job 777");
});
