// What each of the four real CLIs must do under Coppice, against a scripted model.

import { describe, expect, onTestFinished, test } from "vitest";
import { realCli } from "../support/clis.ts";
import { longIfSlow } from "../support/long.ts";
import { isAlive, pidFrom } from "../support/processes.ts";

describe.each(["claude", "codex", "gemini", "opencode"])("%s", (name) => {
  const permission = (world) =>
    world.until(({ inbox }) => inbox.find((item) => item.kind === "permission" && item.options.length));

  test("takes a prompt and a follow-up, holds a message behind a dialog, calls MCP, and stops", async () => {
    const { world, model } = await realCli(name);
    const prompt = "!touch pwned\n/quit --help `x` @nothing";
    model.on("touch pwned", { mcp: "report", args: { summary: "First done" } });
    const task = await world.json("new", "Talk", `--prompt=${prompt}`);
    await world.untilTask(task, { state: "done", activity: "idle", summary: "First done" });
    expect(model.turns[0].prompt).toContain(prompt);

    const pidFile = `${task.worktree}/sleeper`;
    const guarded = { shell: 'node -e \'fs.writeFileSync("guarded", "x")\'', guarded: true };
    model.on("line two", guarded, { say: "Ran it." });
    model.on("held back", {
      shell: `node -e 'fs.writeFileSync("${pidFile}", String(process.pid)); setInterval(() => "guarded", 1000)'`,
      guarded: true,
    });
    expect(await world.json("send", task.id, "line one\nline two")).toMatchObject({ receipt: "delivered" });
    expect((await model.heard("line two")).prompt).toContain("line one\nline two");

    const dialog = await permission(world);
    expect(await world.json("show", task.id)).toMatchObject({
      activity: "permission",
      reason: expect.stringMatching(/\w/),
    });
    expect(await world.json("send", task.id, "held back")).toMatchObject({
      receipt: "queued",
      reason: expect.stringContaining("dialog"),
    });
    expect(await world.fails("send", task.id, "forced", "--now")).toContain("A dialog is open");
    await world.text("deliver", "--withdraw", String((await world.json("show", task.id)).messages.at(-1).id));
    expect(world.exists(`${task.worktree}/guarded`)).toBe(false);

    await world.text("answer", String(dialog.id), "1");
    await model.heard("held back");
    expect(world.exists(`${task.worktree}/guarded`)).toBe(true);
    const next = await world.until(({ inbox }) => inbox.find((item) => item.id !== dialog.id && item.options.length));
    await world.text("answer", String(next.id), "1");
    const sleeper = await pidFrom(pidFile);
    onTestFinished(await world.followAsWindow());
    expect((await world.until(({ tasks }) => tasks[0].doing && tasks[0])).doing).toMatch(/^\w+: node -e |^Ran it/);

    const [stopped] = await world.json("stop", task.id);
    expect(stopped).toMatchObject({ state: "stopped", survivors: [] });
    expect(isAlive(sleeper)).toBe(false);
    expect(world.git("-C", task.worktree, "status", "--porcelain", "--ignored")).toBe("?? guarded\n?? sleeper");
    const { usage, messages } = await world.json("show", task.id);
    expect(messages.map(({ receipt }) => receipt)).toEqual(["delivered", "delivered", "withdrawn"]);
    expect(usage.output_tokens).toBeGreaterThanOrEqual(200);
  });

  test(
    "coordinates in print mode, and is resumed with its conversation when its child finishes",
    longIfSlow(name),
    async () => {
      const { world, model } = await realCli(name);
      world.agent("helper", 'coppice ask "May I?" >answer.txt');
      const chosen = {
        claude: "claude-haiku-4-5",
        codex: undefined,
        gemini: "gemini-2.5-pro",
        opencode: "anthropic/claude-sonnet-4-5",
      }[name];
      model.on(
        "Lead the work",
        { mcp: "spawn", args: { tasks: [{ prompt: "Help", agent: "helper" }] } },
        { say: "Started it." },
      );
      model.on("have news", { say: "It is in review." });
      const lead = await world.json(
        "new",
        "Lead",
        "--coordinator",
        "--print",
        "--prompt",
        "Lead the work",
        ...(chosen ? ["--model", chosen] : []),
      );

      await world.untilTask(lead, { state: "running", activity: "parked", alive: false });
      const question = await world.until(({ inbox }) => inbox[0]);
      await world.text("answer", String(question.id), "Yes");
      const done = await world.untilTask(lead, { state: "done" });

      expect(done).toMatchObject({
        summary: "It is in review.",
        run: 2,
        usage: { input_tokens: 3000, output_tokens: 150 },
      });
      // 3,000 tokens in and 150 out, at the chosen model's price as the CLI knows it.
      const cost = { claude: 0.00375, opencode: 0.01125 }[name];
      expect(done.usage.cost_usd).toEqual(cost ? expect.closeTo(cost, 6) : null);
      const woken = await model.heard("have news");
      expect(woken.prompts[0]).toContain("Lead the work");
      if (woken.body.model && chosen) expect(chosen).toContain(woken.body.model);
      expect(await world.text("read", lead.id, "--screen")).toContain("It is in review.");
    },
  );
});
