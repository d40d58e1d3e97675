// Runs the workloads that are named, or all of them. docs/performance.md describes each.

import os from "node:os";

const WORKLOADS = [
  "batch",
  "landing",
  "setup",
  "review",
  "pty",
  "idle",
  "echo",
  "window",
  "scale",
  "coordinator",
  "pods",
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : WORKLOADS;
const unknown = chosen.find((name) => !WORKLOADS.includes(name));
if (unknown) throw new Error(`There is no workload ${unknown}. Choose from: ${WORKLOADS.join(", ")}.`);

console.log(
  `${os.availableParallelism()} cores (${os.cpus()[0].model}), ${os.type()} ${os.release()}, load ${os.loadavg()[0]}\n`,
);
console.log("| Work | Coppice | Baseline | Ratio | Target |\n|---|---|---|---|---|");
for (const name of chosen) await (await import(`./${name}.mjs`)).default();
