import fs from "node:fs";
import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { landed } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test("any title gives a valid, unique branch and folder, whatever branches exist", async () => {
  const world = new World();
  for (const branch of ["coppice/task", "coppice/Fix", "coppice/a/b", "coppice/task-2/x"]) world.git("branch", branch);
  world.agent("worker", "echo $COPPICE_TASK >file");
  const titles = [
    "fix",
    "a",
    "HEAD",
    "..",
    "x.lock",
    "@{-1}",
    "-rf",
    "con",
    "修正",
    "修正",
    "إصلاح",
    "🙂",
    "\u202e",
    "a".repeat(300),
    "é",
    "e\u0301",
  ];
  const request = world.write(
    `${world.root}/batch.json`,
    JSON.stringify({ tasks: titles.map((title) => ({ title, prompt: "Go" })) }),
  );
  const { tasks } = await world.json("spawn", request, "--agent", "worker", "--follow");
  for (const task of tasks) expect(world.git("show", `refs/heads/${task.branch}:file`), task.reason).toBe(task.id);
  expect(new Set(tasks.map(({ worktree }) => worktree.toLowerCase())).size).toBe(titles.length);
});

test("spaces, accents and links, in the paths and in the work, with a default branch that is not main", async () => {
  const world = new World();
  world.git("branch", "-m", "trunk");
  fs.renameSync(world.repo, `${world.root}/my shöp's $x`);
  fs.mkdirSync(`${world.root}/dätä "dir"`, { mode: 0o700 });
  fs.symlinkSync(`${world.root}/my shöp's $x`, world.repo);
  fs.symlinkSync(`${world.root}/dätä "dir"`, world.home);
  const task = await landed(
    world,
    "worker",
    "echo 1 >'naïve file.txt'; echo 2 >$'new\\nline'; echo 3 >./-n; ln -s /nowhere link",
    "--check",
    "test -L link",
  );
  expect([task.target, world.read("naïve file.txt"), fs.readlinkSync(`${world.repo}/link`)]).toEqual([
    "trunk",
    "1\n",
    "/nowhere",
  ]);
  await world.text("close", task.id);
  expect(world.git("-C", (await world.json("restore", task.id)).worktree, "status", "--porcelain")).toBe("");
});

test("from a linked worktree, with autocrlf, a pager, an external diff and other habits", async () => {
  const world = new World();
  const habits = {
    "core.autocrlf": "true",
    "core.safecrlf": "warn",
    "core.pager": "false",
    "pager.status": "true",
    "diff.external": "false",
    "diff.noprefix": "true",
    "color.ui": "always",
    "color.diff": "always",
    "core.quotePath": "true",
    "push.default": "matching",
    "status.showUntrackedFiles": "no",
    "merge.ff": "only",
    "log.showSignature": "true",
    "commit.verbose": "true",
  };
  for (const [key, value] of Object.entries(habits)) world.git("config", key, value);
  const linked = `${world.root}/linked`;
  world.git("worktree", "add", "-q", "-b", "side", linked);
  world.agent("worker", "printf 'é\\r\\n' >é.txt");
  const task = JSON.parse(
    (await world.run(["new", "Job", "--prompt", "Go", "--agent", "worker", "--follow", "--json"], { cwd: linked }))
      .stdout,
  );
  expect(await world.text("diff", task.id)).toMatch(/\+\+\+ b\/é.txt\n.*\n\+é\n$/);
  await world.text("approve", task.id, "--follow");
  expect([task.target, world.read(`${linked}/é.txt`), world.exists("é.txt")]).toEqual(["side", "é\r\n", false]);
});

async function running() {
  const world = new World();
  const door = gate(world);
  world.agent("worker", `echo 1 >file; echo up; ${door.wait}`);
  const task = await world.untilTask(await world.task("Job", "worker"), { activity: "working" });
  return { world, door, task };
}

test("a repository that is moved under a task gives one error, and any command in its new place repairs it", async () => {
  const { world, door, task } = await running();
  const [from, to] = [world.repo, `${world.root}/moved`];
  fs.renameSync(from, to);
  door.open();
  expect(await world.untilTask(task, { state: "failed" })).toMatchObject({
    run: 1,
    reason: expect.stringContaining("run any coppice command in its new place"),
  });

  world.repo = to;
  expect(await world.json("inbox")).toHaveLength(1);
  await world.text("finish", task.id);
  await world.text("approve", task.id, "--follow");
  expect(world.read("file")).toBe("1\n");
  // Another repository at the old path is another project.
  world.git("clone", "-q", to, from);
  await world.text("--repo", from, "new", "Other", "--prompt", "Go", "--agent", "worker");
  expect([(await world.json("--repo", from, "list")).length, (await world.json("list")).length]).toEqual([1, 1]);
});

test("a repository that is deleted under a task gives one error, and the task's files are kept", async () => {
  const { world, door, task } = await running();
  fs.rmSync(`${world.repo}/.git`, { recursive: true });
  door.open();
  expect(await world.untilTask(task, { state: "failed" })).toMatchObject({
    run: 1,
    reason: expect.stringContaining("is missing"),
  });
  await world.text("close", task.id);
  expect(world.read(`${world.home}/trash/${task.id}/file`)).toBe("1\n");
});

test("a worktree that is moved under a task gives one error, and works again once it is moved back", async () => {
  const { world, door, task } = await running();
  fs.renameSync(task.worktree, `${world.root}/elsewhere`);
  door.open();
  expect(await world.untilTask(task, { state: "failed" })).toMatchObject({
    run: 1,
    reason: expect.stringContaining("move it back"),
  });
  fs.renameSync(`${world.root}/elsewhere`, task.worktree);
  expect(await world.json("finish", task.id)).toMatchObject([{ state: "review" }]);
});

test.each([
  ["a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["Windows-1252", (text) => Buffer.from(text, "latin1")],
])("an item list, a batch and a type saved with %s give the same prompts", async (_, save) => {
  const world = new World();
  world.agent("worker", "echo VALID");
  world.write(".coppice/types/Soupe.MD", save("Une soupe.\nTrès chaude.\n"));
  world.write("items.TXT", save("café\n\n  {item} $HOME `x`  \n"));
  world.write("batch.json", save('{\n"Template": "Goûte {item}",\n"gate": {"type": "soupe"}\n}\n'));
  const { tasks } = await world.json("spawn", "batch.json", "--items", "items.TXT", "--agent", "worker");
  const notice = "\n\nAnother agent will judge your result by these criteria:\n\nUne soupe.\nTrès chaude.";
  const prompts = await Promise.all(tasks.map(async ({ id }) => (await world.json("show", id)).prompt));
  expect(prompts).toEqual([`Goûte café${notice}`, `Goûte {item} $HOME \`x\`${notice}`]);
});
