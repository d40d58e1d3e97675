// `coppice attach`, run in a real terminal: that of a second Coppice's task.

import fs from "node:fs";
import { expect, test } from "vitest";
import { LISTEN } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { inTerminal } from "../support/terminal.ts";
import { World, which } from "../support/world.ts";

test("attach shows what came before, passes keys on, and leaves the agent running", async () => {
  const world = new World();
  world.agent("agent", `echo "Earlier 日本"\n${LISTEN}`, "interactive");
  const task = await world.task("Task", "agent");
  await world.untilTask(task, { activity: "idle" });
  const terminal = await inTerminal(world, `attach ${task.id}`);
  await terminal.shows("Earlier 日本");
  terminal.type("typed here\r");
  expect(await contentOf(`${world.root}/heard`)).toBe("typed here\n");
  terminal.type("\x1d");
  expect(await terminal.shows("icanon")).toMatch(/Detached; it carries on.\nexit 0[\s\S]* icanon/);
  expect((await world.json("show", task.id)).alive).toBe(true);
});

test("attach --shell opens the human's own shell in the worktree, with its ports", async () => {
  const world = new World();
  world.agent("agent", "touch file");
  const task = await world.task("Task", "agent", "--follow");
  const terminal = await inTerminal(world, `attach ${task.id} --shell`);
  await terminal.shows(/[$#]$/);
  terminal.type('echo "$(basename "$PWD") on $PORT"\r');
  await terminal.shows(`task on ${task.port}`);
  await world.text("close", task.id);
  await terminal.shows("It has ended.");
});

test("what the human stashes in a sandbox's shell is there in the next one", async () => {
  const world = new World();
  fs.symlinkSync(which("bwrap"), `${world.bin}/bwrap`);
  world.agent("agent", "touch file");
  world.config('[sandboxes.box]\nengine = "bubblewrap"');
  const task = await world.task("Task", "agent", "--sandbox", "box", "--follow");
  for (const command of ["echo mine >note; git stash -u", "true", "git stash pop"]) {
    const terminal = await inTerminal(world, `attach ${task.id} --shell`);
    await terminal.shows(/[$#]$/);
    terminal.type(`${command}; exit\r`);
    await terminal.shows("It has ended.");
    expect(world.exists(`${task.worktree}/note`)).toBe(command === "git stash pop");
  }
});
