import { expect, test } from "vitest";
import { realCli } from "../support/clis.ts";
import { ended, exampleShop, settled } from "../support/compose.ts";

async function start(name, script) {
  const world = await exampleShop();
  world.agent("scripted-shop", script);
  await world.text("spawn", `.coppice/batches/${name}.json`, "--agent", "scripted-shop");
  return world;
}

test("plans: questions first, then red and green", async () => {
  const world = await start(
    "tdd-plans",
    `words=$(coppice ask 'Which words?' --option Short --option Long); name=$COPPICE_TASK
    echo "import '../src/$name.mjs';" >test/$name.test.mjs
    node --test >/dev/null && exit 1
    echo "export default '$words';" >src/$name.mjs`,
  );
  for (const { id } of await world.until(({ inbox }) => inbox.length === 2 && inbox))
    await world.text("answer", String(id), "Short");
  for (const task of Object.values(await settled(world))) {
    expect(task).toMatchObject({ state: "review", submission: { check: { passed: true } } });
    expect(await world.text("diff", task.id)).toContain("+export default 'Short';");
  }
});

test("licence headers: every file, one review", async () => {
  const world = await start(
    "licence-headers",
    `for file in $(grep '\\.mjs$' "$1"); do sed -i '1i // SPDX-License-Identifier: MIT' $file; done`,
  );
  const reviewed = Object.values(await settled(world)).filter((task) => task.state === "review");
  expect(reviewed).toMatchObject([{ title: "Add licence headers", submission: { stat: { files: 4, additions: 4 } } }]);
});

test("summary: mapped, then reduced", async () => {
  const world = await start(
    "summary",
    `if [ "$COPPICE_INPUTS" ]; then cat "$COPPICE_INPUTS"/*.md >SUMMARY.md; else grep -o 'src/[a-z]*' "$1"; fi`,
  );
  const { id } = (await settled(world))["Reduce Summary"];
  expect(await world.text("read", id, "--file", "SUMMARY.md")).toBe("src/cart\nsrc/money\nsrc/stock\n");
});

test("go or no-go: an audit that fails its type twice means no-go", async () => {
  const world = await start(
    "go-no-go",
    `if grep -q '^Judge' "$1"; then grep -q 'audit of the documentation' "$1" && echo INVALID || echo VALID
    elif grep -q '^Decide' "$1"; then grep -q FAILED "$1" && echo '{"decision": "no-go", "reasons": ["docs"]}'
    else grep -o 'marked as blocking' "$1"; fi`,
  );
  const after = await settled(world);
  expect(after).toMatchObject({ "Security audit": { state: "done" }, "Docs audit": { state: "failed", attempt: 2 } });
  expect(JSON.parse(await world.text("read", after["Go or no-go"].id, "--result")).decision).toBe("no-go");
});

const BREAK = "export const total = () => 0;\n";

test("implement, test, fix", async () => {
  const world = await exampleShop();
  world.agent(
    "scripted-shop",
    `if grep -q 'a cart adds up' "$1"; then git checkout main src/cart.mjs; else echo '${BREAK}' >src/cart.mjs; echo >new; fi`,
  );
  const started = await world.json(
    "pipeline",
    "run",
    "implement-test-fix",
    "--input",
    "Discounts",
    "--agent",
    "scripted-shop",
  );
  expect(await ended(world, started)).toMatchObject({ state: "finished", trail: "implement test fix test" });
});

test("implement, test, fix with the real Claude Code, under a measured budget", async () => {
  const { world, model } = await realCli("claude");
  await exampleShop(world);
  const fixed = `${world.read("src/cart.mjs")}export const DISCOUNT = 0.1;\n`;
  const edit = (content) => [
    { tool: "Read", args: { file_path: "src/cart.mjs" } },
    { write: "src/cart.mjs", content },
  ];
  const shared = (turn) => `${turn.prompt.match(/share the folder (\S+),/)[1]}/note`;
  model.on(
    "Implement this, with a test: Discounts",
    ...edit(BREAK),
    (turn) => ({ write: shared(turn), content: "From implement" }),
    { say: "Done.\nSTATUS: success" },
  );
  model.on("Fix the code", ...edit(fixed), (turn) => ({ tool: "Read", args: { file_path: shared(turn) } }), {
    say: "Mended.\nSTATUS: success",
  });

  const run = await ended(
    world,
    await world.json("pipeline", "run", "implement-test-fix", "--input", "Discounts", "--budget", "5"),
  );
  expect(run).toMatchObject({ state: "finished", trail: "implement test fix test" });
  expect(run.usage.cost_usd).toBeGreaterThan(0);
  const fixing = await model.heard("Fix the code", 3);
  expect([fixing.prompt, fixing.results[2]]).toEqual([
    expect.stringContaining("a cart adds up"),
    expect.stringContaining("From implement"),
  ]);
  await world.text("approve", run.result, "--follow");
  expect(world.read("src/cart.mjs")).toBe(fixed);
});
