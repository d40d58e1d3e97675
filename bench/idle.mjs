// 50 idle tasks, each with 2,000 lines of history and a connected MCP server: their memory, then their CPU.

import fs from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { COPPICE, cpuNanoseconds, inWorld, processesOf, pss, report, shell } from "./support.mjs";

const TASKS = 50;
const HISTORY =
  "for n in $(seq 2000); do printf '\\e[32m%d\\e[0m compiling src/module.rs, and a little more besides\\n' $n; done";
const MCP = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "idle", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
].map((message) => `echo '${JSON.stringify({ jsonrpc: "2.0", ...message })}' >&\${COPROC[1]}`);

export default async function () {
  const theirs = await inWorld(0, async (world) => {
    world.write(`${world.root}/idle.sh`, `${HISTORY}; tmux wait-for -S $1; read`);
    const tmux = 'tmux -S "$WORLD/tmux" -f /dev/null';
    await shell(
      world,
      `for n in $(seq ${TASKS}); do ${tmux} new-session -d -x 120 -y 36 bash "$WORLD/idle.sh" $n; ${tmux} wait-for $n; done`,
    );
    const memory = pss(processesOf(world).filter(({ argv }) => argv[0].startsWith("tmux")));
    await shell(world, `${tmux} kill-server`);
    return memory;
  });
  await inWorld(0, async (world) => {
    world.config(`max_agents = ${TASKS}`);
    world.agent(
      "idle",
      `coproc coppice mcp; ${MCP.join("; ")}; read -u \${COPROC[0]}; read -u \${COPROC[0]}; ${HISTORY}; printf '\\e]7501;state=idle\\a'; read`,
      "interactive",
    );
    await world.text(
      "spawn",
      "--prompt",
      "Wait",
      "--copies",
      `${TASKS}`,
      "--max-parallel",
      `${TASKS}`,
      "--agent",
      "idle",
    );
    await world.until(({ tasks }) => tasks.every((task) => task.activity === "idle"));
    // Long enough for the engine's spare threads to end.
    await pause(11_000);
    const own = processesOf(world).filter(({ pid }) => fs.readlinkSync(`/proc/${pid}/exe`) === COPPICE);
    if (own.length !== 2 * TASKS + 1)
      throw new Error(`Expected an engine and two processes a task, and found ${own.length}`);
    report("Memory per idle task, against a tmux pane", pss(own) / TASKS, theirs / TASKS, "MB", { figure: 5 });
    const [before, length] = [cpuNanoseconds(own), Number(process.env.IDLE_S ?? 60)];
    await pause(length * 1000);
    report(
      `CPU of ${TASKS} idle agents over ${length} s`,
      (cpuNanoseconds(own) - before) / length / 1e7,
      undefined,
      "% of a core",
      0.5,
    );
  });
}
