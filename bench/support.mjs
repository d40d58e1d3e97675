// What the workloads share: scratch machines from the tests' harness, timing, and reading /proc.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { runnerImport } from "vite";

export const load = async (file) => (await runnerImport(`${import.meta.dirname}/../tests/support/${file}`)).module;
export const { BUILD, COPPICE, World, which } = await load("world.ts");
export const { processesOf, peakMemory, contentOf } = await load("processes.ts");
export const { counter, countGit, ids, inReview, keepBusy, settled } = await load("train.ts");
export const { lendNpm } = await load("npm.ts");
export const { openWindow } = await load("window.ts");
export const { eventually, startDisplay, startSession } = await load("window-driver.ts");

export const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** Runs `work` on a new world whose repository has `files` files, and then removes it. */
export async function inWorld(files, work) {
  const undo = [];
  const cleanUp = (step) => undo.unshift(step);
  try {
    const world = new World({ cleanUp });
    for (const tool of ["xargs", "flock", "tmux"]) fs.symlinkSync(which(tool), `${world.bin}/${tool}`);
    for (let n = 0; n < files; n++) world.write(`src/${n % Math.ceil(files / 50)}/${n}.txt`, `line ${n}\n`.repeat(40));
    world.git("add", "-A");
    world.git("-c", "gc.auto=0", "commit", "-qm", "Add files", "--allow-empty");
    world.git("gc", "-q");
    return await work(world, cleanUp);
  } finally {
    for (const step of undo) await step();
  }
}

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export async function shell(world, script) {
  const [code] = await once(
    spawn("bash", ["-ec", script], { cwd: world.repo, env: world.env, stdio: "inherit" }),
    "exit",
  );
  if (code !== 0) throw new Error(`The script failed: ${script}`);
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs each in turn, round after round. Each gives a number or an object of numbers; so do their medians. */
export async function alternate(contenders, rounds = ROUNDS) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, run] of contenders.entries()) results[index].push(await run());
  const ofKey = (runs) => (key) => [key, median(runs.map((run) => run[key]))];
  return results.map((runs) =>
    typeof runs[0] === "number" ? median(runs) : Object.fromEntries(Object.keys(runs[0]).map(ofKey(runs))),
  );
}

/** The processes' proportional memory, in MB. */
export function pss(processes) {
  const own = ({ pid }) => Number(fs.readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss:\s*(\d+)/m)[1]);
  return processes.reduce((sum, process) => sum + own(process), 0) / 1024;
}

/** The CPU time that a process has used itself, in seconds. Linux counts it in hundredths. */
export function cpuSeconds(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** Nanoseconds on a CPU, over all threads. */
export const cpuNanoseconds = (processes) =>
  processes
    .flatMap(({ pid }) => fs.readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}/schedstat`))
    .reduce((sum, file) => sum + Number(fs.readFileSync(file, "utf8").split(" ")[0]), 0);

/** Prints one row. `most` is the target for the ratio or, with no baseline, for the figure. */
export function report(work, figure, baseline, unit, most) {
  const show = (value) => (value === undefined ? "" : `${Number(value.toPrecision(3))} ${unit}`.trim());
  const isAbsolute = baseline === undefined || most?.figure !== undefined;
  const measure = isAbsolute ? figure : figure / baseline;
  const limit = most?.figure ?? most;
  const target =
    limit === undefined
      ? ""
      : `${measure <= limit ? "meets" : "MISSES"} ${limit}${isAbsolute ? ` ${unit}` : "x"}`.trim();
  console.log(
    `| ${work} | ${show(figure)} | ${show(baseline)} | ${baseline ? `${(figure / baseline).toFixed(2)}x` : ""} | ${target} |`,
  );
}
