// Runs a batch in pods through to landing, while its parts are killed at random. PLANS=49 KILLS=60 makes it the long run.

import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { inState, PLAN_NUMBER } from "../support/agents.ts";
import { power, startDesk, useCluster } from "../support/cluster.ts";
import { dice } from "../support/dice.ts";
import { LONG } from "../support/long.ts";
import { processesOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

const PLANS = Number(process.env.PLANS ?? 4);
const KILLS = Number(process.env.KILLS ?? 8);
const PARALLEL = Math.min(PLANS, Number(process.env.PARALLEL ?? 12));
const STEPS = 5;
/** Each step waits at a gate, and later plans at later gates, so that the work is spread over all the kills. */
const GATES = STEPS * Math.ceil(PLANS / PARALLEL);
const OFTEN = ["engine", "engine", "link", "link", "eviction", "eviction", "holder"];
/** Each of the last two takes many seconds, so only a long run has them. */
const VICTIMS = process.env.KILLS ? [...OFTEN, ...OFTEN, ...OFTEN, ...OFTEN, "api", "node"] : OFTEN;

/** It adds a line for each step, and says so once a call to Coppice has answered, which means a checkpoint. */
function addWorker(world, desk) {
  const say = (what, step) => desk.say(`$n.${what}.$(hostname).${step}`);
  world.agent(
    "worker",
    `${PLAN_NUMBER}; touch file-$n.txt; found=$(wc -l <file-$n.txt); ${say("found", "$found")}
    for step in $(seq $((found + 1)) ${STEPS}); do
      ${desk.wait(`gate-$(((n - 1) / ${PARALLEL} * ${STEPS} + step))`)}; echo $step >>file-$n.txt
      until coppice decisions; do sleep 1; done; ${say("saved", "$step")}
    done`,
  );
}

test("no checkpoint is lost, and no agent runs twice at once", {
  ...LONG,
  timeout: 300_000 + KILLS * 30_000,
}, async () => {
  const [world, desk, roll] = [new World(), await startDesk(), dice(Number(process.env.SEED ?? 1))];
  const cluster = await useCluster(world);
  world.plans(PLANS);
  addWorker(world, desk);
  await world.text(
    "run",
    "plans",
    "--agent",
    "worker",
    "--max-parallel",
    `${PARALLEL}`,
    "--check",
    "true",
    "--sandbox",
    "cluster",
  );
  await desk.hears("gate-1", PARALLEL);

  const [tally, losses, approved] = [{}, {}, new Set()];
  const pick = (list) => list[roll(list.length || 1)];
  const lose = ({ metadata }) => {
    const task = metadata.labels["coppice/task"];
    losses[task] = (losses[task] ?? 0) + 1;
  };
  const running = async () => (await cluster.pods()).filter(({ status }) => status.phase === "Running");
  /** Each returns whether it found something to kill. */
  const kill = {
    engine: async () => process.kill((await world.json("engine", "status")).pid, "SIGKILL"),
    link() {
      const link = pick(processesOf(world).filter(({ argv }) => argv.includes("exec")));
      return link && process.kill(link.pid, "SIGKILL");
    },
    async eviction() {
      const pod = pick(await running());
      if (!pod) return false;
      lose(pod);
      return cluster.evict(pod);
    },
    async holder() {
      const pod = pick(await running());
      if (!pod) return false;
      lose(pod);
      const script = "kill -KILL $(ps -o pid,args | awk '/coppice hol[d]/ { print $1 }')";
      await cluster.kubectl("exec", pod.metadata.name, "-c", "agent", "--", "sh", "-c", script);
      return true;
    },
    async api() {
      await power("api", "off");
      return power("api", "on");
    },
    async node() {
      const node = pick(["node1", "node2"]);
      await power(node, "off");
      await power(node, "on");
      for (const task of await world.json("list")) losses[task.id] = (losses[task.id] ?? 0) + 1;
      return true;
    },
  };
  /** Does what the human would. */
  async function tend(tasks) {
    for (const task of inState(tasks, "failed")) {
      expect(task.reason).toMatch(/lost 4 pods in a row|pods keep being lost/);
      await world.text("resume", task.id);
    }
    for (const task of tasks.filter(({ id }) => approved.has(id))) expect(task.state, task.reason).toMatch(/^land/);
    const ready = inState(tasks, "review").map(({ id }) => id);
    if (ready.length) await world.text("approve", ...ready);
    for (const id of ready) approved.add(id);
  }

  for (let kills = 0; kills < KILLS; ) {
    // The last gate opens while kills remain, so that some hit checks and landings.
    for (let gate = 1; gate <= 1 + (1.5 * GATES * kills) / KILLS; gate++) desk.open(`gate-${gate}`);
    await tend(await world.json("list"));
    await pause(roll(100 * PLANS + 1000));
    // Each kind is first tried until it has worked, so one that never works fails the test.
    const victim = OFTEN.find((kind) => !tally[kind]) ?? pick(VICTIMS);
    const killed = Promise.resolve().then(kill[victim]);
    // A process or a pod may have ended by itself a moment before.
    if (!(await (OFTEN.includes(victim) ? killed.catch(() => false) : killed))) continue;
    tally[victim] = (tally[victim] ?? 0) + 1;
    kills++;
  }
  const tasks = await world.until(async ({ tasks }) => {
    await tend(tasks);
    return inState(tasks, "landed").length === PLANS && tasks;
  });

  const lines = Array.from({ length: STEPS }, (_, step) => `${step + 1}\n`).join("");
  for (const [index, task] of tasks.entries()) {
    expect(world.read(`file-${index + 1}.txt`)).toBe(lines);
    const said = desk.heard.filter((word) => word.startsWith(`${index + 1}.`)).map((word) => word.split("."));
    let [current, saved] = [undefined, 0];
    for (const [, what, pod, step] of said) {
      if (what === "found") current = pod;
      expect(pod).toBe(current);
      expect(Number(step)).toBeGreaterThanOrEqual(saved);
      saved = Number(step);
    }
    expect(said.filter(([, what]) => what === "found").length).toBeLessThanOrEqual(1 + (losses[task.id] ?? 0));
  }
  expect(Number(world.git("rev-list", "--count", "main"))).toBe(1 + PLANS);
  expect(world.git("fsck", "--strict", "--no-dangling")).toBe("");
  await cluster.untilEmpty();
  if (process.env.KILLS) console.log(JSON.stringify(tally), `${tasks.reduce((sum, { run }) => sum + run, 0)} runs`);
});
