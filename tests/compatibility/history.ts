// One afternoon's worth of every kind of thing that Coppice stores, and the JSON of each verb on the way.

import { gate } from "../support/agents.ts";
import { job, settled, shellAgent } from "../support/compose.ts";

export async function makeHistory(world) {
  const printed = {};
  async function verb(...args) {
    const name = args.slice(0, ["pipeline", "engine"].includes(args[0]) ? 2 : 1).join(" ");
    const json = JSON.parse((await world.run(["--json", ...args])).stdout);
    printed[json?.error ? "an error" : name] = [...(printed[name] ?? []), json];
    return json;
  }
  const file = (name, value) => world.write(`${world.root}/${name}.json`, JSON.stringify(value));
  shellAgent(
    world,
    `echo '{"verdict": "VALID", "score": 0.8, "criteria": [{"criterion": "Clear", "met": true, "feedback": "Yes"}]}'`,
  );
  await verb("config", "pools.gpu", "2");
  await verb("config", "sandboxes.tight", '{"engine": "bubblewrap", "network": false}');
  await verb("config", "hosts.box.command", '["ssh", "box"]');
  await verb("config", "project.checks.lint", "true");
  for (const n of [1, 2, 3])
    world.write(
      `plans/${n}.md`,
      `# ${n} Café\n\n$ echo ${n} >${n}.txt; coppice report --summary 'Wrote ${n}' --cost 0.25\n`,
    );
  await verb("run", "plans", "--check", "true", "--follow");
  await verb("run", "plans");
  await verb("diff", "1");
  await verb("comment", "2", "2.txt:1", "Why?");
  await verb("conflicts");
  await verb("approve", "1", "--follow");
  await verb("request-changes", "3", "Once more");
  await verb("wait");
  await verb("close", "3");
  await verb("restore", "3");
  await verb("close", "3");

  const { batch } = await verb(
    "spawn",
    file("best", { tasks: [job("Try", "echo x >x")], copies: 2, join: "best" }),
    "--follow",
  );
  await verb("judge", batch.id, "--gate", "lint");
  await verb(
    "new",
    "Broken",
    "--prompt",
    "$ echo x >x; exit 1",
    "--input",
    (await verb("share", "--text", "Notes")).id,
    "--follow",
  );
  const steps = [
    { id: "a", prompt: "$ coppice report --cost 1 --failed", on_fail: "b" },
    { id: "b", prompt: "$ true", next: "a", max_retries: 1 },
  ];
  const run = await verb("pipeline", "run", file("loop", { steps, budget: 5 }));
  await settled(world);
  await verb("pipeline", "show", run.id);

  const asker = await verb(
    "new",
    "Asker",
    "--prompt",
    `$ coppice ask 'Which?' --option This --option That; ${gate(world).wait}`,
  );
  await world.until(({ inbox }) => inbox.some(({ kind }) => kind === "question"));
  await verb("inbox");
  await verb("send", asker.id, "This");
  await verb("stop", asker.id);
  for (const args of [
    ["show", "2"],
    ["show", asker.id],
    ["read", "2"],
    ["list"],
    ["catalog"],
    ["disk"],
    ["projects"],
    ["engine", "status"],
    ["show", "nothing"],
  ])
    await verb(...args);
  return printed;
}
