// The official MCP SDK's client, connected to `coppice mcp`.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { contentOf } from "./processes.ts";
import { COPPICE } from "./world.ts";

export async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // Having listed the tools, the SDK checks every result against its output schema.
  const { tools } = await client.listTools();
  const attempt = (name, args = {}, options) => client.callTool({ name, arguments: args }, undefined, options);
  return {
    client,
    tools,
    attempt,
    async call(name, args) {
      const result = await attempt(name, args);
      expect(result.isError, JSON.stringify(result.content)).toBeFalsy();
      return result.structuredContent;
    },
    async refused(name, args) {
      const result = await attempt(name, args);
      expect(result.isError, JSON.stringify(result.content)).toBe(true);
      return result.content[0].text;
    },
  };
}

export const outsideClient = (world, env = {}) =>
  connect(
    new StdioClientTransport({ command: COPPICE, args: ["mcp"], cwd: world.repo, env: { ...world.env, ...env } }),
  );

/** Bash that lends its task's token to the test. */
export const LEND_TOKEN = 'echo "$COPPICE_TOKEN" >"$WORLD/token-$COPPICE_TASK"';

/** A client that speaks as the task, whose agent must have run LEND_TOKEN. */
export async function clientAs(world, { id }) {
  const token = (await contentOf(`${world.root}/token-${id}`)).trim();
  return outsideClient(world, { COPPICE_TASK: id, COPPICE_TOKEN: token });
}
