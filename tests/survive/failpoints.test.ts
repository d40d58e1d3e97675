// The engine dies in each gap between a commit and its side effect, in the course of one task's life.

import { expect, test } from "vitest";
import { LISTEN } from "../support/agents.ts";
import { World } from "../support/world.ts";

const GAPS = ["worktree", "start", "message", "submission", "landing", "close"];

test.each([...GAPS.flatMap((gap) => [`before-${gap}`, `after-${gap}`]), "after-exit", "after-restore"])(
  "%s",
  async (gap) => {
    const world = new World();
    world.commit({ ".gitignore": "ignored\n" });
    world.agent("worker", `echo . >>"$WORLD/starts"; echo 1 >file; echo kept >ignored\n${LISTEN}`, "interactive");
    world.write(`${world.home}/failpoint-${gap}`, "");
    /** Any command may lose its engine. The next one starts another. */
    async function until(fields) {
      for (;;) {
        try {
          return await world.until(async ({ tasks }) => (await fields(tasks[0])) && tasks[0]);
        } catch (error) {
          if (!/engine|ECONN|EPIPE|code: \+0/.test(error.message)) throw error;
        }
      }
    }

    await world.run(["new", "Job", "--prompt", "Go", "--agent", "worker", "--check", "test -e file"]);
    const { id, worktree } = await until((task) => task.activity === "idle");
    await world.run(["send", id, "hello"]);
    // A message that may have been typed is never typed again, and says so.
    const receipt = gap === "before-message" ? "unconfirmed" : "delivered";
    await until(async () => (await world.api("task", { task: id })).messages[0].receipt === receipt);
    await world.run(["finish", id]);
    await until((task) => task.state === "review");
    await world.run(["approve", id]);
    await until((task) => task.state === "landed" && !task.alive);
    // The landed task's worktree is being put away, so the engine may die in a gap before it hears this.
    if ((await world.run(["close", id])).code !== 0) await world.run(["close", id]);
    await until((task) => task.state === "closed" && !world.exists(worktree));
    await world.run(["restore", id]);
    await until((task) => task.state === "landed");

    expect(world.exists(`${world.home}/failpoint-${gap}`), "the gap was never reached").toBe(false);
    expect(world.read(`${world.root}/starts`)).toBe(".\n");
    expect(world.exists(`${world.root}/heard`) ? world.read(`${world.root}/heard`) : "").toBe(
      receipt === "delivered" ? "Message from the user: hello\n" : "",
    );
    expect([world.git("rev-list", "--count", "main"), world.read("file"), world.read(`${worktree}/ignored`)]).toEqual([
      "3",
      "1\n",
      "kept\n",
    ]);
    expect(world.git("-C", worktree, "status", "--porcelain")).toBe("");
    expect([(await world.json("show", id)).submissions.length, await world.json("inbox")]).toEqual([1, []]);
    expect(world.git("branch", "--format=%(refname:short)")).toBe("coppice/job\nmain");
  },
);
