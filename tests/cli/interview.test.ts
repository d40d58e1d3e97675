import { expect, test } from "vitest";
import { gate, inState, LISTEN, PLAN_NUMBER, status } from "../support/agents.ts";
import { inTerminal } from "../support/terminal.ts";
import { World } from "../support/world.ts";

const QUESTIONS = `coppice ask "Format of $n?" --no-wait --option CSV --describe "For spreadsheets" --option JSON --describe "Keeps types" --recommend JSON
coppice ask "Columns of $n?" --option Name --option Price --option Stock --multiple --recommend 1 --recommend 2`;

/** Its build keeps its prompt as its work. */
function interviewer(world, questions = QUESTIONS) {
  world.agent(
    "worker",
    `${PLAN_NUMBER}; echo "$COPPICE_PHASE $n" >>"$WORLD/runs"
if [[ $COPPICE_PHASE == interview ]]; then echo stray >stray.txt; ${questions}; else ls >seen-$n.txt; cp "$1" prompt-$n.txt; fi`,
  );
  world.config('default_agent = "worker"');
}
const runs = (world) => world.read(`${world.root}/runs`).trim().split("\n");
const promptOf = async (world, task, n) => world.text("read", task.id, "--file", `prompt-${n}.txt`);

test("every plan asks first and ends, and each builds from today's target once its own questions are answered", async () => {
  const world = new World();
  interviewer(world);
  await world.text("config", "project.setup", 'echo ran >>"$WORLD/setups"');
  world.plans(4);
  const { tasks } = await world.json("run", "plans", "--interview", "--max-parallel", "2", "--follow");
  expect(tasks.map(({ state, alive }) => [state, alive])).toEqual(Array(4).fill(["interviewing", false]));
  expect(world.exists(`${world.root}/setups`)).toBe(false);
  await world.killEngine();

  const inbox = await world.json("inbox");
  const [format, columns] = inbox.filter(({ task }) => task === tasks[1].id);
  expect(inbox).toHaveLength(8);
  expect(format).toMatchObject({ descriptions: ["For spreadsheets", "Keeps types"], recommended: ["JSON"] });
  await world.text("answer", String(columns.id), "1,3");
  expect((await world.json("show", tasks[1].id)).state).toBe("interviewing");
  world.commit({ "new.txt": "" });
  await world.text("answer", String(format.id), "Tab-separated, please");
  await world.text("answer", "--recommended", tasks[2].name);
  expect((await world.json("wait")).map(({ state }) => state)).toEqual([
    "interviewing",
    "review",
    "review",
    "interviewing",
  ]);

  const prompt = await promptOf(world, tasks[1], 2);
  for (const words of ["Write file 2.", "Format of 2?", "Tab-separated, please", "Columns of 2?", "Name; Stock"])
    expect(prompt).toContain(words);
  expect(await promptOf(world, tasks[2], 3)).toMatch(/answer: JSON[\s\S]*answer: Name; Price/);
  const seen = await world.text("read", tasks[1].id, "--file", "seen-2.txt");
  expect([seen.includes("new.txt"), seen.includes("stray.txt")]).toEqual([true, false]);
  expect(world.git("show", `refs/coppice/${tasks[1].id}/interview-1:stray.txt`)).toBe("stray");
});

test("all interviews go before any build, and a dependant is interviewed early and told what was decided", async () => {
  const world = new World();
  interviewer(world, `[[ $n != 2 ]] || coppice ask "Which name?" --no-wait`);
  world.plans(3);
  world.write("plans/1.3-step.md", "---\nafter: [1.2]\n---\n# 1.3 Step\n\nWrite file 3.\n");
  const { tasks } = await world.json("run", "plans", "--interview", "--max-parallel", "1", "--follow");
  expect(runs(world)).toEqual(["interview 1", "interview 2", "interview 3", "build 1"]);
  await world.text("send", tasks[1].id, "Ledger");
  await world.untilTask(tasks[1], { state: "review" });
  await world.text("approve", tasks[1].id);
  await world.untilTask(tasks[2], { state: "review" });
  expect(await promptOf(world, tasks[2], 3)).toMatch(/builds on “1.2 Step”[\s\S]*Which name\?\n {2}Answer: Ledger/);
});

test("a general answer is a decision: it settles the same question everywhere, and can be edited and dropped", async () => {
  const world = new World();
  interviewer(world, `coppice ask "Tabs or spaces?" --no-wait`);
  world.plans(2);
  await world.text("run", "plans", "--interview", "--follow");
  await world.text("answer", String((await world.json("inbox"))[0].id), "Tabs", "--general");
  expect(inState(await world.json("wait"), "review")).toHaveLength(2);

  const [{ id }] = await world.json("decisions");
  await world.text("decisions", "edit", String(id), "Two spaces");
  await world.text("decisions", "add", "Dates are ISO 8601");
  world.plans(3);
  const [third] = (await world.json("run", "plans", "--interview", "--follow")).tasks;
  expect(await promptOf(world, third, 3)).toMatch(/Tabs or spaces\?\n {2}Answer: Two spaces\n- Dates are ISO 8601/);

  await world.text("decisions", "drop", String(id));
  expect(await world.fails("decisions", "drop", String(id))).toContain("no decision");
  world.plans(4);
  expect((await world.json("run", "plans", "--interview", "--follow")).tasks[0].state).toBe("interviewing");
});

test("an answer for the whole batch leaves other tasks' own questions open", async () => {
  const world = new World();
  world.agent(
    "worker",
    `${PLAN_NUMBER}; if grep -q "You asked" "$1"; then cp "$1" prompt-$n.txt; else coppice ask "Name of $n?" --no-wait; fi`,
  );
  world.plans(2);
  const { tasks } = await world.json("run", "plans", "--agent", "worker");
  const inbox = await world.until(
    ({ inbox, tasks }) => inbox.length === 2 && tasks.every(({ alive }) => !alive) && inbox,
  );
  const itemOf = (task) => String(inbox.find((item) => item.task === task.id).id);
  await world.text("answer", itemOf(tasks[0]), "Ledger", "--all");
  await world.untilTask(tasks[0], { state: "review" });
  expect(await world.json("show", tasks[1].id)).toMatchObject({ activity: "question", run: 1 });
  await world.text("answer", itemOf(tasks[1]), "Journal");
  await world.untilTask(tasks[1], { state: "review" });
  expect(await promptOf(world, tasks[1], 2)).toMatch(/applies to you too: Ledger[\s\S]*answer: Journal/);
});

test("an interactive agent gets the answers to several questions as one message", async () => {
  const world = new World();
  world.agent(
    "worker",
    `${status("working")}; echo '[{"question": "One?"}, {"question": "Two?"}]' | coppice ask --file - --no-wait\n${LISTEN}`,
    "interactive",
  );
  const task = await world.task("Task", "worker");
  const inbox = await world.until(({ inbox }) => inbox.length === 2 && inbox);
  await world.text("answer", String(inbox[0].id), "First");
  await world.text("answer", String(inbox[1].id), "Second");
  const delivered = await world.until(async () =>
    (await world.api("task", { task: task.id })).messages.find(({ receipt }) => receipt === "delivered"),
  );
  expect(delivered.text).toMatch(/One\?[\s\S]*First[\s\S]*Two\?[\s\S]*Second/);
});

test("a task that is stopped with questions open is interviewed again, and a coordinator cannot answer or skip an interview", async () => {
  const world = new World();
  interviewer(world, `coppice ask "Which name?" --parent`);
  await world.text("config", "project.interview", "true");
  const door = gate(world);
  world.agent(
    "lead",
    `coppice run plans --agent worker --no-interview --follow; coppice send 1.1 Ledger; coppice answer 1 Ledger 2>"$WORLD/refusal"; coppice ask Done --no-wait; ${door.wait}`,
  );
  world.plans(1);
  await world.text("new", "Lead", "--coordinator", "--agent", "lead", "--prompt", "Lead");
  await world.until(({ inbox }) => inbox.length === 2);
  expect(world.read(`${world.root}/refusal`)).toContain("Only the human");
  expect(await world.json("show", "1.1")).toMatchObject({ state: "interviewing", questions: [{ answer: null }] });

  await world.text("stop", "--interviewing");
  const [task] = await world.json("resume", "--stopped");
  await world.untilTask(task, { state: "interviewing" });
  expect(runs(world)).toEqual(["interview 1", "interview 1"]);
});

test("in a terminal each question takes one key, under its plan, and one key accepts a plan's recommendations", async () => {
  const world = new World();
  interviewer(world);
  world.plans(2);
  const { tasks } = await world.json("run", "plans", "--interview", "--max-parallel", "1", "--follow");
  const terminal = await inTerminal(world, "answer");
  expect(await terminal.press("r")).toMatch(
    /Write file 1\.[\s\S]*\[2\] JSON \(recommended\) {2}Keeps types[\s\S]*Then: Columns of 1\?/,
  );
  for (const key of ["g", "1", "2", "3", "\r"]) await terminal.press(key);
  await terminal.shows("No question is left.");
  const answers = async (task) => (await world.json("show", task.id)).questions.map(({ answer }) => answer);
  expect([await answers(tasks[0]), await answers(tasks[1])]).toEqual([
    ["JSON", "Name; Price"],
    ["CSV", "Price; Stock"],
  ]);
  expect(await world.json("decisions")).toMatchObject([{ question: "Format of 2?", text: "CSV" }]);
});
