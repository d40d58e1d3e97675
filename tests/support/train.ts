// Many tasks in review, and counts of what it costs to land them. The benchmarks use these too.

import fs from "node:fs";
import { gate, PLAN_NUMBER } from "./agents.ts";
import { which } from "./world.ts";

/** A file that a script adds a line to each time it runs. */
export function counter(world, name) {
  const file = world.write(`${world.root}/count-${name}`, "");
  const lines = () => world.read(file).split("\n").filter(Boolean);
  return {
    file,
    tick: `echo run >>${file}`,
    lines,
    count: () => lines().length,
    reset: () => void fs.truncateSync(file),
  };
}

/** Runs `count` plans with an agent made of `script`, where $n is the plan's number. Returns them, in review. */
export async function inReview(world, count, { script = "echo $n >file-$n", check = "", more = [] } = {}) {
  world.plans(count);
  world.agent("worker", `${PLAN_NUMBER}\n${script}`);
  const options = [...(check ? ["--check", check] : []), ...more];
  const { batch } = await world.json("run", "plans", "--agent", "worker", "--max-parallel", "5", ...options);
  const tasks = await world.json("wait", batch.id);
  const stray = tasks.find(({ state }) => state !== "review");
  if (stray) throw new Error(`${stray.name} is ${stray.state}: ${stray.reason}`);
  return tasks;
}

export const ids = (tasks) => tasks.map(({ id }) => id);

/** Keeps an agent at work, so that nothing is checked ahead of its approval. */
export async function keepBusy(world) {
  const door = gate(world, "busy-gate");
  world.agent("busy", `echo working; ${door.wait}`);
  const task = await world.task("Busy", "busy");
  await world.untilTask(task, { alive: true });
  return { task, finish: door.open };
}

/** Waits until none of the tasks is on its way anywhere, and returns them. */
export function settled(world, some) {
  return world.until(({ tasks }) => {
    const now = some.map(({ id }) => tasks.find((task) => task.id === id));
    return now.every(({ state }) => ["review", "landed", "failed"].includes(state)) && now;
  });
}

/** Puts a git on the world's PATH that lists its calls. The engine must be started after this. */
export function countGit(world) {
  const calls = counter(world, "git");
  fs.rmSync(`${world.bin}/git`);
  world.write(
    `${world.bin}/git`,
    `#!/bin/sh\necho "$*" | tr '\\n' ' ' >>${calls.file}\necho >>${calls.file}\nexec ${which("git")} "$@"\n`,
    0o755,
  );
  return calls;
}
