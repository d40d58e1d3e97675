import { expect, test } from "vitest";
import { eventually, isRunning, openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

/** The rows' words, without what a working agent is doing and for how long. */
const ROWS = "[role=treeitem] p:first-child, [role=treeitem]:not(:has(.elapsed)) p";

/** Three plans, one at a time, under an engine that the window hosts. Each agent waits for a line. */
async function busyWindow() {
  const world = new World();
  world.plans(3);
  world.agent(
    "waiter",
    `echo $$ > "$WORLD/agent.pid"; echo "agent $$ waits"; read line; echo "$line" > "$COPPICE_TASK.txt"`,
  );
  const window = await openWindow(world);
  await window.sees("Start work");
  expect((await world.json("engine", "status")).pid).toBe(window.pid);
  await world.text("run", "plans", "--agent", "waiter", "--max-parallel", "1");
  await window.click("1.1 Step");
  await window.terminalShows("waits");
  return { world, window, agent: Number(world.read(`${world.root}/agent.pid`)) };
}

test("after the app is killed, the same tasks, queue, screen and draft are there", async () => {
  const { world, window, agent } = await busyWindow();
  await window.focusTerminal();
  await window.type("half a line");
  await window.terminalShows("half a line");
  const tree = await window.texts(ROWS);
  await window.press("Control+Shift+l", "n");
  await window.fill("Prompt", "An unsent thought");
  await eventually("the draft to be saved", () =>
    world.read(`${world.home}/window.json`).includes("An unsent thought"),
  );
  await window.kill();

  const again = await openWindow(world, { args: [] });
  await again.terminalShows(`agent ${agent} waits`);
  await again.terminalShows("half a line");
  expect(await again.texts(ROWS)).toEqual(tree);
  await again.focusTerminal();
  await again.type(", and the rest\n");
  const task = await world.until(({ tasks }) => tasks.find(({ state }) => state === "review"));
  expect(world.read(`${task.worktree}/${task.id}.txt`)).toBe("half a line, and the rest\n");

  await again.press("Control+Shift+l", "n");
  await again.find("Prompt", "textarea");
  expect(await again.run(() => document.querySelector("[aria-label=Prompt]").value)).toBe("An unsent thought");
});

test("quitting can be cancelled, or leave the queue running without the window", async () => {
  const { world, window, agent } = await busyWindow();
  await window.press("Control+Shift+q");
  await window.click("Cancel");
  await window.seesNo("[role=dialog]");
  await window.press("Control+Shift+q");
  await window.click("Keep running");
  await window.exited();

  // Unlike the CLI, this starts no engine of its own.
  const { tasks } = await world.api("overview");
  expect(isRunning(agent)).toBe(true);
  (await world.attach(tasks[0])).type("done\r");
  await world.untilTask(tasks[1], { state: "running", alive: true });
});

test("quitting can stop everything", async () => {
  const { world, window, agent } = await busyWindow();
  await window.press("Control+Shift+q");
  await window.click("Stop all");
  await window.exited();
  expect(isRunning(agent)).toBe(false);
  expect((await world.json("list")).map(({ state }) => state)).toEqual(["stopped", "stopped", "stopped"]);
});

test("when the engine goes away the window says so, takes over, and keeps a draft and the terminal", async () => {
  const world = new World();
  world.agent("echo", `echo listening; while read line; do echo "heard $line"; done`, "interactive");
  await world.task("Echo", "echo");
  const window = await openWindow(world);
  await window.terminalShows("listening");

  await window.press("n");
  await window.fill("Prompt", "Half a thought");
  await world.killEngine();
  await window.sees("Reconnecting to Coppice");
  await window.seesNo(".app > .notice");
  expect((await world.api("engine_status")).pid).toBe(window.pid);
  expect(await window.run(() => document.activeElement.value)).toBe("Half a thought");
  await window.press("Escape");
  await window.seesNo("[role=dialog]");
  await window.focusTerminal();
  await window.type("again\n");
  await window.terminalShows("heard again");
});
