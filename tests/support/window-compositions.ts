// Pipelines, gates and races, held where there is most to see.

import { status } from "./agents.ts";
import { spawn } from "./compose.ts";

const VERDICT = {
  verdict: "PARTIAL",
  score: 0.67,
  feedback: "The key is usable, but a reader cannot finish it in winter.",
  criteria: [
    { criterion: "Each step has two choices", met: true, feedback: "All 48 do." },
    { criterion: "It covers every tree", met: true, feedback: "It reaches all 49 pages." },
    { criterion: "It works without leaves", met: false, feedback: "Steps 3 to 9 need a leaf. Add buds or bark." },
  ],
};

const NEW_CHAPTER = {
  description: "Draft a chapter, fix it until its links work, and have it edited",
  budget: 5,
  deadline_seconds: 3600,
  governors: { Editor: { description: "Decides on a rewrite", spec: "Halt if the draft cannot be saved." } },
  steps: [
    { id: "draft", prompt: "Write a chapter on {input}" },
    { id: "links", gate: { check: "grep -q fixed chapter.md" }, on_fail: "fix" },
    { id: "fix", prompt: "Fix the broken links", next: "links", max_retries: 3 },
    {
      id: "edit",
      prompt: "Edit it for a young reader",
      retry_if: { draft: "REWRITE" },
      on_fail: { governor: "Editor" },
    },
  ],
};

const WRITER = `case "$(cat "$1")" in
  *"Edit it for"*) ${status("working")}; echo "Reading chapter.md"; read ;;
  *"Fix the broken"*) echo fixed >>chapter.md; coppice report --cost 0.31 --summary "Mended two links." ;;
  *) echo Conifers >chapter.md; coppice report --cost 1.12 --summary "Drafted nine sections." ;;
esac`;

/** Leaves `new-chapter` at work on its last step, after one trip through its handler. */
export async function addPipeline(world) {
  world.agent("writer", WRITER, "print", "reports_cost = true");
  world.write(`${world.home}/pipelines/new-chapter.json`, JSON.stringify(NEW_CHAPTER));
  await world.api("run_pipeline", { pipeline: "new-chapter", input: "conifers", agent: "writer" });
  await world.until(({ tasks }) =>
    tasks.some(({ title, activity }) => title.endsWith("edit") && activity === "working"),
  );
}

/** A broken run, a decided race, a result that a judge turned down, and a sandbox to edit. */
export async function addCompositions(world) {
  world.agent("judge", `echo '${JSON.stringify(VERDICT)}'`);
  world.agent("quick", `echo "$RANDOM" >key.md; echo "Wrote the key."`);
  world.agent("unsure", `echo AGAIN`);
  await world.api("set_setting", {
    key: ["sandboxes", "offline"],
    value: { network: false, env: { TOKEN: "secret" } },
  });
  const steps = [
    { id: "measure", prompt: "Measure each photo", effort: "low", retry_if: { measure: "AGAIN" }, max_retries: 1 },
    { id: "crop", prompt: "Crop them to one size" },
  ];
  await world.api("run_pipeline", { definition: { name: "photos", steps }, agent: "unsure" });
  await spawn(world, { title: "Cover", tasks: ["Draw a cover"], copies: 3, join: "any", agent: "quick" });
  await spawn(world, { tasks: ["Write a key"], gate: { criteria: "A good key" }, agent: "quick" });
  await world.until(
    ({ tasks, batches }) =>
      batches.some(({ pipeline }) => pipeline?.state === "broken") &&
      batches.some(({ winner }) => winner) &&
      tasks.some(({ verdict }) => verdict?.grade === "partial"),
  );
}
