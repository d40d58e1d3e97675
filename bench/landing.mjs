// What it costs to land a day's approvals, against merging and checking each in turn.

import { alternate, counter, ids, inReview, inWorld, keepBusy, report, seconds, settled, shell } from "./support.mjs";

const SETUP = "sleep 1";
const CHECK = "sleep 2";

/** The script that a train replaces. It passes over a branch that conflicts or fails, and returns how many did. */
async function landInTurn(world, tasks, check) {
  const refused = counter(world, "refused");
  const one = ({ submission }) =>
    `git merge -q --squash ${submission.commit} >/dev/null 2>&1 && (${check}) && git commit -qm Task || { ${refused.tick}; git reset -q --hard; }`;
  await world.text("engine", "stop", "--all");
  await shell(world, tasks.map(one).join("\n"));
  return refused.count();
}

/** Each world has an agent at work, so that nothing is checked ahead. */
function checkRuns(rule, land) {
  return inWorld(1000, async (world) => {
    const runs = counter(world, "checks");
    const check = `${runs.tick}; ${rule}`;
    await keepBusy(world);
    const tasks = await inReview(world, 16, { check, script: "test -e file-$n && sleep 600; echo $n >file-$n" });
    runs.reset();
    await land(world, tasks, check);
    return runs.count();
  });
}

async function approveAll(world, tasks) {
  await world.text("approve", ...ids(tasks));
  await world.until((now) => now.tasks.every(({ state }) => state !== "landing"));
}

function twenty(land) {
  return inWorld(1000, async (world) => {
    // They are slow only from the approval on, to spare the time of twenty submissions.
    const slow = (command) => `test ! -e $WORLD/approved || ${command}`;
    await keepBusy(world);
    await world.text("config", "project.setup", slow(SETUP));
    const tasks = await inReview(world, 20, { check: slow(CHECK) });
    world.write(`${world.root}/approved`, "");
    return seconds(() => land(world, tasks, `${SETUP}; ${CHECK}`));
  });
}

function afterReading() {
  return inWorld(1000, async (world) => {
    const passes = counter(world, "passes");
    await world.text("config", "project.setup", SETUP);
    const [task] = await inReview(world, 3, { check: `${CHECK}; echo file-* mine* >>${passes.file}` });
    await world.text("diff", task.id);
    world.commit({ "mine.txt": "" });
    await world.until(({ trains }) => passes.lines().includes("file-1 mine.txt") && trains.length === 0);
    return seconds(() => world.text("approve", task.id, "--follow"));
  });
}

/** Approves whatever is in review until all have landed. */
function changelog(count) {
  return inWorld(1000, async (world) => {
    world.commit({ "CHANGELOG.md": "# Changes\n" });
    const script = `grep -q '<<<<<<<' CHANGELOG.md && sed -i '/^[<=>]/d' CHANGELOG.md || echo "- $n" >>CHANGELOG.md`;
    return count(world, await inReview(world, 10, { script }));
  });
}

async function approvalsNeeded(world, tasks) {
  let approvals = 0;
  for (let open = tasks; open.length > 0; ) {
    approvals += open.length;
    await world.text("approve", ...ids(open));
    open = (await settled(world, open)).filter(({ state }) => state !== "landed");
  }
  return approvals;
}

function onRedMain(count) {
  return inWorld(1000, async (world) => {
    const runs = counter(world, "checks");
    const check = `${runs.tick}; test ! -e broken`;
    await keepBusy(world);
    const tasks = await inReview(world, 20, { check });
    world.commit({ broken: "" });
    runs.reset();
    return { ...(await count(world, tasks, check)), checks: runs.count() };
  });
}

async function heldThenLanded(world, tasks) {
  await world.text("approve", ...ids(tasks));
  await world.until((now) => now.tasks.every(({ state, blocked }) => state !== "landing" || blocked));
  await shell(world, "git rm -q broken && git commit -qm Fix");
  const after = await settled(world, tasks);
  return {
    failed: after.filter(({ state }) => state !== "landed").length,
    agents: after.reduce((sum, { run }) => sum + run - 1, 0),
  };
}

export default async function () {
  for (const [work, rule, most] of [
    ["16 good tasks", "true", 2],
    ["16 tasks with one clashing pair", "! test -e file-3 -a -e file-11", 9],
  ]) {
    const [ours, theirs] = [await checkRuns(rule, approveAll), await checkRuns(rule, landInTurn)];
    report(`Checks to land ${work}, against each in turn`, ours, theirs, "", { figure: most });
  }

  const follow = (world, tasks) => world.text("approve", ...ids(tasks), "--follow");
  // The baseline only sleeps, so one turn of it is enough.
  const [together] = await alternate([() => twenty(follow)]);
  report(
    "Landing 20 tasks with a 2 s check and a 1 s setup, against each in turn",
    together,
    await twenty(landInTurn),
    "s",
    0.15,
  );

  const oneCheck = () => inWorld(0, (world) => seconds(() => shell(world, CHECK)));
  report(
    "Approval to landed after an idle wait, against one check",
    ...(await alternate([afterReading, oneCheck])),
    "s",
    0.1,
  );

  const redone = await changelog((world, tasks) => landInTurn(world, tasks, "true"));
  report(
    "Approvals for 10 changelog lines, against git's own merge and one more for each conflict",
    await changelog(approvalsNeeded),
    10 + redone,
    "",
    { figure: 10 },
  );

  const ours = await onRedMain(heldThenLanded);
  const theirs = await onRedMain(async (...given) => ({ failed: await landInTurn(...given) }));
  report("20 approvals on a red main: tasks failed, against each in turn", ours.failed, theirs.failed, "", {
    figure: 0,
  });
  report("20 approvals on a red main: agent runs", ours.agents, undefined, "", 0);
  report("20 approvals on a red main: checks until landed, against each in turn", ours.checks, theirs.checks, "");
}
