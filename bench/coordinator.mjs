// What 49 plans cost a coordinator: its calls, and the size of their replies.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { COPPICE, inWorld, report } from "./support.mjs";

export async function outsideClient(world) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: COPPICE, args: ["mcp"], cwd: world.repo, env: world.env }));
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).structuredContent;
  return { call, close: () => client.close() };
}

export default () =>
  inWorld(0, async (world) => {
    world.plans(49);
    world.agent(
      "worker",
      `sleep 0.5; echo done >"$COPPICE_TASK"; coppice report --summary "${"A summary. ".repeat(30)}"`,
    );
    const mcp = await outsideClient(world);
    const starts = [await mcp.call("spawn", { plans: "plans", agent: "worker" })];
    const replies = [];
    while (!replies.at(-1)?.all_finished || replies.at(-1).more) replies.push(await mcp.call("wait", { until: "all" }));
    await mcp.close();
    report(`Calls to start ${starts[0].count} plans, against one for each`, starts.length, starts[0].count, "calls", {
      figure: 1,
    });
    report(
      `The largest of ${replies.length} \`wait\` replies`,
      Math.max(...replies.map((reply) => JSON.stringify(reply).length)) / 1000,
      undefined,
      "kB",
      4,
    );
    report(
      "`wait` replies with no news",
      replies.filter((reply) => reply.changed.length === 0).length,
      undefined,
      "replies",
      0,
    );
  });
