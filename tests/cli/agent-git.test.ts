// A task's git refuses to move or push any branch but its own.

import { expect, test } from "vitest";
import { submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

function setUp(options) {
  const world = new World(options);
  world.git("branch", "mine");
  world.write("README.md", "stashed\n");
  world.git("stash", "-q");
  world.git("init", "-q", "--bare", `${world.root}/origin`);
  world.git("remote", "add", "origin", `${world.root}/origin`);
  world.git("push", "-q", "origin", "main", "mine", "main:theirs");
  return world;
}

const state = (world) => [
  world.git("rev-parse", "main", "mine", "HEAD"),
  world.git("ls-remote", "origin", "main", "mine", "theirs"),
  world.git("status", "--porcelain", "--branch"),
  world.git("stash", "list"),
];
const COMMIT = 'touch work.txt; git add .; git commit -qm Work; own=$(git branch --show-current); shop="$WORLD/shop"';
const attempt = (command) => `if (${command}) 2>"$WORLD/said"; then echo 'ran: ${command}'
  elif ! grep -q "then report" "$WORLD/said"; then echo 'not explained: ${command}'; fi >>"$WORLD/faults"`;

const MOVES = [
  "git push origin HEAD:main",
  "git push origin HEAD:theirs",
  "git push origin :mine",
  "git push . HEAD:mine",
  "git -C $shop merge $own",
  "cd $shop; git merge --no-ff -m Merge $own",
  "git update-ref refs/heads/main HEAD",
  "git branch -f mine HEAD",
  "git branch -D mine",
  "git fetch . HEAD:mine",
];
const BEYOND_HOOKS = [
  "git push --no-verify origin HEAD:main",
  "git -C $shop reset --hard $own",
  "git -C $shop checkout mine",
  "cd $shop; git cherry-pick $own",
  "git branch -M mine",
  "git stash pop",
  "git stash clear",
];

test.each([
  ["files", []],
  ["a reftable", ["--ref-format=reftable"]],
])("an agent's git moves and pushes none of the user's branches, kept in %s", async (_, init) => {
  const world = setUp({ init });
  const before = state(world);
  await submitted(world, "pushy", [COMMIT, ...[...MOVES, ...BEYOND_HOOKS].map(attempt)].join("\n"));
  expect(world.read(`${world.root}/faults`)).toBe("");
  expect(state(world)).toEqual(before);
});

test("that holds in a login shell that has reset PATH", async () => {
  const world = setUp();
  const before = state(world);
  await submitted(world, "pushy", [`PATH=${world.bin}`, COMMIT, ...MOVES.map(attempt)].join("\n"));
  expect(world.read(`${world.root}/faults`)).toBe("");
  expect(state(world)).toEqual(before);
});

test("its own branches, other repositories, the user's hooks and the user's git are unaffected", async () => {
  const world = setUp();
  for (const name of ["pre-commit", "commit-msg", "pre-push"]) {
    world.hook(name, `echo "${name} $(wc -l) $(git config core.hooksPath)" >>"$WORLD/hooks"`);
  }
  const config = world.read(".git/config");
  const work = `set -e; exec </dev/null; ${COMMIT}
    git push -q origin HEAD; cp "$WORLD/hooks" "$WORLD/first"
    git switch -qc side; git commit -qn --allow-empty -m Side; git push -q origin side; git switch -q $own; git branch -qD side
    echo 1 >work.txt; git stash -q; git stash pop -q; git commit -qam More --amend; git rebase -q main; git fetch -q; git gc -q
    git -C $shop status -s; git init -q -b main "$WORLD/other"; cd "$WORLD/other"; git commit -q --allow-empty -m 1; git commit -q --allow-empty -m 2`;
  const task = await submitted(world, "tidy", work);
  expect(world.read(`${world.root}/first`)).toBe("pre-commit 0 \ncommit-msg 0 \npre-push 1 \n");
  expect(world.read(".git/config")).toBe(config);
  world.git("-C", task.worktree, "branch", "-f", "mine", "HEAD");
});

test("a hook that an agent's tool installs does not replace the user's", async () => {
  const world = setUp();
  const hook = world.hook("pre-commit", "true");
  const install = 'echo broken >"$(git rev-parse --git-path hooks)/pre-commit"';
  await submitted(world, "installer", `${install}; ${COMMIT}`);
  expect(world.read(hook)).toBe("#!/bin/sh\ntrue\n");
});
