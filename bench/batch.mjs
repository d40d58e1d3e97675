// Plans through to review, five at a time, against xargs with a worktree and a commit for each.

import { execFileSync } from "node:child_process";
import { alternate, cpuSeconds, inWorld, peakMemory, report, seconds, shell } from "./support.mjs";

const AGENT = 'sleep 0.5; echo done >"result-$RANDOM$RANDOM.txt"';

/** What was written to set the scene is not part of the time. */
const settleDisk = () => execFileSync("sync");

/** From `coppice run`, which also starts the engine, until all are in review. */
export async function withCoppice(world, plans, folder = "plans") {
  for (let n = 1; n <= plans; n++) world.write(`${folder}/${n}.md`, `# ${folder} ${n}\n\nWrite a file.\n`);
  if (!world.exists(`${world.root}/agents/worker`)) world.agent("worker", AGENT);
  let tasks;
  settleDisk();
  const time = await seconds(async () => {
    const { batch } = await world.json("run", folder, "--agent", "worker", "--max-parallel", "5");
    tasks = await world.json("wait", batch.id);
  });
  if (tasks.filter((task) => task.state === "review").length !== plans) throw new Error("Not all reached review");
  const { pid } = await world.json("engine", "status");
  return { time, memory: peakMemory(pid), cpu: cpuSeconds(pid) };
}

export function withXargs(world, plans) {
  // Concurrent `git worktree add` fails now and then, so a script has to lock it.
  const one = `flock "$WORLD/lock" git worktree add -q -b task-$1 "$WORLD/trees/$1"; cd "$WORLD/trees/$1"; ${AGENT}; git add -A; git commit -qm "Task $1"`;
  world.write(`${world.root}/one.sh`, `set -e; ${one}`);
  settleDisk();
  return seconds(() => shell(world, `seq ${plans} | xargs -P5 -n1 bash "$WORLD/one.sh"`));
}

export default async function () {
  const [ours, theirs] = await alternate([
    () => inWorld(1000, (world) => withCoppice(world, 49)),
    () => inWorld(1000, (world) => withXargs(world, 49)),
  ]);
  report("49 plans, against `xargs -P5`", ours.time, theirs, "s", 1);
}
