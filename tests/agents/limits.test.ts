// The usage limits of subscriptions, as each CLI meets them.

import { describe, expect, test } from "vitest";
import { itemOf, realCli, report } from "../support/clis.ts";
import { longIfSlow } from "../support/long.ts";

const HOUR = 3600;
const seconds = () => Math.floor(Date.now() / 1000);

const LIMITS = {
  claude: (at) => ({
    fail: 429,
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(at),
      "anthropic-ratelimit-unified-overage-status": "rejected",
      "x-should-retry": "false",
    },
  }),
  codex: (at) => ({
    fail: 429,
    error: { type: "usage_limit_reached", code: undefined, plan_type: "plus", resets_at: at },
  }),
  gemini: () => ({
    fail: 429,
    error: {
      status: "RESOURCE_EXHAUSTED",
      details: [
        {
          "@type": "type.googleapis.com/google.rpc.QuotaFailure",
          violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }],
        },
      ],
    },
  }),
  opencode: (at) => ({ fail: 429, headers: { "retry-after": String(at - seconds()) } }),
};
const SUBSCRIBED = { claude: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "sk-ant-oat01-dummy" } };

async function limited(name, at, ...more) {
  const { world, model } = await realCli(name, { env: SUBSCRIBED[name] });
  world.agent("other", "echo made >made.txt");
  world.plans(2);
  model.on("Write file", () => LIMITS[name](at()));
  world.config("rate_limit_wait_s = 1");
  const { tasks } = await world.json("run", "plans/", "--max-parallel", "1", ...more);
  const item = await itemOf(world, "limit");
  const work = [{ write: "file.txt", content: "x" }, report("After all")];
  for (const text of ["Write file", "Carry on"]) model.on(text, ...work);
  return { world, model, tasks, item };
}

describe.each(Object.keys(LIMITS))("%s", (name) => {
  test.each([
    ["interactive", []],
    ["print", ["--print"]],
  ])(
    "its limit pauses its tasks until the reset, and those that have not started can move: %s",
    longIfSlow(name),
    async (_, mode) => {
      const at = Math.ceil(seconds() / 60) * 60 + 2 * HOUR;
      const { world, tasks, item } = await limited(name, () => at, ...mode);
      // A CLI leaves the seconds out, so Coppice waits for that minute to end.
      const minutes = [at, at + 60].map((time) => new Date(time * 1000).toISOString().slice(11, 16));
      const clock = name === "gemini" ? "0[78]:00" : `(${minutes.join("|")})`;
      await world.untilTask(tasks[0], { alive: false });
      await world.killEngine();
      for (const task of await world.json("list"))
        expect(task).toMatchObject({ state: "queued", reason: expect.stringMatching(`paused until ${clock}`) });

      await world.text(
        "answer",
        String(item.id),
        item.options.find((option) => option.endsWith("other")),
      );
      expect(await world.untilTask(tasks[1], { state: "review" })).toMatchObject({ agent: "other" });
      expect(await world.json("show", tasks[0].id)).toMatchObject({ state: "queued", agent: name, run: 1 });
    },
  );
});

test("a paused batch carries on by itself at the reset, in the same conversation, after a restart", async () => {
  const { world, model } = await limited("claude", () => seconds() + 8, "--print");
  await world.killEngine();
  await world.until(({ tasks, inbox }) => inbox.length === 0 && tasks.every(({ state }) => state === "review"));
  expect((await model.heard("Carry on")).prompts[0]).toContain("Write file 1");
});
