// Ten times the plans, 10,000 stored tasks, and a repository of 50,000 files.

import { withCoppice, withXargs } from "./batch.mjs";
import { outsideClient } from "./coordinator.mjs";
import { alternate, inWorld, report, seconds } from "./support.mjs";

/** Stores closed tasks, in batches of 100. One holds its batch's only slot, so the others get no worktree. */
async function store(world, count) {
  world.agent("stuck", "read", "interactive");
  for (let stored = 0; stored < count; stored += 100) {
    const { tasks } = await world.json(
      "spawn",
      "--prompt",
      "Old",
      "--copies",
      "100",
      "--max-parallel",
      "1",
      "--agent",
      "stuck",
    );
    await world.text("stop", tasks[0].batch);
    for (const { id } of tasks) await world.api("close", { task: id });
  }
  await world.text("engine", "stop");
}

async function looks(world) {
  const mcp = await outsideClient(world);
  const restart = async () => {
    await world.text("engine", "stop");
    return seconds(() => world.text("engine", "start"));
  };
  const [start, list, status] = await alternate(
    [restart, () => seconds(() => world.text("list")), () => seconds(() => mcp.call("status"))],
    9,
  );
  await mcp.close();
  return { start, list, status };
}

export default async function () {
  const usual = await inWorld(1000, async (world) => ({ ...(await withCoppice(world, 49)), ...(await looks(world)) }));
  const many = await inWorld(1000, (world) => withCoppice(world, 490));
  report("490 plans: time per task, against 49", (many.time / 490) * 1000, (usual.time / 49) * 1000, "ms", 1.3);
  report("490 plans: peak engine memory, against 49", many.memory, usual.memory, "MB", 1.3);

  report("490 plans: engine CPU, against 49", many.cpu, usual.cpu, "s", 11);

  const old = await inWorld(1000, async (world) => {
    await store(world, 10_000);
    return { ...(await withCoppice(world, 49)), ...(await looks(world)) };
  });
  report("10,000 stored tasks: 49 plans, against none stored", old.time, usual.time, "s", 1.3);
  report("10,000 stored tasks: peak engine memory", old.memory, usual.memory, "MB", 1.3);
  for (const [key, name] of Object.entries({ list: "`list`", status: "`status`", start: "engine start-up" }))
    report(`10,000 stored tasks: ${name}`, old[key] * 1000, usual[key] * 1000, "ms");

  const [large, script] = await alternate([
    () => inWorld(50_000, (world) => withCoppice(world, 10)),
    () => inWorld(50_000, (world) => withXargs(world, 10)),
  ]);
  report("50,000 files: 10 plans, against `xargs -P5`", large.time, script, "s", 1);
  report("50,000 files: peak engine memory, against 1,000", large.memory, usual.memory, "MB", 1.3);
}
