// Pieces of bash for scripted agents.

import { execFileSync } from "node:child_process";
import fs from "node:fs";

/** Reports a status by OSC 7501. */
export const status = (fields) => `printf '\\033]7501;state=${fields}\\033\\\\'`;

/** Sets $n to the number in the plan's text. */
export const PLAN_NUMBER = `n=$(sed -n 's/^Write file \\([0-9]*\\)\\.$/\\1/p' "$1")`;

/** Appends each line that it is sent to $WORLD/heard, as a well-behaved interactive agent. */
export const LISTEN = `${status("idle")}
while IFS= read -r line; do ${status("working")}; echo "$line" >>"$WORLD/heard"; ${status("done")}; done`;

/** A gate that agents wait at, until the test lets some through. */
export function gate(world, name = "gate") {
  const fifo = `${world.root}/${name}`;
  execFileSync("mkfifo", [fifo]);
  const writer = fs.openSync(fifo, "r+");
  return {
    wait: `read -rn1 <"${fifo}"`,
    waitInSh: `head -c1 "${fifo}"`,
    open: (count = 1) => void fs.writeSync(writer, "x".repeat(count)),
  };
}

/** An agent that writes its plan's file once let through, and logs its start and end. */
export function planWorker(world, mode = "print") {
  const door = gate(world);
  const log = (sign) => `echo "${sign}$n" >>"$WORLD/log"`;
  const finish = mode === "print" ? "" : `coppice report --summary "Wrote $n"\n${LISTEN}`;
  world.agent(
    "worker",
    `${PLAN_NUMBER}\n${log("+")}\necho "at plan $n"\n${door.wait}\necho $n >file-$n.txt\n${log("-")}\n${finish}`,
    mode,
  );
  const entries = () => (world.exists(`${world.root}/log`) ? world.read(`${world.root}/log`).trim().split("\n") : []);
  return {
    ...door,
    started: () => entries().flatMap((entry) => (entry[0] === "+" ? [Number(entry.slice(1))] : [])),
    /** The most that were ever between their start and their end, by their own account. */
    mostAtOnce() {
      let now = 0;
      return Math.max(...entries().map((entry) => (now += entry[0] === "+" ? 1 : -1)));
    },
  };
}

export const inState = (tasks, state) => tasks.filter((task) => task.state === state);

/** Waits until exactly `count` workers are running and have printed, and returns them. */
export async function untilWorking(world, count) {
  const isUp = (task) =>
    task.role === "worker" && task.state === "running" && ["working", "unknown"].includes(task.activity);
  return world.until(({ tasks }) => tasks.filter(isUp).length === count && tasks.filter(isUp));
}
