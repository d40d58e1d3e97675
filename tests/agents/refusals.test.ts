// In print mode a CLI is refused what it would have asked about, and exits as if all were well.

import { expect, test } from "vitest";
import { ASKING, GUARDED, realCli } from "../support/clis.ts";

const WRITE = { write: "file-1.txt", content: "1" };

test.each([
  ["claude", WRITE],
  ["codex", WRITE],
  ["gemini", WRITE],
  ["opencode", GUARDED],
])("%s: a run that was refused says what and how to allow it, and holds what depends on it", async (name, step) => {
  const { world, model } = await realCli(name, { args: ASKING[name], trusted: false });
  world.plans(1);
  world.write("plans/1.2-next.md", "# 1.2 Next\n\nDepends on: 1.1\n\nBuild on it.\n");
  model.on("Write file", step, { say: "I was not able to write it." });
  const { tasks } = await world.json("run", "plans/", "--print");
  const task = await world.until(({ tasks }) =>
    tasks.find(({ state }) => !["queued", "running", "checking"].includes(state)),
  );
  expect(task).toMatchObject({
    id: tasks[0].id,
    state: "failed",
    reason: expect.stringMatching(/refused.*--unattended/s),
  });
  expect(await world.json("inbox")).toMatchObject([
    { task: task.id, text: expect.stringMatching(/refused: (write|apply_patch|bash)/i) },
  ]);
  expect(await world.json("show", tasks[1].id)).toMatchObject({ state: "queued", run: 0 });
});
