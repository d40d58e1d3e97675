// A sandboxed CLI reaches its model the way that it does outside, and cannot sign the user out.

import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { amend, KEY, realCli } from "../support/clis.ts";
import { ENGINES } from "../support/podman.ts";

async function setUp(name, options) {
  const made = await realCli(name, { setUp: false, unattended: true, ...options });
  made.world.lend("bwrap");
  made.world.config(`[sandboxes.box]\n${ENGINES.bubblewrap}`);
  made.model.on("Say hello", { say: "Hello." });
  return made;
}

const run = (world, prompt = "Say hello") =>
  world.json("new", "Real", "--prompt", prompt, "--sandbox", "box", "--print", "--follow");

/** A server that passes each request on to the model, and keeps its address and headers. */
async function gatewayTo(model) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push({ url: request.url, ...request.headers });
    const path = request.url.replace(/^http:\/\/[^/]*/, "");
    const pass = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request.pipe(http.request(model.url + path, { method: request.method, headers: request.headers }, pass));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const NO_KEYS = { ANTHROPIC_BASE_URL: undefined, ANTHROPIC_API_KEY: undefined };

test("claude has the gateway and the key helper of its settings, and no other variable of theirs", async () => {
  const { world, model } = await setUp("claude", { env: NO_KEYS });
  const gateway = await gatewayTo(model);
  const apiKeyHelper = world.write(`${world.env.HOME}/key.sh`, "#!/bin/sh\necho helped-key\n", 0o755);
  const env = { ANTHROPIC_BASE_URL: gateway.url, GITHUB_TOKEN: "hunter2" };
  amend(world, ".claude/settings.json", { env, apiKeyHelper });
  model.on("Look around", { shell: "env; cat ~/.claude/settings.json" }, { say: "Looked." });
  expect(await run(world, "Look around")).toMatchObject({ state: "done", summary: "Looked." });
  expect(gateway.requests.at(-1)["x-api-key"]).toBe("helped-key");
  expect(model.turns.at(-1).results[0]).not.toContain("hunter2");
});

test("claude goes to Bedrock's address when it is set up for Bedrock", async () => {
  const { world, model } = await setUp("claude", { env: NO_KEYS });
  const gateway = await gatewayTo(model);
  const env = { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: gateway.url, AWS_REGION: "eu-west-1" };
  Object.assign(world.env, env, { AWS_BEARER_TOKEN_BEDROCK: "bedrock-key" });
  await run(world);
  expect(gateway.requests).toContainEqual(
    expect.objectContaining({ url: expect.stringContaining("/invoke"), authorization: "Bearer bedrock-key" }),
  );
});

test("a CLI goes through the user's proxy", async () => {
  const { world, model } = await setUp("codex");
  const proxy = await gatewayTo(model);
  const config = `${world.env.HOME}/.codex/config.toml`;
  world.write(config, world.read(config).replace(model.url, "http://models.example"));
  world.env.HTTP_PROXY = proxy.url;
  expect(await run(world)).toMatchObject({ state: "done", summary: "Hello." });
  expect(proxy.requests.at(-1)).toMatchObject({ host: "models.example", authorization: `Bearer ${KEY}` });
});

test("codex has its openai_base_url", async () => {
  const { world, model } = await setUp("codex", { env: { CODEX_API_KEY: KEY } });
  const config = `${world.env.HOME}/.codex/config.toml`;
  world.write(config, world.read(config).replace('model_provider = "scripted"', `openai_base_url = "${model.url}/v1"`));
  expect(await run(world)).toMatchObject({ state: "done", summary: "Hello." });
});

const LATER = Date.now() + 3_600_000;
test.each([
  [
    "claude",
    ".claude/.credentials.json",
    (tokens) => ({ claudeAiOauth: { accessToken: tokens[0], refreshToken: tokens[1], expiresAt: LATER } }),
  ],
  [
    "opencode",
    ".local/share/opencode/auth.json",
    (tokens) => ({ openai: { type: "oauth", access: tokens[0], refresh: tokens[1], expires: LATER } }),
  ],
  [
    "codex",
    ".codex/auth.json",
    (tokens) => ({ tokens: { access_token: tokens[0], refresh_token: tokens[1], id_token: "e30.e30.e30" } }),
  ],
])("%s gets the latest sign-in at each run, and never its refresh token", async (name, path, signIn) => {
  const { world } = await setUp(name);
  amend(world, path, signIn(["first-access", "hunter2"]));
  const task = await run(world);
  const copy = () => JSON.parse(world.read(`${world.home}/tasks/${task.id}/sandbox/home/${path}`));
  expect(copy()).toEqual(signIn(["first-access", ""]));
  amend(world, path, signIn(["second-access", "hunter3"]));
  await world.text("send", task.id, "Say hello again");
  await world.untilTask(task, { state: "done", run: 2 });
  expect(copy()).toEqual(signIn(["second-access", ""]));
});
