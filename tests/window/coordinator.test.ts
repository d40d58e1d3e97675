import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

test("the sample's workers are under their coordinator, and carry on when it is closed", async () => {
  const world = new World();
  const window = await openWindow(world, { args: [] });
  await window.sees("scripted agent");
  await window.click("Try the sample project");
  await window.sees("Coordinator", "[role=treeitem][aria-level='1']");
  await window.sees("", "[role=treeitem][aria-level='2']");

  world.repo = (await world.api("projects"))[0].path;
  const { tasks } = await world.api("overview");
  const coordinator = tasks.find(({ role }) => role === "coordinator");
  const workers = tasks.filter(({ parent }) => parent === coordinator.id);
  expect(workers.length).toBeGreaterThan(3);
  await window.sees(workers[0].title, "[role=treeitem][aria-level='2']");

  await window.click("More actions");
  await window.click("Close the task");
  await window.sees("Batch ·", "[role=treeitem][aria-level='1']");
  await window.sees("1 closed", "[role=tree]");
  await window.sees(workers[0].title, "[role=treeitem][aria-level='2']");
  expect((await world.api("overview")).tasks.filter(({ parent }) => parent !== null)).toEqual([]);

  await window.until("the toast to slide in", () =>
    window.run(
      () =>
        getComputedStyle(document.querySelector("[data-sonner-toast]")).opacity === "1" &&
        document.getAnimations().length === 0,
    ),
  );
  await window.click("Undo");
  await window.until(
    "the coordinator to be back",
    async () => !(await window.texts("[role=tree]"))[0].includes("1 closed"),
  );
  expect((await world.json("show", coordinator.id)).state).not.toBe("closed");
  await window.sees("in review", "[role=tree]");
});
