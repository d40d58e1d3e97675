// The whole day, as docs/day.md has it, with Claude Code on its stock settings. PLANS=49 runs it at full size.

import { expect, test } from "vitest";
import { inState } from "../support/agents.ts";
import { realCli } from "../support/clis.ts";
import { longIfSlow } from "../support/long.ts";
import { inTerminal } from "../support/terminal.ts";

const PLANS = Number(process.env.PLANS ?? 3);

const question = (words) => ({
  question: words,
  options: [{ label: "Cents", description: "Whole numbers", recommended: true }, { label: "Dollars" }],
});

test(
  "interview, build, prove, review and done take three actions, one for each question and one for each approval",
  async () => {
    const { world, model } = await realCli("claude", { args: [] });
    world.lend("npm");
    world.write(`${world.env.HOME}/.npmrc`, "update-notifier=false\n");
    const files = { "package.json": '{"scripts": {"test": "node --test"}}', "CLAUDE.md": "Prices are text files.\n" };
    for (let n = 1; n <= PLANS; n++) {
      files[`plans/${n}.md`] = `# Price ${n}\n\nStatus: Todo\n\nSet price ${n}.\n`;
      files[`prices/${n}`] = "0";
      const check = `require("node:assert").equal(require("node:fs").readFileSync("prices/${n}", "utf8"), "${n}00");\n`;
      const isInterview = ({ prompt }) => prompt.includes("only an interview");
      const questions = [question(`Unit of price ${n}?`), question(`Unit of discount ${n}?`)];
      model.on(
        `Set price ${n}.`,
        (turn) =>
          isInterview(turn) ? { mcp: "ask", args: { questions } } : { write: `test/${n}.test.js`, content: check },
        (turn) => (isInterview(turn) ? { say: "Asked." } : { tool: "Read", args: { file_path: `prices/${n}` } }),
        { write: `prices/${n}`, content: `${n}00` },
        { mcp: "report", args: { summary: `Set price ${n}, in cents.` } },
      );
    }
    world.commit(files);
    let actions = 0;
    const open = (args) => {
      actions += 1;
      return inTerminal(world, args);
    };
    const press = (terminal, key) => {
      actions += 1;
      return terminal.press(key);
    };

    const run = await open("run plans");
    await press(run, "\r");
    await press(run, "\r");
    await run.shows("exit 0");
    expect(actions).toBe(3);

    await world.until(
      ({ tasks }) => inState(tasks, "interviewing").length === PLANS && tasks.every(({ alive }) => !alive),
    );
    const sitting = await inTerminal(world, "answer");
    for (let n = 0; n < 2 * PLANS; n++) await press(sitting, "1");

    // All that is left before review is the CLI's own permission prompts.
    const answered = new Set();
    await world.until(async ({ tasks, inbox }) => {
      for (const { id, kind, options } of inbox.filter(({ id, options }) => options.length > 0 && !answered.has(id))) {
        if (kind === "question") continue;
        expect(kind).toBe("permission");
        answered.add(id);
        await world.api("answer", { item: id, answer: options[0] });
      }
      return inState(tasks, "review").length === PLANS;
    });
    for (const { evidence } of await world.json("list"))
      expect(evidence).toMatchObject({ new_tests: "fail_without_change", old_tests: "unchanged" });
    const build = model.turns.findLast(({ prompt }) => prompt.includes("Set price 1."));
    expect(build.prompts).toHaveLength(2);
    expect(build.prompt).toMatch(/First read CLAUDE.md[\s\S]*Unit of price 1\?[\s\S]*Cents[\s\S]*Unit of discount 1\?/);

    const review = await inTerminal(world, "review");
    for (let n = 0; n < PLANS; n++) await press(review, "a");
    await world.until(({ tasks }) => inState(tasks, "landed").length === PLANS);
    expect(actions).toBe(3 + 2 * PLANS + PLANS);
    expect(world.git("rev-list", "--count", "main")).toBe(String(2 + PLANS));
    expect(world.git("grep", "-l", "Status: Done", "main").split("\n")).toHaveLength(PLANS);
    expect(await world.json("inbox")).toEqual([]);
  },
  60_000 + PLANS * 30_000,
);

for (const name of ["codex", "gemini", "opencode"])
  test(`${name} builds in the conversation of its interview`, longIfSlow(name), async () => {
    const { world, model } = await realCli(name, { unattended: true });
    world.plans(1);
    model.on("only an interview", { mcp: "ask", args: { questions: [question("Which unit?")] } }, { say: "Asked." });
    model.on("Your interview is over", { shell: "echo 100 >price" }, { mcp: "report", args: { summary: "Set it." } });
    const { tasks } = await world.json("run", "plans", "--interview", "--follow");
    expect(tasks[0].state, tasks[0].reason).toBe("interviewing");
    await world.text("answer", "--recommended", tasks[0].id);
    await world.untilTask(tasks[0], { state: "review", mode: "interactive" });
    const { prompts } = await model.heard("Your interview is over");
    expect(prompts.slice(-2)).toEqual([
      expect.stringContaining("only an interview"),
      expect.stringContaining("The answer: Cents"),
    ]);
  });
