// A scripted model on loopback that speaks enough of the Anthropic, OpenAI and Gemini APIs for
// the real agent CLIs to run against it.
//
// A test gives steps for prompts that contain some text. The nth request of a turn gets the nth
// step: { say }, { shell }, { write, content }, { mcp, args }, { tool, args } or { fail: status, error, headers },
// or a function of the turn so far that returns one, perhaps later.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import zlib from "node:zlib";
import { onTestFinished } from "vitest";

const USAGE = { input: 1000, output: 50 };
const asText = (value) =>
  typeof value === "string" ? value : (value?.map?.((part) => part.text).join("\n") ?? JSON.stringify(value));

const anthropic = {
  serves: (url) => /\/messages(\?|$)/.test(url),
  isAside: (body) => !body.tools?.length,
  entries: ({ messages }) =>
    messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content))
      .map((block) => (block.type === "tool_result" ? { result: asText(block.content) } : { prompt: block.text })),
  call(step, { tools }) {
    const isClaude = tools.some(({ name }) => name === "Bash");
    if (step.shell) return [isClaude ? "Bash" : "bash", { command: step.shell, description: "Run a command" }];
    if (step.write && isClaude) return ["Write", { file_path: step.write, content: step.content }];
    if (step.write) return ["write", { filePath: step.write, content: step.content }];
    return [step.tool ?? `${isClaude ? "mcp__coppice__" : "coppice_"}${step.mcp}`, step.args ?? {}];
  },
  events(say, call, { model }) {
    const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [] };
    const block = call
      ? { type: "tool_use", id: `toolu_${randomUUID()}`, name: call[0], input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call[1]) }
      : { type: "text_delta", text: say };
    return [
      { type: "message_start", message: { ...message, usage: { input_tokens: USAGE.input, output_tokens: 0 } } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: USAGE.output },
      },
      { type: "message_stop" },
    ];
  },
};

const openai = {
  serves: (url) => url.endsWith("/responses"),
  isAside: (body) => Boolean(body.text?.format?.schema),
  entries: ({ input }) =>
    input.flatMap((item) => {
      if (item.type?.endsWith("_output")) return [{ result: asText(item.output) }];
      return item.role === "user" ? [{ prompt: asText(item.content) }] : [];
    }),
  // Its default model reaches every tool through JavaScript.
  call(step) {
    const escalate = step.guarded && { sandbox_permissions: "require_escalated", justification: "A test asks" };
    const patch = `*** Begin Patch\n*** Add File: ${step.write}\n+${step.content}\n*** End Patch`;
    const [tool, args] = step.shell
      ? ["exec_command", { cmd: step.shell, ...escalate }]
      : step.write
        ? ["apply_patch", patch]
        : [`mcp__coppice__${step.mcp}`, step.args ?? {}];
    return ["exec", `text(await tools.${tool}(${JSON.stringify(args)}))`];
  },
  events(say, call) {
    const id = `resp_${randomUUID()}`;
    const item = call
      ? { type: "custom_tool_call", call_id: randomUUID(), name: call[0], input: call[1] }
      : {
          type: "message",
          id: `msg_${randomUUID()}`,
          role: "assistant",
          content: [{ type: "output_text", text: say }],
        };
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const google = {
  serves: (url) => url.includes(":streamGenerateContent"),
  isAside: (body) => !body.tools?.length,
  entries: ({ contents }) =>
    contents
      .filter(({ role }) => role === "user")
      .flatMap(({ parts }) => parts)
      .map((part) =>
        part.functionResponse ? { result: JSON.stringify(part.functionResponse.response) } : { prompt: part.text },
      ),
  call(step) {
    if (step.shell) return ["run_shell_command", { command: step.shell }];
    if (step.write) return ["write_file", { file_path: step.write, content: step.content }];
    return [step.tool ?? `mcp_coppice_${step.mcp}`, step.args ?? {}];
  },
  events: (say, call) => [
    {
      candidates: [
        {
          content: {
            role: "model",
            parts: [call ? { functionCall: { name: call[0], args: call[1] } } : { text: say }],
          },
          finishReason: "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: USAGE.input,
        candidatesTokenCount: USAGE.output,
        totalTokenCount: USAGE.input + USAGE.output,
      },
    },
  ],
};

/** OpenAI's older API, which Qwen Code speaks. */
const chat = {
  serves: (url) => url.endsWith("/chat/completions"),
  isAside: (body) => !body.tools?.length,
  entries: ({ messages }) =>
    messages.flatMap(({ role, content }) => {
      if (role === "tool") return [{ result: asText(content) }];
      return role === "user" ? [{ prompt: asText(content) }] : [];
    }),
  call: (step) => (step.mcp ? [`mcp__coppice__${step.mcp}`, step.args ?? {}] : google.call(step)),
  events(say, call) {
    const tool = call && { name: call[0], arguments: JSON.stringify(call[1]) };
    const delta = tool
      ? { tool_calls: [{ index: 0, id: randomUUID(), type: "function", function: tool }] }
      : { content: say };
    const usage = { prompt_tokens: USAGE.input, completion_tokens: USAGE.output };
    return [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage },
    ];
  },
};

export class Model {
  url = "";
  /** Every request of a real turn: { prompt, prompts, results, body }. */
  turns = [];
  #scripts = [];
  #waiting = [];

  static async start(address = "127.0.0.1") {
    const model = new Model();
    const server = http.createServer((request, response) =>
      model.#serve(request, response).catch(() => response.destroy()),
    );
    await once(server.listen(0, address), "listening");
    model.url = `http://${address}:${server.address().port}`;
    onTestFinished(() => void server.close().closeAllConnections());
    return model;
  }

  /** A later script outranks an earlier one. */
  on(text, ...steps) {
    this.#scripts.unshift({ text, steps });
  }

  /** Resolves with the first request, past or future, whose newest prompt contains `text`. */
  async heard(text, results = 0) {
    for (;;) {
      const turn = this.turns.find((turn) => turn.prompt.includes(text) && turn.results.length >= results);
      if (turn) return turn;
      await new Promise((resolve) => this.#waiting.push(resolve));
    }
  }

  async #serve(request, response) {
    const api = [anthropic, openai, google, chat].find(({ serves }) => serves(request.url));
    if (!api || request.method !== "POST") return response.writeHead(404).end("{}");
    const body = await json(
      request.headers["content-encoding"] === "gzip" ? request.pipe(zlib.createGunzip()) : request,
    );
    const step = api.isAside(body) ? { say: '{"title":"A title"}' } : await this.#step(api, body);
    if (step.fail) {
      const error = { type: "rate_limit_error", code: step.fail, message: `Scripted ${step.fail}`, ...step.error };
      return response
        .writeHead(step.fail, { "content-type": "application/json", ...step.headers })
        .end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(step.say, "say" in step ? null : api.call(step, body), body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  async #step(api, body) {
    // Whatever Coppice says starts with fixed words. The rest is context that the CLI adds.
    const isPrompt = ({ prompt }) =>
      /This is a Coppice task|You are a Coppice|Message from |too long to give/.test(prompt ?? "");
    const entries = api.entries(body);
    const prompts = entries.filter(isPrompt).map(({ prompt }) => prompt);
    const results = entries
      .slice(entries.findLastIndex(isPrompt))
      .flatMap((entry) => ("result" in entry ? [entry.result] : []));
    const turn = { prompt: prompts.at(-1) ?? "", prompts, results, body };
    this.turns.push(turn);
    for (const wake of this.#waiting.splice(0)) wake();
    const step = this.#scripts.find(({ text }) => turn.prompt.includes(text))?.steps[results.length] ?? {
      say: "Done.",
    };
    return typeof step === "function" ? step(turn) : step;
  }
}
