import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

const TOP = "[role=treeitem][aria-level='1']";
const BENEATH = "[role=treeitem][aria-level='2']";

test("the sample's workers are under their coordinator, and carry on when it is closed", async () => {
  const world = new World();
  const window = await openWindow(world, { args: [] });
  await window.sees("scripted agent");
  await window.click("Try the sample project");
  await window.sees("Coordinator", TOP);

  // A paused queue, and a worker that waits for the human, hold the tree still.
  world.repo = (await world.api("projects"))[0].path;
  const asker = await world.until(({ tasks, inbox }) => {
    const question = inbox.find((item) => item.kind === "question" && !item.for_parent);
    return tasks.find(({ id }) => id === question?.task);
  });
  await world.api("set_limits", { of: asker.batch, paused: true });
  await window.sees(asker.title, BENEATH);
  await window.click("Workers");
  await window.find("Resume the queue");

  await window.click("More actions");
  await window.click("Close task");
  await window.sees("Batch ·", TOP);
  await window.sees("Closed", ".task-header");
  await window.sees(asker.title, BENEATH);
  expect((await world.api("overview")).tasks.filter(({ parent }) => parent !== null)).toEqual([]);

  await window.until("the toast to slide in", () =>
    window.run(() => {
      const { opacity } = getComputedStyle(document.querySelector("[data-sonner-toast]"));
      return opacity === "1" && document.getAnimations().length === 0;
    }),
  );
  await window.click("Undo");
  await window.until(
    "the coordinator to be back",
    async () => (await world.json("show", asker.parent)).state !== "closed",
  );

  await world.api("set_limits", { of: asker.batch, paused: false });
  await window.click("Inbox");
  // Other plans may have asked meanwhile, and come before this one.
  await window.click("List them all");
  await window.click(asker.title, ".queue-list button");
  await window.sees(asker.title, "main h1");
  await window.click("", ".options button");
  await world.untilTask(asker, { state: "review" });
});
