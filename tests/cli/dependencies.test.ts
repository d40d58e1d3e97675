import fs from "node:fs";
import { expect, test } from "vitest";
import { PLAN_NUMBER } from "../support/agents.ts";
import { inTerminal } from "../support/terminal.ts";
import { World } from "../support/world.ts";

const plan = (n, front = "") => `${front && `---\n${front}\n---\n`}# Step ${n}\n\nWrite file ${n}.\n`;

function worldWithWorker() {
  const world = new World();
  world.agent(
    "worker",
    `${PLAN_NUMBER}; test ! -e "$WORLD/fail-$n" || exit 1; files=$(echo *.txt); echo "$files" >$n.txt`,
  );
  return world;
}

test("a task starts once those it comes after have landed, from the new tip", async () => {
  const world = worldWithWorker();
  world.write("plans/1.1-a.md", plan(1));
  world.write("plans/1.2-b.md", plan(2, "After: [1.1, 1.0]"));
  world.write("plans/1.0-old.md", plan(0, "status: Done"));
  const { tasks, skipped } = await world.json("run", "plans", "--agent", "worker");
  expect(skipped).toMatchObject([{ path: "plans/1.0-old.md", reason: "marked as done" }]);
  const third = await world.json(
    "new",
    "Third",
    "--prompt",
    "Write file 3.",
    "--agent",
    "worker",
    "--after",
    tasks[1].id,
  );

  await world.untilTask(tasks[0], { state: "review" });
  expect(await world.json("show", tasks[1].id)).toMatchObject({
    state: "queued",
    reason: "waiting for step-1 to land",
  });
  for (const task of [...tasks, third])
    await world.text("approve", (await world.untilTask(task, { state: "review" })).id, "--follow");
  expect(world.read("3.txt")).toBe("1.txt 2.txt\n");
  expect((await world.json("run", "plans", "--agent", "worker")).skipped.map(({ reason }) => reason)).toContain(
    "done: it has landed",
  );
});

test("a failed dependency blocks its dependants visibly, until it is mended", async () => {
  const world = worldWithWorker();
  const marker = world.write(`${world.root}/fail-1`, "");
  world.write("plans/a.md", plan(1));
  world.write("plans/b.md", plan(2, "after: a.md"));
  const { tasks } = await world.json("run", "plans", "--agent", "worker");
  await world.untilTask(tasks[0], { state: "failed" });
  expect(await world.text("list")).toContain("blocked: it comes after step-1, whose state is failed");
  expect(await world.json("inbox")).toMatchObject([{ kind: "failed", unblocks: 1 }]);
  expect(await world.fails("wait")).toContain("blocked");

  fs.rmSync(marker);
  await world.text("resume", tasks[0].id);
  await world.text("approve", (await world.untilTask(tasks[0], { state: "review" })).id);
  await world.untilTask(tasks[1], { state: "review" });
});

test.each([
  ["after: b", "cycle: plans/a.md → plans/b.md → plans/a.md"],
  ["after: ghost", "plans/a.md comes after `ghost`, which is not a known task or plan"],
])("%s is refused at import, and creates nothing", async (front, cause) => {
  const world = worldWithWorker();
  world.write("plans/a.md", plan(1, front));
  world.write("plans/b.md", plan(2, "after: a"));
  expect(await world.fails("run", "plans", "--agent", "worker")).toContain(cause);
  expect(await world.json("list")).toEqual([]);
});

test("with mark_done off, a landed plan's file stays as it is", async () => {
  const world = worldWithWorker();
  world.commit({ "plans/a.md": plan(1) });
  world.write("plans/b.md", plan(2));
  await world.text("config", "project.mark_done", "false");
  await world.text("run", "plans", "--agent", "worker", "--follow");
  await world.text("approve", "--all", "--follow");
  expect([world.read("plans/a.md"), world.read("plans/b.md")]).toEqual([plan(1), plan(2)]);
});

test("a plan that is done does not need its agent", async () => {
  const world = new World();
  world.agent("worker", "true");
  world.write("plans/a.md", plan(1, "status: done\nagent: absent"));
  world.write("plans/b.md", plan(2, ""));
  expect(await world.json("run", "plans", "--agent", "worker")).toMatchObject({
    tasks: [{ plan: "plans/b.md" }],
    skipped: [{ reason: "marked as done" }],
  });
});

test("someone who follows in a terminal is let go when the rest wait for their review, and a script is not", async () => {
  const world = worldWithWorker();
  world.write("plans/1.1-a.md", plan(1));
  world.write("plans/1.2-b.md", plan(2, "after: [1.1]"));
  world.write("plans/1.3-c.md", plan(3, "after: [1.2]"));
  await world.text("run", "plans", "--agent", "worker");
  const terminal = await inTerminal(world, "wait --follow");
  expect(await terminal.shows("exit 0")).toContain("waiting for your approvals. Run `coppice review`.");
  expect(await world.fails("wait", "--follow", "--timeout", "1")).toContain("Timed out");
});
