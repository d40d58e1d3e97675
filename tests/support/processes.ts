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

/** The process that has the lock of the task's first run open. */
export function holderOf(world, task) {
  const lock = `${world.home}/tasks/${task.id}/run-1/lock`;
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
