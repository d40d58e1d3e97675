// What looking at open work costs: a commit beside many tasks, `conflicts`, and a large diff.

import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { alternate, COPPICE, countGit, inReview, inWorld, report, seconds, shell } from "./support.mjs";

/** Longer than the engine waits before it looks at the tasks in review. */
const QUIET_MS = 4000;

async function untilQuiet(calls) {
  for (let last = -1; calls.count() !== last; await pause(QUIET_MS)) last = calls.count();
}

function callsForACommit(open) {
  return inWorld(1000, async (world) => {
    const calls = countGit(world);
    await inReview(world, open);
    await untilQuiet(calls);
    world.write("mine.txt", "");
    calls.reset();
    world.git("add", "mine.txt");
    world.git("commit", "-qm", "Mine");
    await untilQuiet(calls);
    return calls.count() - 2;
  });
}

function conflicts() {
  return inWorld(1000, async (world) => {
    const calls = countGit(world);
    world.commit({ "shared.js": "0\n" });
    await inReview(world, 50, { script: "echo $n >shared.js" });
    await untilQuiet(calls);
    const look = async (...more) => {
      calls.reset();
      const lines = (await world.text("conflicts", ...more)).trimEnd().split("\n").length;
      return { lines, merges: calls.lines().filter((call) => call.includes("merge-tree")).length };
    };
    const first = await look("--all");
    const again = await look();
    report(
      "`conflicts` again, 50 tasks sharing a file: merges, against the first time",
      again.merges,
      first.merges,
      "",
      { figure: 0 },
    );
    report("`conflicts`, 50 tasks sharing a file: lines, against `--all`", again.lines, first.lines, "", {
      figure: 24,
    });
  });
}

function largeDiff() {
  return inWorld(1000, async (world) => {
    for (let n = 0; n < 300; n++)
      world.write(`${world.root}/large/${n}.txt`, randomBytes(49_000).toString("hex").replace(/.{60}/g, "$&\n"));
    const [{ id, submission }] = await inReview(world, 1, { script: 'cp -R "$WORLD/large" .' });
    const time = (command) => () => seconds(() => shell(world, `${command} >"$WORLD/patch"`));
    const times = await alternate([time(`${COPPICE} diff ${id}`), time(`git diff main ${submission.commit}`)], 5);
    report("`diff` of 30 MB, against `git diff`", ...times, "s", 3);
  });
}

export default async function () {
  const [many, one] = [await callsForACommit(490), await callsForACommit(1)];
  report("Git calls for one commit with 490 tasks open, against one task", many, one, "", { figure: 20 });
  await conflicts();
  await largeDiff();
}
