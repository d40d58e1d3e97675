// Work inside a repository that is itself inside the worktree. A commit holds only a link to it.

import { expect, test } from "vitest";
import { landed, submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

function withSubmodule() {
  const world = new World();
  world.git("clone", "-q", ".", `${world.root}/library`);
  world.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", `${world.root}/library`, "vendor/é lib");
  world.git("commit", "-qm", "Add the library");
  return world;
}

test.each([
  ["left uncommitted", ""],
  ["committed", "git add -A 2>/dev/null; git commit -qm App"],
])("a repository that the agent made and %s goes back to it, and its files then land", async (_, commit) => {
  const world = new World();
  const scaffold = `git init -q app; echo hi >app/main.c; git -C app add .; git -C app commit -qm Start; ${commit}`;
  const task = await landed(
    world,
    "scaffold",
    `if grep -q 'app/.git' "$1"; then rm -rf app/.git; else ${scaffold}\nfi`,
  );
  expect([task.run, world.git("ls-files"), world.read("app/main.c")]).toEqual([2, "README.md\napp/main.c", "hi\n"]);
});

test("a link to a commit that exists only in the task's worktree is not submitted until it is pushed", async () => {
  const world = withSubmodule();
  world.agent("patch", "cd vendor/*; echo fixed >README.md; git commit -qam Fix; true");
  const task = await world.task("Patch", "patch");
  expect(await world.untilTask(task, { state: "failed" })).toMatchObject({
    submission: null,
    reason: expect.stringMatching(/vendor\/é lib.*pushed/),
  });

  const inside = ["-C", `${task.worktree}/vendor/é lib`];
  world.git(...inside, "push", "-q", "origin", "HEAD:refs/heads/fix");
  await world.text("finish", task.id);
  await world.untilTask(task, { state: "review" });
  await world.text("approve", task.id, "--follow");
  world.git("submodule", "-q", "update");
  expect(world.read("vendor/é lib/README.md")).toBe("fixed\n");
});

test("a submodule moved to a commit that others have is submitted, with no notice", async () => {
  const world = withSubmodule();
  world.git("-C", "vendor/é lib", "commit", "-q", "--allow-empty", "-m", "Newer");
  const task = await submitted(world, "bump", "cd vendor/*; git checkout -q origin/main");
  expect([task.run, task.submission.stat.files, await world.json("inbox")]).toEqual([1, 1, []]);
});

test.each([
  ["an edit", "echo fixed >README.md", "done"],
  ["a new file", "touch new ../../outer", "review"],
])("the human is told of %s left inside a submodule", async (_, script, state) => {
  const world = withSubmodule();
  world.agent("edit", `cd vendor/*; ${script}`);
  const task = await world.task("Edit", "edit", "--follow");
  expect([task.state, await world.json("inbox")]).toMatchObject([
    state,
    [{ task: task.id, kind: "notice", text: expect.stringContaining("vendor/é lib") }],
  ]);
});
