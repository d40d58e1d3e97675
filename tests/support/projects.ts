// The main job on a sample project from tests/projects: a folder of plans goes from import to landed.
// Coppice's settings are its defaults, and the project's tools and hooks are real.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { gate } from "./agents.ts";
import { ASKING, addCli, report } from "./clis.ts";
import { Model } from "./model.ts";
import { ROOT, World, which } from "./world.ts";

/** It is there only to end a test that hangs. Each commit and check starts the project's real tools, which are slow. */
export const PROJECT_TIMEOUT = 1_200_000;
const AT_ONCE = 5;

/** What the scripted agent does for one plan. */
export type Work = {
  /** The plan's file in plans/, and the title that its task should have. */
  plan: string;
  title: string;
  /** Each file's new text, or a function of the text that it has at the start. */
  files: Record<string, string | ((text: string) => string)>;
  /** The agent either commits with this message, or leaves the work uncommitted and reports this summary. */
  commit?: string;
  summary?: string;
  /** The plan that this one builds on. */
  needs?: string;
  /** The name of the test that this work breaks. */
  breaks?: string;
  /** What its new tests do on the old code, unless they do not build. */
  newTests?: string;
  /** The same for the old tests on its code, unless it leaves those as they are. */
  oldTests?: string;
};

export type Project = {
  settings: { setup?: string; check: string };
  /** The check that `coppice init` should find. */
  found: string;
  /** The files in plans/ that must not run. */
  skipped: string[];
  work: Work[];
  /** Commits in the user's checkout, and fails unless the hooks run. */
  commitAsUser(world: World, name: string): void;
  /** Looks at the log of a check that passed. */
  inspectCheck?(log: string, label: string): void;
};

/** A file or folder that scripts/setup.sh has fetched. */
export function cached(name) {
  const file = path.join(ROOT, "node_modules/.cache/coppice-tests", name);
  if (!fs.existsSync(file)) throw new Error(`This test needs ${file}; \`npm test\` fetches it.`);
  return file;
}

/** A world whose repository holds the sample project, uncommitted, with `programs` on its PATH. */
export function sampleWorld(name, programs) {
  // Outside the temporary folder, as a real project is, so that its commands are confined as they would be.
  const world = new World({ parent: "/var/tmp" });
  for (const [program, file] of Object.entries({ flock: which("flock"), ...programs })) {
    fs.rmSync(path.join(world.bin, program), { force: true });
    fs.symlinkSync(fs.realpathSync(file), path.join(world.bin, program));
  }
  fs.cpSync(path.join(ROOT, "tests/projects", name), world.repo, { recursive: true });
  return world;
}

export function copyToHome(world, folder, to) {
  fs.cpSync(folder, path.join(world.env.HOME, to), { recursive: true });
}

function runShell(command, cwd, env) {
  const { status, stdout, stderr } = spawnSync("bash", ["-c", command], { cwd, env, encoding: "utf8", input: "" });
  return { status, output: `${stdout}${stderr}` };
}

/** Runs a command as the user, expects success, and returns what it printed. */
export function shell(world, command, { cwd = world.repo, env = world.env } = {}) {
  const { status, output } = runShell(command, cwd, env);
  expect(status, `${command}\n${output}`).toBe(0);
  return output;
}

/** Runs a command in the user's checkout, expects failure, and returns what it printed. */
export function shellFails(world, command) {
  const { status, output } = runShell(command, world.repo, world.env);
  expect(status, `${command}\n${output}`).not.toBe(0);
  return output;
}

/** Clones main, and returns the clone's folder. */
export function freshClone(world) {
  const clone = path.join(world.root, "clone");
  world.git("clone", "-q", "--branch", "main", world.repo, clone);
  return clone;
}

/**
 * Defines the default agent, and returns a reader of its log. No agent finishes until five have started, so five
 * submissions arrive together. Agents make their own commits in turn before that: lint-staged keeps its backup in
 * the stash, which all worktrees share, and Coppice has no say in when an agent runs git.
 */
function scriptAgent(world, work: Work[]) {
  for (const { plan, files, commit, summary } of work) {
    const folder = `${world.root}/work/${plan}`;
    for (const [file, text] of Object.entries(files))
      world.write(`${folder}/files/${file}`, typeof text === "string" ? text : text(world.read(file)));
    world.write(`${folder}/last-line`, world.read(`plans/${plan}`).trimEnd().split("\n").at(-1));
    if (commit) world.write(`${folder}/message`, commit);
    if (summary) world.write(`${folder}/summary`, summary);
  }
  const door = gate(world);
  const log = world.write(`${world.root}/log`, "");
  world.agent(
    "worker",
    `for folder in "$WORLD"/work/*; do grep -qFf "$folder/last-line" "$1" && work=$folder; done
[[ $work ]] || { echo "This is not a plan to run"; exit 1; }
commit() { git add -A && git commit -q -F "$work/message"; }
(
  flock 9
  echo "start \${work##*/}" >&9
  cp -R "$work/files/." .
  # A hook that has fixed a file refuses the first try.
  [[ ! -f $work/message ]] || commit || commit
  code=$?
  (($(grep -c ^start "${log}") == ${AT_ONCE})) && printf %${work.length * 10}s >"$WORLD/gate"
  exit $code
) 9>>"${log}" || exit
${door.wait}
echo "end \${work##*/}" >>"${log}"
[[ ! -f $work/summary ]] || coppice report --summary "$(<"$work/summary")"`,
  );
  world.config('default_agent = "worker"');
  return () => world.read(log).trimEnd().split("\n");
}

function mostAtOnce(log: string[]) {
  let now = 0;
  return Math.max(...log.map((line) => (now += line.startsWith("start") ? 1 : -1)));
}

/** What is the user's own in their repository. */
function userState(world) {
  const hooks = path.resolve(world.repo, world.git("rev-parse", "--git-path", "hooks"));
  return {
    hooks: Object.fromEntries(
      fs.readdirSync(hooks).map((name) => {
        const file = path.join(hooks, name);
        return [name, { mode: fs.statSync(file).mode, text: world.read(file) }];
      }),
    ),
    config: world.read(".git/config"),
    stash: world.git("stash", "list", "--format=%H %gs"),
    status: world.git("status", "--porcelain"),
  };
}

/** Runs plans/ to the end, as docs/day.md describes. The user has already installed and committed. */
export async function runPlans(world, project: Project) {
  const { work } = project;
  world.write("README.md", "# An idea for later\n");
  world.git("stash", "push", "-q", "-m", "An idea for later");
  const before = userState(world);
  const agentLog = scriptAgent(world, work);
  expect((await world.json("init")).check).toBe(project.found);
  for (const [key, value] of Object.entries(project.settings)) await world.text("config", `project.${key}`, value);

  const { tasks, skipped } = await world.json("run", "plans/", "--max-parallel", String(AT_ONCE));
  expect(tasks.map(({ plan, title }) => [plan, title])).toEqual(
    work.map(({ plan, title }) => [`plans/${plan}`, title]),
  );
  expect(skipped.map(({ path }) => path).sort()).toEqual(project.skipped.map((file) => `plans/${file}`).sort());
  const jobs = work.map((job, index) => ({ ...job, id: tasks[index].id }));
  const idOf = (plan) => jobs.find((job) => job.plan === plan).id;
  expect(tasks.map(({ after }) => after)).toEqual(jobs.map(({ needs }) => (needs ? [idOf(needs)] : [])));
  const good = jobs.filter(({ breaks }) => !breaks);
  const broken = jobs.find(({ breaks }) => breaks);

  /** Waits until each task is in `state`, and fails as soon as one stops in another. */
  const reach = (some, state) =>
    world.until(({ tasks }) => {
      const now = some.map(({ id }) => tasks.find((task) => task.id === id));
      const stopped = now.filter((task) => ["review", "landed", "done", "failed", "stopped"].includes(task.state));
      for (const task of stopped) expect(task.state, `${task.title}: ${task.reason}`).toBe(state);
      return stopped.length === now.length;
    });
  const checkLog = (job) => world.text("read", job.id, "--check");

  async function reviewAndLand(some) {
    const tip = world.git("rev-parse", "main");
    await reach(some, "review");
    expect(world.git("rev-parse", "main")).toBe(tip);
    for (const job of some) {
      const { files } = await world.json("diff", job.id);
      expect.soft(files.map(({ path }) => path).sort(), job.title).toEqual(Object.keys(job.files).sort());
      const { newTests = "do_not_build", oldTests = "unchanged" } = job;
      expect
        .soft((await world.json("show", job.id)).evidence, job.title)
        .toMatchObject({ new_tests: newTests, old_tests: oldTests });
      project.inspectCheck?.(await checkLog(job), `the check of ${job.title}`);
    }
    await world.text("approve", ...some.map(({ id }) => id));
    await reach(some, "landed");
    for (const job of some) project.inspectCheck?.(await checkLog(job), `the landing check of ${job.title}`);
  }

  const start = world.git("rev-parse", "main");
  await reviewAndLand(good.filter(({ needs }) => !needs));
  await reviewAndLand(good.filter(({ needs }) => needs));
  await reach([broken], "failed");
  expect(await checkLog(broken)).toContain(broken.breaks);

  const runs = ({ plan }) => agentLog().filter((line) => line === `start ${plan}`).length;
  for (const job of jobs) expect.soft(runs(job), `runs of ${job.title}`).toBe(job.breaks ? 3 : 1);
  expect.soft(mostAtOnce(agentLog())).toBe(AT_ONCE);
  const marked = good.map(({ plan }) => `plans/${plan}`);
  expect(world.git("diff", "--name-only", start, "main").split("\n").sort()).toEqual(
    [...good.flatMap(({ files }) => Object.keys(files)), ...marked].sort(),
  );

  expect.soft(userState(world), "after landing").toEqual(before);
  project.commitAsUser(world, "after-landing");
  await world.text("close", ...jobs.map(({ id }) => id));
  await world.text("disk", "--clear-trash", "--older-than", "0");
  expect.soft(userState(world), "after closing").toEqual(before);
  project.commitAsUser(world, "after-closing");
}

/** Submits these edits without landing them, and returns their evidence. Each is a file, a text in it, and its replacement. */
export async function evidenceOf(world, name: string, ...edits: [string, string, string][]) {
  for (const [file, from, to] of edits) {
    const copy = `${world.root}/${name}/${file}`;
    const text = world.read(world.exists(copy) ? copy : file);
    expect(text).toContain(from);
    world.write(copy, text.replace(from, to));
  }
  world.agent(name, `cp -R "$WORLD/${name}/." .; coppice report --summary "fix: change it"`);
  const task = await world.task(name, name, "--follow");
  expect(task.state, task.reason).toBe("review");
  return [task.evidence.new_tests, task.evidence.old_tests];
}

/** Has Claude Code, set to ask before each step, test and commit one change under `--unattended`, and lands it. */
export async function runUnattended(world, project: Project) {
  world.lend("bwrap", "slirp4netns");
  const model = await Model.start();
  addCli(world, model, "claude", { args: ASKING.claude });
  const { check } = project.settings;
  const steps = [{ shell: `${check} && echo "passed-$?"` }, { write: "NOTES.md", content: "# Notes\n" }];
  model.on("Do Notes", ...steps, { shell: "git add -A && git commit -m 'docs: add notes'" }, report("Added notes"));
  const { id } = await world.task("Notes", "claude", "--unattended");
  const task = await world.until(({ tasks, inbox }) => {
    expect(inbox.filter((item) => item.task === id)).toEqual([]);
    return tasks.find((task) => task.id === id && task.state === "review");
  });
  expect((await model.heard("Do Notes", 1)).results[0]).toContain("passed-0");
  expect(task.submission.check.passed).toBe(true);
  expect(await world.json("approve", id, "--follow")).toMatchObject([{ state: "landed" }]);
}
