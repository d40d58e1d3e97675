// Pieces for tests of batches, gates and pipelines.

import fs from "node:fs";
import { ROOT, World } from "./world.ts";

/** Defines `sh`, an agent that runs the line of its prompt that starts with `$ `. `judge` is bash for a judge. */
export function shellAgent(world, judge) {
  world.agent("sh", `eval "$(sed -n 's/^\\$ //p' "$1")"`, "print", "reports_cost = true");
  world.config('default_agent = "sh"');
  if (judge) world.agent("judge", judge);
}

/** A task for that agent. */
export const job = (title, script, more = {}) => ({ title, prompt: `$ ${script}`, ...more });

/** Starts a batch from a file, as a person does, and returns the reply. */
export const spawn = (world, request, ...more) =>
  world.json("spawn", world.write(`${world.root}/batch.json`, JSON.stringify(request)), ...more);

/** Waits until nothing is at work and nothing is left to clear away. Returns the tasks by title. */
export async function settled(world) {
  await world.run(["wait"]);
  const isSpent = (task) =>
    ["judge", "loser", "piece"].includes(task.purpose) || (task.read_only && task.state === "done");
  const { tasks } = await world.until(
    (now) => now.tasks.every((task) => !(isSpent(task) && task.worktree && task.run)) && now,
  );
  return Object.fromEntries(tasks.map((task) => [task.title, task]));
}

export const states = (tasks) => Object.fromEntries(Object.values(tasks).map((task) => [task.title, task.state]));

export const worktrees = (world) =>
  world
    .git("worktree", "list")
    .split("\n")
    .filter((line) => line.includes("/worktrees/"));

export function pipeline(world, definition, ...more) {
  return world.json("pipeline", "run", world.write(`${world.root}/run.json`, JSON.stringify(definition)), ...more);
}

/** Waits for a run to end, and returns it with the steps that it visited. */
export async function ended(world, { id }) {
  await world.text("wait");
  const run = await world.json("pipeline", "show", id);
  return {
    ...run,
    ...run.progress,
    trail: run.visits.map((visit) => visit.governor ?? run.steps[visit.step].id).join(" "),
  };
}

/** A world whose repository is the example project. */
export async function exampleShop(world = new World()) {
  fs.cpSync(`${ROOT}/examples/shop`, world.repo, { recursive: true });
  world.git("add", "-A");
  world.git("commit", "-qm", "Start");
  await world.text("trust");
  return world;
}
