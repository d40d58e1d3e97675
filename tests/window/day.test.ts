// The day of docs/day.md, in the window.

import { expect, test } from "vitest";
import { inState, PLAN_NUMBER } from "../support/agents.ts";
import { landed, submitted } from "../support/tasks.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const WORKER = `${PLAN_NUMBER}; cp "$1" "$WORLD/prompt-$n"
if [[ $COPPICE_PHASE == interview ]]; then
  coppice ask "Format of $n?" --option CSV --describe "Opens in a spreadsheet" --option JSON --describe "Keeps types" --recommend JSON
  coppice ask "Columns of $n?" --option Name --option Price --option Stock --multiple --recommend 1
else
  echo $n >file-$n; mkdir -p tests; echo "test -e file-$n" >tests/$n.sh; coppice report --summary "Wrote file $n."
fi`;

const FINDINGS = JSON.stringify({
  summary: "It works, but see these.",
  findings: [
    { path: "file-1", line: 1, text: "The plan asks for a heading." },
    { path: "file-1", line: 1, text: "One is a small number." },
  ],
});

test("a project is set up, its plans are interviewed, and review opens with evidence and findings", async () => {
  const world = new World();
  world.lend("make");
  world.agent("worker", WORKER);
  world.agent("critic", `echo '${FINDINGS}'`);
  world.config('default_agent = "worker"');
  await world.text("config", "project.second_opinion", "critic");
  world.commit({ Makefile: "test:\n\tfor t in tests/*.sh; do sh $$t || exit 1; done\n", "tests/0.sh": "true\n" });
  world.plans(2);
  const window = await openWindow(world);
  await window.click("Import");
  await window.sees("make test", ".notice");
  await window.click("Set up");
  await window.sees("Saved, with the commands that pass");
  await window.sees("Interview first", ".row:has(> [aria-checked=true])");
  expect(await seriousFindings(window)).toEqual([]);
  await window.click("Start 2 tasks");
  const { tasks } = await world.until((overview) => overview.inbox.length === 4 && overview);

  await window.seesNo("[role=dialog]");
  await window.click("Inbox");
  await window.click("List them all");
  await window.click("Format of 1?", "p.clip");
  await window.sees("Write file 1.", ".markdown");
  await window.sees("Keeps types", ".options button:enabled");
  expect(await seriousFindings(window)).toEqual([]);
  await window.press("w", "1");
  await window.sees("Stock", ".options button:enabled");
  await window.press("1", "3", "Enter");
  await window.sees("Write file 2.", ".markdown");
  await window.find("Accept all 2 recommendations");
  await window.press("y");
  await world.until(({ tasks }) => inState(tasks, "review").length === 2);
  expect(world.read(`${world.root}/prompt-1`)).toMatch(/answer: CSV[\s\S]*answer: Name; Stock/);
  expect(world.read(`${world.root}/prompt-2`)).toMatch(/answer: JSON[\s\S]*answer: Name/);
  expect(await world.json("decisions")).toMatchObject([{ question: "Format of 1?", text: "CSV" }]);

  await window.command(tasks[0].title);
  await window.click("Changes");
  await window.sees("Its new tests fail without its change");
  await window.sees("critic has 2 findings");
  await window.find("Keep");
  expect(await seriousFindings(window)).toEqual([]);
  await window.press("+");
  await window.sees("One is a small number.", "[aria-label=Finding]:has(button:enabled)");
  await window.press("-");
  await window.seesNo("[aria-label=Finding]");
  expect((await world.json("diff", tasks[0].id)).comments).toMatchObject([{ text: "The plan asks for a heading." }]);

  await window.click("Settings");
  await window.fill("Format of 1?", "TSV\n");
  await world.until(async () => (await world.json("decisions"))[0].text === "TSV");
  await window.click("Drop the decision");
  await world.until(async () => (await world.json("decisions")).length === 0);
});

test("a reverted task is redone with feedback, and a waiting one is edited and started anyway", async () => {
  const world = new World();
  world.agent("other", 'cp "$1" other.txt');
  const first = await landed(world, "first", 'cp "$1" first.txt');
  await world.text("revert", first.id);
  const blocker = await submitted(world, "blocker", "touch blocker");
  const second = await world.task("Second", "first", "--after", blocker.id);
  const window = await openWindow(world);

  await window.command("Second");
  await window.command("Edit the task");
  await window.fill("Prompt", "Do it another way");
  await window.choose("Agent", "other");
  await window.click("Save");
  await world.untilTask(second, { agent: "other", state: "queued" });
  await window.seesNo("[role=dialog]");
  await world.text("close", blocker.id);
  await window.click("Start anyway");
  await world.untilTask(second, { state: "review" });
  expect(await world.text("read", second.id, "--file", "other.txt")).toContain("Do it another way");

  await window.click("first", "[role=treeitem]");
  await window.click("Redo");
  await window.fill("What should be different", "Keep the header row");
  await window.click("Redo");
  const again = await world.until(({ tasks }) => inState(tasks, "review").find(({ title }) => title === "first"));
  expect(await world.text("read", again.id, "--file", "first.txt")).toContain("Keep the header row");
});
