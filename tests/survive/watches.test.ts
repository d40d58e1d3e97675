// Watching files when the system refuses, and when a folder goes away.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { COPPICE, needRoot, World, which } from "../support/world.ts";

const LIMIT = "/proc/sys/user/max_inotify_watches";

function worldWithPlan() {
  const world = new World();
  world.agent("worker", "exec sleep 600");
  world.config('default_agent = "worker"');
  world.write("docs/plans/1-step.md", "# Step\n\nWrite a file.\n");
  return world;
}

const untilItem = (world, text) => world.until(({ inbox }) => inbox.some((item) => item.text.includes(text)));

test("a watch that the system refuses is reported, and is set up once there is room", async () => {
  needRoot("give an engine limits of its own");
  const world = worldWithPlan();
  // In a user namespace, the limit is this engine's alone.
  const start = `ulimit -Sn 256 && echo 0 >${LIMIT} && exec ${COPPICE} engine start`;
  execFileSync(which("unshare"), ["--user", "--map-root-user", "sh", "-c", start], { env: world.env });
  const { pid } = await world.json("engine", "status");
  expect(Number(world.read(`/proc/${pid}/limits`).match(/open files\s+(\d+)/)[1])).toBeGreaterThan(256);

  expect((await world.run(["doctor"])).stdout).toMatch(/Could not watch config.toml.*max_user_watches/s);
  expect((await world.run(["run", "docs/plans"])).stderr).toContain("Could not watch config.toml");
  await untilItem(world, "cannot watch plans");
  const [task] = await world.json("list");
  await world.untilTask(task, { alive: true });
  await untilItem(world, "cannot watch its target");
  await expect(world.api("await_changes", { task: task.id, head: "" })).rejects.toThrow("Could not watch");

  execFileSync(which("nsenter"), ["--user", `--target=${pid}`, "sh", "-c", `echo 1000 >${LIMIT}`]);
  await world.until(async ({ inbox }) => inbox.length === 0 && !(await world.run(["doctor"])).stdout.includes("watch"));
  world.write("docs/plans/1-step.md", "# Step\n\nWrite two files.\n");
  await untilItem(world, "+Write two files");
});

test("a plan is still followed after its folder has been replaced, as a checkout of another branch does", async () => {
  const world = worldWithPlan();
  await world.text("run", "docs/plans");
  await world.untilTask((await world.json("list"))[0], { alive: true });
  for (const count of ["two", "three"]) {
    fs.renameSync(`${world.repo}/docs/plans`, `${world.root}/before-${count}`);
    world.write("docs/plans/1-step.md", `# Step\n\nWrite ${count} files.\n`);
    await untilItem(world, `+Write ${count} files`);
  }
});
