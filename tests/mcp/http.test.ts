import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { promisify } from "node:util";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { COPPICE, ROOT, World } from "../support/world.ts";

async function served(world) {
  const server = spawn(COPPICE, ["mcp", "--http", "--port", "0", "--json"], { cwd: world.repo, env: world.env });
  onTestFinished(() => void server.kill());
  const { url, token_file } = JSON.parse(String((await once(server.stdout, "data"))[0]));
  expect(fs.statSync(token_file).mode & 0o777).toBe(0o600);
  return { url: new URL(url), authorization: `Bearer ${world.read(token_file)}` };
}

test("the same tools are served statelessly, to a caller with the token and no other", async () => {
  const world = new World();
  world.agent("any", "touch file");
  const { url, authorization } = await served(world);
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization } } });
  const mcp = await connect(transport);
  await mcp.call("spawn", { tasks: [{ prompt: "x", agent: "any" }] });
  expect(await mcp.call("wait")).toMatchObject({ counts: { review: 1 } });
  expect([url.hostname, transport.sessionId]).toEqual(["127.0.0.1", undefined]);

  const status = async (headers) => {
    const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const request = http.request(url, { method: "POST", headers: { ...usual, ...headers } });
    const [response] = await once(request.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })), "response");
    return response.resume().statusCode;
  };
  expect(await status({ authorization })).toBe(200);
  expect(await status({})).toBe(401);
  expect(await status({ authorization: `${authorization}x` })).toBe(401);
  expect(await status({ authorization, host: "evil.example" })).toBe(403);
  expect(await status({ authorization, origin: "https://evil.example" })).toBe(403);
});

// The suite's other server scenarios call tools, prompts and resources that only its own fixture server has.
test.each(["server-initialize", "ping", "tools-list", "dns-rebinding-protection"])(
  "the official conformance scenario %s passes",
  async (scenario) => {
    const world = new World();
    const { url, authorization } = await served(world);
    // The suite cannot send a token, so this adds one. It passes everything else on, as if on the server's own port.
    const relay = http.createServer((request, response) => {
      const headers = Object.entries(request.headers).map(([name, value]) => [
        name,
        value.replace(`:${request.socket.localPort}`, `:${url.port}`),
      ]);
      const options = { method: request.method, headers: { ...Object.fromEntries(headers), authorization } };
      request.pipe(
        http
          .request(url, options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)))
          .on("error", () => response.destroy()),
      );
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void relay.close().closeAllConnections());
    const args = ["server", "--url", `http://127.0.0.1:${relay.address().port}/mcp`, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ["--import", `${ROOT}/tests/support/node20-fs.mjs`, `${ROOT}/node_modules/.bin/conformance`, ...args],
      { cwd: world.root, env: world.env },
    );
    expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
  },
);
