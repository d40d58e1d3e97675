// A coordinator that starts the plans over MCP and waits for them, and outlasts its MCP server.

import { spawn } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";

async function supervise() {
  const server = spawn("coppice", ["mcp"], { stdio: ["pipe", "pipe", "ignore"] });
  fs.writeFileSync(`${process.env.WORLD}/pids`, JSON.stringify({ coordinator: process.pid, mcp: server.pid }));
  const lines = readline.createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  server.stdin.on("error", () => {});
  async function ask(method, params) {
    send({ id: 1, method, params });
    return JSON.parse((await lines.next()).value).result;
  }
  const call = async (name, args) => (await ask("tools/call", { name, arguments: args })).structuredContent;
  try {
    await ask("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "lead", version: "1" },
    });
    send({ method: "notifications/initialized" });
    while (!(await call("spawn", { plans: ["plans"], agent: "worker", max_parallel: 5, key: "plans" })));
    while (!(await call("wait", { until: "all" }))?.all_finished);
    return true;
  } catch {
    return false;
  } finally {
    server.kill();
  }
}

while (!(await supervise()));
