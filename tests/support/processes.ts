// Looks at the processes that a test's own agents started.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** Waits until a file has something in it. */
export function contentOf(file) {
  return new Promise((resolve) => {
    const look = () => {
      const text = fs.existsSync(file) && fs.readFileSync(file, "utf8");
      if (!text) return;
      watcher.close();
      resolve(text);
    };
    const watcher = fs.watch(path.dirname(file), look);
    look();
  });
}

export const pidFrom = async (file) => Number(await contentOf(file));

/** The process that has the lock of the task's first run open, or of another of its records. */
export function holderOf(world, task, record = "run-1") {
  const lock = `${world.home}/tasks/${task.id}/${record}/lock`;
  const holds = (pid) => {
    try {
      return fs.readdirSync(`/proc/${pid}/fd`).some((fd) => fs.readlinkSync(`/proc/${pid}/fd/${fd}`) === lock);
    } catch {
      return false;
    }
  };
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name) && holds(name));
  if (pids.length !== 1) throw new Error(`Expected one holder, and found ${pids.length}`);
  return Number(pids[0]);
}

/** The processes that the world's own commands started, which all have its variable. */
export function processesOf(world) {
  const read = (pid) => {
    const variables = fs.readFileSync(`/proc/${pid}/environ`, "utf8");
    if (!variables.includes(`WORLD=${world.root}\0`)) return [];
    const files = fs
      .readdirSync(`/proc/${pid}/fd`)
      .flatMap((fd) => attempt(() => [fs.readlinkSync(`/proc/${pid}/fd/${fd}`)]));
    return [{ pid: Number(pid), variables, files, argv: fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0") }];
  };
  return fs
    .readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => attempt(() => read(pid)));
}

/** A process may end while it is being looked at. */
function attempt(look) {
  try {
    return look();
  } catch {
    return [];
  }
}

/** The most memory that a process has had, in MB. */
export const peakMemory = (pid) =>
  Number(fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]) / 1024;
