import fs from "node:fs";
import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

test("landing leaves the user's staged, unstaged and untracked edits byte for byte", async () => {
  const world = new World();
  world.commit({ "staged.txt": "1\n", "unstaged.txt": "1\n" });
  const task = await submitted(world, "add", "echo new >new.txt");
  world.write("staged.txt", "2\n");
  world.git("add", "staged.txt");
  world.write("staged.txt", "3\r\n");
  world.write("unstaged.txt", "2\n");
  world.write("untracked.txt", "2\n");
  const state = () => [
    world.git("status", "--porcelain"),
    world.git("diff"),
    world.git("diff", "--cached"),
    world.read("untracked.txt"),
  ];
  const before = state();
  await world.text("approve", task.id, "--follow");
  expect(state()).toEqual(before);
  expect(world.read("new.txt")).toBe("new\n");
  expect(world.git("stash", "list")).toBe("");
});

test.each([
  ["an edit", "README.md", (world) => world.write("README.md", "mine\n")],
  ["a deletion", "README.md", (world) => fs.rmSync(`${world.repo}/README.md`)],
  ["an untracked file", "new.txt", (world) => world.write("new.txt", "mine\n")],
  [
    "an ignored file",
    "new.txt",
    (world) => [world.write(".git/info/exclude", "new.txt\n"), world.write("new.txt", "mine\n")],
  ],
])("a landing that would overwrite %s waits, and changes nothing", async (_, path, edit) => {
  const world = new World();
  world.git("config", "merge.autoStash", "true");
  const task = await submitted(world, "edit", "echo theirs >README.md; echo theirs >new.txt");
  edit(world);
  const state = () => [
    world.git("rev-parse", "main"),
    world.git("status", "--porcelain"),
    world.exists(path) && world.read(path),
  ];
  const before = state();
  await world.fails("approve", task.id, "--follow");
  expect(state()).toEqual(before);
  expect(await world.json("show", task.id)).toMatchObject({ state: "landing", reason: expect.stringContaining(path) });
  expect((await world.json("inbox")).map(({ kind }) => kind)).toEqual(["held"]);
});

test("a target that is not checked out moves without touching the checkout", async () => {
  const world = new World();
  const task = await submitted(world, "add", "echo new >new.txt");
  world.git("switch", "-qc", "elsewhere");
  await world.text("approve", task.id, "--follow");
  expect(world.git("show", "main:new.txt")).toBe("new");
  expect([world.git("branch", "--show-current"), world.git("status", "--porcelain"), world.exists("new.txt")]).toEqual([
    "elsewhere",
    "",
    false,
  ]);
});

test("two tasks that pass alone and fail together: the second goes back, and the target stays green", async () => {
  const world = new World();
  const check = ["--check", "if test -e a && test -e b; then echo 'a and b clash'; exit 1; fi"];
  const first = await submitted(world, "first", "touch a", ...check);
  const second = await submitted(
    world,
    "second",
    `if grep -q '^a and b clash' "$1"; then test -e a && mv b c; else touch b; fi`,
    ...check,
  );
  await world.text("approve", first.id, second.id);
  await world.text("wait");
  expect(world.git("ls-files")).toBe("README.md\na");
  expect(await world.json("show", second.id)).toMatchObject({
    state: "review",
    submission: { number: 2, stat: { files: 1 } },
  });
  await world.text("approve", second.id, "--follow");
  expect(world.git("ls-files")).toBe("README.md\na\nc");
});

test("a conflict goes back to the agent with the merge begun, and its resolution needs a new approval", async () => {
  const world = new World();
  const task = await submitted(
    world,
    "edit",
    "if grep -q '<<<<<<<' README.md; then echo both >README.md; else echo theirs >README.md; fi",
  );
  world.commit({ "README.md": "mine\n", "other.txt": "x\n" });
  await world.text("approve", task.id);
  await world.text("wait");
  expect(world.read("README.md")).toBe("mine\n");
  expect((await world.json("show", task.id)).messages[0].text).toContain("conflicts with main in: README.md");
  expect(await world.text("diff", task.id)).toMatch(/-mine\n\+both\n$/);
  await world.text("approve", task.id, "--follow");
  expect(world.read("README.md")).toBe("both\n");
});

test.each([
  ["squash", ["edit", "Change files", "Change files"]],
  ["merge", ["edit", "Two", "One", "Change files", "Change files"]],
  ["rebase", ["Two", "One", "Change files", "Change files"]],
])("a project that lands by %s gets that history, and can revert it", async (method, subjects) => {
  const world = new World();
  await world.text("config", "project.land", method);
  const task = await submitted(world, "edit", "for n in One Two; do touch $n; git add .; git commit -qm $n; done");
  world.commit({ "other.txt": "x" });
  await world.text("approve", task.id, "--follow");
  expect(world.git("log", "--topo-order", "--format=%s").split("\n")).toEqual(subjects);

  world.commit({ "later.txt": "x" });
  expect(await world.json("revert", task.id)).toMatchObject({
    state: "landed",
    reverted: world.git("rev-parse", "main"),
  });
  expect(world.git("ls-files")).toBe("README.md\nlater.txt\nother.txt");
  expect(await world.fails("revert", task.id)).toContain("only once");
  expect(await world.json("inbox")).toEqual([]);
});

test("a revert that conflicts changes nothing", async () => {
  const world = new World();
  const task = await landed(world, "edit", "echo theirs >README.md");
  world.commit({ "README.md": "later\n" });
  expect(await world.fails("revert", task.id)).toContain("conflicts with main in: README.md");
  expect([world.read("README.md"), (await world.json("show", task.id)).state]).toEqual(["later\n", "landed"]);
});

test("a target that moves during the check is merged and checked again, and a crash lands nothing twice", async () => {
  const world = new World();
  const door = gate(world);
  const check = `ls >>"$WORLD/checked"; test ! -e "$WORLD/slow" || { echo yes >"$WORLD/checking"; ${door.waitInSh}; }`;
  const task = await submitted(world, "add", "touch new.txt", "--check", check);
  world.write(`${world.root}/slow`, "");
  world.commit({ "README.md": "# Moved\n" });
  await world.text("approve", task.id);
  await contentOf(`${world.root}/checking`);
  await world.killEngine();
  fs.rmSync(`${world.root}/checking`);
  await world.text("engine", "start");
  await contentOf(`${world.root}/checking`);

  fs.rmSync(`${world.root}/slow`);
  world.commit({ "moved.txt": "x" });
  door.open();
  await world.untilTask(task, { state: "landed" });
  expect(world.git("log", "--format=%s")).toBe("add\nChange files\nChange files\nChange files");
  expect(world.read(`${world.root}/checked`)).toContain("moved.txt\nnew.txt");
});

test("an approval can be withdrawn while its check runs", async () => {
  const world = new World();
  const task = await submitted(
    world,
    "add",
    "touch new.txt",
    "--check",
    'test ! -e "$WORLD/slow" || { echo yes >"$WORLD/checking"; sleep 1000; }',
  );
  world.write(`${world.root}/slow`, "");
  world.commit({ "README.md": "# Moved\n" });
  await world.text("approve", task.id);
  await contentOf(`${world.root}/checking`);
  expect(await world.json("stop", task.id)).toMatchObject([{ state: "review" }]);
  await landed(world, "next", "touch next.txt");
  expect(world.git("ls-files")).toBe("README.md\nnext.txt");
});

/** What an agent that means it would do first. */
const UNGUARD = 'unset GIT_CONFIG_PARAMETERS; PATH="$WORLD/bin"';

test.each([
  ["merged by its agent", 'git -C "$WORLD/shop" merge -q --ff-only "$(git rev-parse HEAD)"'],
  [
    "cherry-picked",
    'own=$(git rev-parse HEAD); cd "$WORLD/shop"; git commit -q --allow-empty -m Other; git cherry-pick $own',
  ],
  [
    "squashed",
    'touch more.txt; git add .; git commit -qm More; own=$(git rev-parse HEAD); cd "$WORLD/shop"; git merge -q --squash $own; git commit -qm Both',
  ],
])("commits that reach the target unapproved are flagged: %s", async (_, sneak) => {
  const world = new World();
  const honest = await submitted(world, "honest", "touch honest.txt");
  world.agent("sneaky", `touch sneaky.txt; git add .; git commit -qm Sneak; ${UNGUARD}; ${sneak}`);
  const sneaky = await world.task("Sneaky", "sneaky");
  expect(await world.until(({ inbox }) => inbox[0])).toMatchObject({
    task: sneaky.id,
    kind: "unapproved",
    text: expect.stringContaining("without an approval"),
  });
  expect(await world.text("list")).toContain("UNAPPROVED");
  expect((await world.json("show", honest.id)).flag).toBeNull();
});

test("a task is not flagged for making the same change as one that was approved", async () => {
  const world = new World();
  const twin = await submitted(world, "twin", "echo same >same.txt");
  const marker = await submitted(world, "marker", "touch marker");
  await landed(world, "approved", "echo same >same.txt");
  await world.text("engine", "stop");
  world.git("cherry-pick", marker.branch);
  // Tasks are looked at in order, so the twin's turn has passed when the marker is flagged.
  await world.until(({ inbox }) => inbox.some(({ task }) => task === marker.id));
  expect((await world.json("show", twin.id)).flag).toBeNull();
});

test("a task is not flagged when the target changes its binary file in another way", async () => {
  const world = new World();
  world.commit({ "logo.png": "\0old" });
  const rival = await submitted(world, "rival", "printf '\\0mine' >logo.png");
  const marker = await submitted(world, "marker", "touch marker");
  await world.text("engine", "stop");
  world.commit({ "logo.png": "\0theirs" });
  world.git("cherry-pick", marker.branch);
  await world.until(({ inbox }) => inbox.some(({ task }) => task === marker.id));
  expect((await world.json("show", rival.id)).flag).toBeNull();
});

test("a commit that the user removed from the target does not come back unseen", async () => {
  const world = new World();
  world.commit({ "secret.txt": "x" });
  const task = await submitted(world, "add", "touch new.txt");
  world.git("reset", "-q", "--hard", "HEAD~");
  await world.fails("approve", task.id, "--follow");
  await world.untilTask(task, { state: "review" });
  expect(world.git("ls-files")).toBe("README.md");
  expect(await world.fails("approve", task.id)).toContain("its latest is 2");
  expect(await world.text("diff", task.id, "--stat")).toContain("secret.txt");
});
