import { expect } from "vitest";

/** Runs a print-mode agent made of `script`, and returns its task once that is in review. */
export async function submitted(world, name, script, ...more) {
  world.agent(name, script);
  const task = await world.task(name, name, "--follow", ...more);
  expect(task.state, task.reason).toBe("review");
  return task;
}

export async function landed(world, name, script, ...more) {
  const [task] = await world.json("approve", (await submitted(world, name, script, ...more)).id, "--follow");
  return task;
}

/** Runs a print-mode agent made of `script` once, expects its work to be refused, and returns its task. */
export async function refused(world, name, script, ...more) {
  await world.text("config", "check_retries", "0");
  world.agent(name, script);
  const task = await world.task(name, name, "--follow", ...more);
  expect(task.state, task.reason).toBe("failed");
  return task;
}

/** The paths that a task's submission changes. */
export const changedBy = async (world, task) => (await world.json("diff", task.id)).files.map(({ path }) => path);
