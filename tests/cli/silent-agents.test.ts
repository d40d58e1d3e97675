// Agents that say nothing of themselves, or do nothing.

import { expect, test } from "vitest";
import { itemOf } from "../support/clis.ts";
import { World } from "../support/world.ts";

test.each(["interactive", "print"])("a custom agent's Y/N prompt is answered from the inbox: %s", async (mode) => {
  const world = new World();
  world.agent(
    "shy",
    'read -rp "Overwrite it? [Y/n] " reply; echo "$reply" >reply; coppice report --summary Asked',
    mode,
  );
  const task = await world.task("Shy", "shy");
  const item = await itemOf(world, "dialog");
  expect(item).toMatchObject({ text: expect.stringContaining("Overwrite it?"), options: ["y", "n"] });
  await world.text("answer", String(item.id), "n");
  expect(world.read(`${(await world.untilTask(task, { state: "review" })).worktree}/reply`)).toBe("n\n");
});

test("a plan's task that changed nothing comes to the human with its words, and is done only when they say so", async () => {
  const world = new World();
  world.agent("idler", 'coppice report --summary "It is there already."');
  world.plans(1);
  world.write("plans/1.2-next.md", "# 1.2 Next\n\nDepends on: 1.1\n\nBuild on it.\n");
  const { tasks } = await world.json("run", "plans/", "--agent", "idler");
  const item = await itemOf(world, "idle");
  expect(item.text).toMatch(/without changing anything.*It is there already\./s);
  expect(await world.json("show", tasks[1].id)).toMatchObject({ state: "queued", run: 0 });
  await world.text("answer", String(item.id), "2");
  await world.untilTask(tasks[0], { state: "done" });
  await itemOf(world, "idle", tasks[1]);
});
