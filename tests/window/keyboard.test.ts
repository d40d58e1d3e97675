import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

test("from the first screen to landed work, by keyboard alone", async () => {
  const world = new World();
  world.plans(1);
  world.config('default_agent = "writer"');
  world.agent(
    "writer",
    `coppice ask "Which colour?" --option Red --option Blue > colour.txt; echo "Name it:"; read name; echo "$name" > name.txt`,
  );
  world.commit({ ".coppice/project.toml": 'check = "test -s name.txt"\n' });
  const window = await openWindow(world, { args: [] });

  await window.tabTo("Repository path");
  await window.type(`${world.repo}\n`);
  await window.sees("Start work");
  await window.press("p");
  await window.find("Start 1 task");
  await window.press("Control+Enter");
  await window.find("Trust and start");
  await window.tabTo("Trust and start");
  await window.press("Enter");

  await window.sees("1 needs you", ".header");
  await window.press("i");
  await window.find("", ".options button");
  await window.press("2");
  await window.sees("Nothing needs you");
  await window.press("t", "j");
  await window.terminalShows("Name it:");
  await window.sees("", "[data-standing=live]");
  await window.press("Enter");
  await window.sees("", ".xterm :focus");
  await window.type("Sky\n");

  await window.sees("1 to review", ".header");
  await window.press("Control+Shift+l", "r");
  await window.sees("Sky", ".diff-line");
  await window.find("Approve");
  await window.press("Control+Enter");
  await window.sees("1 of 1 landed", ".header");
  expect([world.git("show", "main:colour.txt"), world.git("show", "main:name.txt")]).toEqual(["Blue", "Sky"]);
});
