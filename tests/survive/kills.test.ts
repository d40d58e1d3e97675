// Runs 49 plans through to landing in trains, while processes are killed at random. KILLS=2000 makes it the long run.

import { spawn } from "node:child_process";
import fs from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { PLAN_NUMBER } from "../support/agents.ts";
import { dice } from "../support/dice.ts";
import { isAlive, processesOf } from "../support/processes.ts";
import { startDisplay } from "../support/window-driver.ts";
import { BUILD, World } from "../support/world.ts";

const KILLS_A_ROUND = 50;
const ROUNDS = Math.ceil(Number(process.env.KILLS ?? KILLS_A_ROUND) / KILLS_A_ROUND);
const FIRST_SEED = Number(process.env.SEED ?? 1);
const VICTIMS = ["engine", "engine", "engine", "engine", "holder", "holder", "holder", "coordinator", "mcp", "window"];

/** Each worker logs how many are at work as it starts, by their own account, then waits for the test. */
function setUp() {
  const world = new World();
  world.plans(49);
  fs.mkdirSync(`${world.root}/at-work`);
  world.agent(
    "worker",
    `${PLAN_NUMBER}; echo $$ >"$WORLD/at-work/$$"; at_work=0
    for pid in $(ls "$WORLD/at-work"); do grep -qs '^State:.[^Z]' /proc/$pid/status && test -e "$WORLD/at-work/$pid" && at_work=$((at_work + 1)); done
    echo "$COPPICE_TASK $at_work" >>"$WORLD/starts"
    until [ $n -le $(cat "$WORLD/allowed") ]; do sleep 0.1; done
    echo $n >file-$n.txt; rm "$WORLD/at-work/$$"
    if ((n % 2)); then until coppice report; do :; done; fi`,
  );
  world.agent("lead", `exec node ${import.meta.dirname}/coordinator.mjs`);
  return world;
}

test.each(Array.from({ length: ROUNDS }, (_, round) => FIRST_SEED + round))(
  "nothing is lost or done twice (seed %i)",
  async (seed) => {
    const [world, roll, display] = [setUp(), dice(seed), await startDisplay(1024, 700)];
    const allow = (plans) =>
      fs.renameSync(world.write(`${world.root}/allowed.new`, `${plans}`), `${world.root}/allowed`);
    const openWindow = () =>
      spawn(`${BUILD}/coppice-app`, [world.repo], {
        env: { ...world.env, DISPLAY: display.name, DBUS_SESSION_BUS_ADDRESS: "disabled:", NO_AT_BRIDGE: "1" },
        stdio: "ignore",
      });
    let window = openWindow();
    onTestFinished(() => {
      window.kill("SIGKILL");
      display.stop();
    });
    allow(0);
    // It takes long enough to be caught by a kill, and lists the files that it has passed.
    const check = 'sleep 0.1; echo $(LC_ALL=C ls) >>"$WORLD/passed"';
    const lead = await world.task("Lead", "lead", "--coordinator", "--check", check);

    const [approved, tally, holderKills] = [new Set(), {}, {}];
    const number = (task) => Number(task.title.match(/\d+ /)[0]);
    const isWithheld = (task) => number(task) % 7 === 0;
    /** Does what the human would. Returns the workers. */
    async function tend() {
      const { code, stdout } = await world.run(["list", "--json"]);
      const tasks = code === 0 ? JSON.parse(stdout) : [];
      for (const task of tasks) {
        if (task.id !== lead.id) expect(task.state === "failed" && !holderKills[task.id], task.reason).toBe(false);
        if (approved.has(task.id)) expect(task.state, task.reason).toMatch(/^land/);
        if (task.state === "failed") await world.run(["resume", task.id]);
      }
      const ready = tasks.filter((task) => task.state === "review" && !isWithheld(task)).map(({ id }) => id);
      // Several at a time make a train.
      const isDue = ready.length >= 3 || tasks.every(({ state }, index) => index === 0 || state !== "running");
      if (ready.length && isDue && (await world.run(["approve", ...ready])).code === 0)
        for (const id of ready) approved.add(id);
      return tasks.slice(1);
    }

    for (let kills = 0; kills < KILLS_A_ROUND; ) {
      allow(kills);
      await tend();
      await pause(roll(150));
      const [victim, processes] = [VICTIMS[roll(VICTIMS.length)], processesOf(world)];
      const told = JSON.parse((world.exists(`${world.root}/pids`) && world.read(`${world.root}/pids`)) || "{}");
      const holders = processes.filter(({ argv }) => argv[1] === "hold");
      const holder = holders[roll(holders.length || 1)];
      const engine = async () => JSON.parse((await world.run(["engine", "status", "--json"])).stdout).pid;
      const pid = victim === "engine" ? await engine() : { ...told, holder: holder?.pid, window: window.pid }[victim];
      if (!processesOf(world).some((own) => own.pid === pid)) continue;
      const task = victim === "holder" && holder.files.join().match(/tasks\/(\w+)\/run-/)?.[1];
      // It is not yet known whose a holder is while it starts.
      if (victim === "holder" && !task && !holder.files.join().includes("/cmd/")) continue;
      if (task) holderKills[task] = (holderKills[task] ?? 0) + 1;
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        continue;
      }
      if (pid === window.pid) window = openWindow();
      tally[victim] = (tally[victim] ?? 0) + 1;
      kills++;
    }

    const hasSettled = (task) => task.state === (isWithheld(task) ? "review" : "landed");
    const workers = await world.until(async () => {
      const tasks = await tend();
      return tasks.length === 49 && tasks.every(hasSettled) && tasks;
    });
    const landed = workers.filter((task) => !isWithheld(task));
    expect(world.git("ls-tree", "--name-only", "main").split("\n").sort()).toEqual(
      ["README.md", ...landed.map((task) => `file-${number(task)}.txt`)].sort(),
    );
    expect(Number(world.git("rev-list", "--count", "main"))).toBe(1 + landed.length);
    const passed = world.read(`${world.root}/passed`).split("\n");
    for (const moved of world.git("reflog", "--format=%H", "main").split("\n").slice(0, -1))
      expect(passed).toContain(world.git("ls-tree", "--name-only", moved).replaceAll("\n", " "));
    const starts = world
      .read(`${world.root}/starts`)
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    expect(Math.max(...starts.map(([, atWork]) => Number(atWork)))).toBeLessThanOrEqual(5);
    for (const { id, run } of workers) {
      expect(starts.filter(([task]) => task === id).length).toBeLessThanOrEqual(run);
      expect(run).toBeLessThanOrEqual(1 + (holderKills[id] ?? 0));
    }

    window.kill("SIGKILL");
    await world.text("engine", "start");
    await world.text("close", lead.id, ...workers.map(({ id }) => id));
    expect(world.git("fsck", "--strict", "--no-dangling")).toBe("");
    expect(world.git("status", "--porcelain", "--untracked-files=no")).toBe("");
    expect(world.git("worktree", "list").split("\n")).toHaveLength(1);
    expect(world.git("branch", "--format=%(refname:short)").split("\n").sort()).toEqual(
      ["main", lead.branch, ...workers.map(({ branch }) => branch)].sort(),
    );
    const isLeft = ({ pid, argv, variables }) =>
      (argv[1] === "hold" || variables.includes("COPPICE_TASK=")) && isAlive(pid);
    expect(
      processesOf(world)
        .filter(isLeft)
        .map(({ argv }) => argv),
    ).toEqual([]);
    if (process.env.KILLS) console.log(seed, JSON.stringify(tally));
  },
  600_000,
);
