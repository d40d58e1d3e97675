// The runs with real test runners are in tests/projects.

import { expect, test } from "vitest";
import { submitted } from "../support/tasks.ts";
import { inTerminal } from "../support/terminal.ts";
import { World } from "../support/world.ts";

/** Each file in tests/ is a line that price.txt must have. */
async function shop(key = "check") {
  const world = new World();
  world.commit({
    "price.txt": "12\n",
    "tests/price": "12\n",
    "run.sh": 'for t in tests/*; do grep -qxf $t price.txt || { echo "$t fails"; exit 1; }; done\n',
  });
  await world.text("config", `project.${key}`, "sh run.sh");
  return world;
}
const FIX = "echo 13 >>price.txt; echo 13 >tests/more";
const EMPTY = "echo 13 >>price.txt; echo 12 >tests/more";
const BENT = "echo 99 >price.txt; echo 99 >tests/price";

test.each([
  ["a real fix", FIX, "fail_without_change", "unchanged"],
  ["a test that proves nothing", EMPTY, "pass_without_change", "unchanged"],
  ["a test bent to fit a bug", BENT, "fail_without_change", "fail"],
  [
    "a test deleted to hide a bug",
    "echo 99 >price.txt; git mv tests/price tests/other; echo 99 >tests/other",
    "fail_without_change",
    "fail",
  ],
  ["a test that is only moved", "git mv tests/price tests/other", "pass_without_change", "pass"],
  ["no test", "echo 13 >>price.txt", "none", "unchanged"],
])("%s", async (_, script, new_tests, old_tests) => {
  const world = await shop();
  const task = await submitted(world, "worker", script);
  expect((await world.json("show", task.id)).evidence).toMatchObject({ new_tests, old_tests });
  expect(await world.text("read", task.id, "--check")).not.toContain("fails");
});

test("a base that is red, a missing command and a failing test command each prove nothing", async () => {
  const world = await shop("test");
  expect((await submitted(world, "failing", "echo 13 >tests/more")).evidence).toMatchObject({
    new_tests: "unknown",
    note: "`sh run.sh` fails on the submission itself.",
  });
  world.commit({ "price.txt": "11\n" });
  expect((await submitted(world, "red", `echo 12 >price.txt; ${FIX}`)).evidence).toMatchObject({
    new_tests: "unknown",
    note: "`sh run.sh` failed before this task too.",
  });
  await world.text("config", "project.test", "--unset");
  expect((await submitted(world, "none", BENT)).evidence).toMatchObject({ new_tests: "unknown", old_tests: "unknown" });
});

test("a project can name its test files and its build", async () => {
  const world = await shop();
  await world.text("config", "project.test", "sh checks/run");
  await world.text("config", "project.test_paths", "checks/");
  await world.text("config", "project.build", "test -e helper");
  world.commit({ "checks/run": "true\n" });
  const task = await submitted(world, "worker", "touch helper; echo 'cat helper' >>checks/run");
  expect(task.evidence).toMatchObject({ new_tests: "do_not_build", old_tests: "unchanged" });
});

test("with require_evidence, weak work goes back once, and then comes to review as it is", async () => {
  const world = await shop();
  await world.text("config", "project.require_evidence", "true");
  expect(
    await submitted(world, "learns", `grep -q "pass without its change" "$1" && echo 13 >tests/more || { ${EMPTY}; }`),
  ).toMatchObject({ run: 2, evidence: { new_tests: "fail_without_change" } });
  expect(await submitted(world, "insists", BENT)).toMatchObject({ run: 2, evidence: { old_tests: "fail" } });
});

const FINDINGS = JSON.stringify({
  summary: "Two doubts.",
  findings: [
    { path: "price.txt", line: 2, text: "Why 13?" },
    { path: "price.txt", line: 1, text: "Too cheap" },
  ],
});

async function withCritic(
  world,
  script = `cp "$1" "$WORLD/asked"; cat "$COPPICE_INPUTS"/*.patch >>"$WORLD/asked"; echo '${FINDINGS}'`,
) {
  world.agent("critic", script);
  await world.text("config", "project.second_opinion", "critic");
}

test("review opens with the evidence and a second opinion, whose findings are kept or dropped with one key", async () => {
  const world = await shop();
  await withCritic(world);
  world.agent(
    "worker",
    `grep -q "ask for these changes" "$1" && { cp "$1" "$WORLD/told"; touch more; exit; }; coppice ask "What price?"; ${FIX}; coppice report --summary "Raised it."`,
  );
  const task = await world.task("Raise", "worker");
  await world.text("answer", String((await world.until(({ inbox }) => inbox[0])).id), "Thirteen");
  await world.untilTask(task, { state: "review" });
  expect(world.read(`${world.root}/asked`)).toMatch(/Do Raise[\s\S]*What price\?\n {2}Answer: Thirteen[\s\S]*\+13/);

  const terminal = await inTerminal(world, "review");
  expect(await terminal.press("k")).toMatch(
    /Raised it\.[\s\S]*`sh run.sh` passed[\s\S]*fail without its change[\s\S]*critic has 2 findings[\s\S]*\+13[\s\S]*Why 13\?/,
  );
  expect(await terminal.press("x")).toContain("Too cheap");
  await terminal.press("r");
  await terminal.shows("Anything to add?");
  terminal.type("\r");
  await world.untilTask(task, { state: "review", run: 2 });
  const told = world.read(`${world.root}/told`);
  expect([told.includes("price.txt:2\n> 13\nWhy 13?"), told.includes("Too cheap")]).toEqual([true, false]);
});

test("findings can go back to the author once, and a second opinion that fails holds nothing up", async () => {
  const world = await shop();
  await withCritic(world);
  await world.text("config", "project.second_opinion_sends_back", "true");
  const task = await submitted(world, "worker", `${FIX}; cp "$1" "$WORLD/told"`);
  expect([task.run, task.submission.opinion.findings.length]).toEqual([2, 2]);
  expect(world.read(`${world.root}/told`)).toContain("price.txt:2: Why 13?");

  world.write(`${world.root}/agents/critic`, "#!/bin/sh\nexit 3\n");
  expect((await submitted(world, "other", FIX)).submission.opinion.problem).toContain("code 3");
  expect(await world.json("inbox")).toEqual([]);
});

test("review says that no check ran, skips, comments and approves", async () => {
  const world = new World();
  const [first, second, third] = [
    await submitted(world, "a", "touch a"),
    await submitted(world, "b", "echo one >b"),
    await submitted(world, "c", "touch c"),
  ];
  const terminal = await inTerminal(world, "review");
  expect(await terminal.press("s")).toContain("No check ran");
  await terminal.press("c");
  await terminal.shows("Your comment");
  terminal.type("b:1 Say two\r");
  await terminal.press("s");
  await terminal.press("a");
  await terminal.shows("Only those that you skipped are left.");
  expect((await world.json("wait")).map(({ id, state }) => [id, state])).toEqual([
    [first.id, "review"],
    [second.id, "review"],
    [third.id, "landed"],
  ]);
  expect((await world.json("diff", second.id)).comments).toMatchObject([
    { path: "b", line: 1, quote: "one", text: "Say two" },
  ]);
});
