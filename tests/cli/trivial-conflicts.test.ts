// Conflicts that need no judgement keep their approval. Any other goes back to the agent.

import fs from "node:fs";
import { expect, test } from "vitest";
import { lendNpm, packTarball } from "../support/npm.ts";
import { cached, shell } from "../support/projects.ts";
import { cargoWorld } from "../support/rust.ts";
import { submitted } from "../support/tasks.ts";
import { ids, inReview, keepBusy, settled } from "../support/train.ts";
import { ROOT, World } from "../support/world.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

test("10 tasks that each add a changelog line land on 10 approvals", async () => {
  const world = new World();
  world.commit({ "CHANGELOG.md": "# Changes\n\n- Old\n" });
  const tasks = await inReview(world, 10, { script: `sed -i "3i - Change $n" CHANGELOG.md` });
  for (const { id } of tasks.slice(0, 3)) await world.text("approve", id, "--follow");
  await world.text("approve", ...ids(tasks.slice(3)), "--follow");
  expect(world.read("CHANGELOG.md")).toBe(
    `# Changes\n\n${numbers(10)
      .map((n) => `- Change ${n}\n`)
      .join("")}- Old\n`,
  );
  expect((await world.json("list")).map(({ run }) => run)).toEqual(Array(10).fill(1));
});

test.each([
  ["CRLF", "# Log\r\n", "- $n\\r\\n", "# Log\r\n- 1\r\n- 2\r\n"],
  ["a BOM", "\ufeff# Log\n", "- $n\\n", "\ufeff# Log\n- 1\n- 2\n"],
  ["entries that share lines", "# Log\n", "\\n## Added\\n- $n\\n", "# Log\n\n## Added\n- 1\n\n## Added\n- 2\n"],
  ["a last line with no end", "# Log\n", "- $n", "# Log\n- 1\n- 2"],
  ["no end before either", "# Log", "\\n- $n", "# Log\n- 1\n- 2"],
  ["no end before, and one after", "# Log", "\\n- $n\\n", "# Log\n- 1\n- 2\n"],
  ["a file that both create", null, "# Log\\n- $n\\n", "# Log\n- 1\n- 2\n"],
])("lines that both sides add to prose are kept whole: %s", async (_, before, added, after) => {
  const world = new World();
  if (before) world.commit({ "NEWS.md": before });
  const tasks = await inReview(world, 2, { script: `printf -- "${added}" >>NEWS.md` });
  await world.text("approve", ...ids(tasks), "--follow");
  expect(world.read("NEWS.md")).toBe(after);
});

test("a changelog in Latin-1 keeps its bytes", async () => {
  const world = new World();
  world.commit({ "NEWS.md": Buffer.from("caf\xe9\n", "latin1") });
  const tasks = await inReview(world, 2, { script: `printf "\\xe9$n\\n" >>NEWS.md` });
  await world.text("approve", ...ids(tasks), "--follow");
  expect(fs.readFileSync(`${world.repo}/NEWS.md`, "latin1")).toBe("caf\xe9\n\xe91\n\xe92\n");
});

const FUNCTION = `grep -q '<<<<<<<\\|f2.*f1' lib.js && exit 1; test -e done-$n && exit 1; touch done-$n
printf "function f$n() {\\n  return $n;\\n}\\n" >>lib.js`;

test.each([
  ["passes", "node --check lib.js", "landed"],
  ["fails", "test $(grep -c function lib.js) -lt 2", "failed"],
  ["is absent", "", "failed"],
])("code that both sides add is kept only if there is a check and it passes: the check %s", async (_, check, state) => {
  const world = new World();
  world.commit({ "lib.js": "// Functions\n" });
  const tasks = await inReview(world, 2, { script: FUNCTION, check });
  await world.text("approve", ...ids(tasks));
  expect((await settled(world, tasks)).map((task) => task.state)).toEqual(["landed", state]);
  const functions = (state === "landed" ? [1, 2] : [1]).map((n) => `function f${n}() {\n  return ${n};\n}\n`);
  expect(world.read("lib.js")).toBe(`// Functions\n${functions.join("")}`);
});

test("a line that both sides change in prose goes back to the agent", async () => {
  const world = new World();
  const script = `grep -q '<<<<<<<' README.md && echo '# Both' >README.md || echo "# Shop $n" >README.md`;
  const tasks = await inReview(world, 2, { script });
  await world.text("approve", ...ids(tasks));
  const [, second] = await settled(world, tasks);
  expect(second).toMatchObject({ state: "review", run: 2, sent_back: expect.stringContaining("README.md") });
  expect(world.read("README.md")).toBe("# Shop 1\n");
});

test("two new documents of one name go back to the agent", async () => {
  const world = new World();
  const tasks = await inReview(world, 2, { script: "test ! -e guide.md && echo $n >guide.md" });
  await world.text("approve", ...ids(tasks));
  expect((await settled(world, tasks)).map(({ state }) => state)).toEqual(["landed", "failed"]);
});

test("the user's merge driver decides first, and what it refuses is not merged behind its back", async () => {
  const world = new World();
  world.git("config", "merge.sorted.driver", "sort -ur %A %B -o %A");
  world.git("config", "merge.never.driver", "false");
  world.commit({ ".gitattributes": "a.list merge=sorted\nNEWS.md merge=never\n", "a.list": "0\n", "NEWS.md": "0\n" });
  await keepBusy(world);
  const script = `test -e done-$n && exit 1; touch done-$n; if ((n < 3)); then echo $n >>a.list; else echo $n >>NEWS.md; fi`;
  const tasks = await inReview(world, 4, { script });
  await world.text("approve", ...ids(tasks));
  expect((await settled(world, tasks)).map(({ state }) => state)).toEqual(["landed", "landed", "landed", "failed"]);
  expect([world.read("a.list"), world.read("NEWS.md")]).toEqual(["2\n1\n0\n", "0\n3\n"]);
});

test("a task in review that comes to conflict is resolved by its agent, unless the human has begun on it", async () => {
  const world = new World();
  world.commit({ "a.js": "0\n" });
  const script = `grep -q '<<<<<<<' a.js && echo both >a.js || echo $n >a.js`;
  const [fresh, begun] = await inReview(world, 2, { script });
  await world.text("comment", begun.id, "a.js:1", "Why?");
  world.commit({ "a.js": "mine\n" });
  await world.untilTask(fresh, { state: "review", run: 2 });
  expect(await world.text("diff", fresh.id)).toContain("-mine\n+both");
  expect(await world.json("show", begun.id)).toMatchObject({ state: "review", run: 1 });
});

/** Approves two tasks that each add a dependency, and expects both to land with no further agent run. */
async function expectBothLand(world, add, check) {
  await keepBusy(world);
  const tasks = await inReview(world, 2, { script: add, check });
  await world.text("approve", ...ids(tasks));
  const after = await settled(world, tasks);
  expect(after.map(({ run }) => run)).toEqual([1, 1]);
  expect(after.map(({ state, reason }) => `${state} ${reason ?? ""}`.trim())).toEqual(["landed", "landed"]);
  shell(world, check);
}

function nodeWorld() {
  const world = new World();
  const [, , last] = ["dep1", "dep2", "dep9"].map((name) => packTarball(world, name));
  const manifest = { name: "shop", version: "1.0.0", dependencies: { dep9: `file:${last}` } };
  world.write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
  world.write(".gitignore", "node_modules\n");
  return world;
}

test("a conflicted package-lock.json is regenerated by npm", async () => {
  const world = nodeWorld();
  lendNpm(world);
  shell(world, "npm install && git add -A && git commit -qm Start");
  await expectBothLand(world, "npm install ./vendor/dep$n.tgz", "npm ci");
  shell(world, `node -e 'require("dep1"); require("dep2"); require("dep9")'`);
});

test("a conflicted pnpm-lock.yaml is regenerated by pnpm", async () => {
  const world = nodeWorld();
  fs.symlinkSync(fs.realpathSync(`${ROOT}/node_modules/.bin/pnpm`), `${world.bin}/pnpm`);
  world.write(`${world.env.HOME}/.npmrc`, "offline=true\nupdate-notifier=false\n");
  shell(world, "pnpm install && git add -A && git commit -qm Start");
  await expectBothLand(world, "pnpm add ./vendor/dep$n.tgz", "pnpm install --frozen-lockfile");
  shell(world, `node -e 'require("dep1"); require("dep2"); require("dep9")'`);
});

function cratesWorld() {
  const crates = ["dep1", "dep2", "dep3"].flatMap((name) => [
    [`${name}/Cargo.toml`, `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`],
    [`${name}/src/lib.rs`, ""],
  ]);
  const world = cargoWorld({ ...Object.fromEntries(crates), ".gitignore": "target/\n" });
  shell(world, "cargo add dep3 --path dep3 && cargo generate-lockfile && git add -A && git commit -qm Lock");
  return world;
}

test("a conflicted Cargo.lock is regenerated by Cargo", async () => {
  const world = cratesWorld();
  await expectBothLand(world, "cargo add dep$n --path dep$n", "cargo metadata --locked --format-version 1");
  expect(world.read("Cargo.lock")).toMatch(/"dep1",\n "dep2",\n "dep3",/);
});

test("a regenerated lock file that differs from what was approved comes back with only that difference", async () => {
  const world = cratesWorld();
  const check = ["--check", "cargo metadata --locked --format-version 1"];
  const task = await submitted(world, "add", "cargo add dep2 --path dep2; echo work >work.txt", ...check);
  await keepBusy(world);
  await world.text("comment", task.id, "work.txt:1", "Fine");
  await world.text("diff", task.id);
  shell(world, "cargo add dep1 --path dep1 && sed -i s/1.0.0/1.1.0/ dep2/Cargo.toml && git commit -qam Mine");
  await world.text("approve", task.id);
  const back = await world.until(({ tasks }) =>
    tasks.find((now) => now.submission?.number === 2 && now.state === "review"),
  );
  expect(back).toMatchObject({ id: task.id, run: 1 });
  expect((await world.json("diff", task.id, "--since-last")).files.map(({ path }) => path)).toEqual(["Cargo.lock"]);
  const changed = (await world.text("diff", task.id, "--since-last")).match(/^[+-][^+-].*/gm);
  expect(changed).toEqual(['-version = "1.0.0"', '+version = "1.1.0"']);
  await world.text("approve", task.id, "--follow");
  shell(world, check[1]);
});

test("a conflicted uv.lock is regenerated by uv", async () => {
  const world = new World();
  for (const name of ["uv", "python3"])
    fs.symlinkSync(fs.realpathSync(cached(`python/venv/bin/${name}`)), `${world.bin}/${name}`);
  const wheels = cached("python/wheels");
  world.write(`${world.env.HOME}/.config/uv/uv.toml`, `offline = true\nno-index = true\nfind-links = ["${wheels}"]\n`);
  world.write(
    "pyproject.toml",
    '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = []\n',
  );
  world.write(".gitignore", ".venv\n");
  shell(world, "uv add --no-sync pluggy pyyaml && git add -A && git commit -qm Start");
  await expectBothLand(
    world,
    "uv add --no-sync $( ((n == 1)) && echo iniconfig || echo packaging)",
    "uv lock --locked",
  );
  expect(world.read("uv.lock")).toMatch(/name = "iniconfig".*name = "packaging"/s);
});
