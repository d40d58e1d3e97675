// Points a world's built-in agents at the pinned CLIs from npm, and those at a scripted model.
// Each runs by absolute path, in the world's empty environment, with a dummy key and no telemetry.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { expect, onTestFinished } from "vitest";
import { Model } from "./model.ts";
import { ROOT, World } from "./world.ts";

const MODULES = `${ROOT}/node_modules`;
const PLATFORM = `${process.platform}-${process.arch}`;
export const KEY = "sk-ant-dummy-key-for-the-scripted-model";

const SETUPS = {
  claude({ world, model, trusted }) {
    const projects = { [world.repo]: { hasTrustDialogAccepted: trusted } };
    const approved = { approved: [KEY.slice(-20)] };
    world.write(
      `${world.env.HOME}/.claude.json`,
      JSON.stringify({ hasCompletedOnboarding: true, customApiKeyResponses: approved, projects }),
    );
    const quiet = [
      "DISABLE_AUTOUPDATER",
      "DISABLE_TELEMETRY",
      "DISABLE_ERROR_REPORTING",
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    ];
    return {
      command: `${MODULES}/@anthropic-ai/claude-code-${PLATFORM}/claude`,
      // Its default mode asks the vendor's server about each action.
      args: ["--permission-mode", "acceptEdits"],
      env: {
        ANTHROPIC_BASE_URL: model.url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_MAX_RETRIES: "0",
        SHELL: `${world.bin}/bash`,
        ...Object.fromEntries(quiet.map((name) => [name, "1"])),
      },
    };
  },

  codex({ world, model, trusted }) {
    const config = [
      'model_provider = "scripted"\ncheck_for_update_on_startup = false',
      "[analytics]\nenabled = false\n[feedback]\nenabled = false\n[features]\ndaemon_updates = false\nplugins = false",
      `[model_providers.scripted]\nname = "scripted"\nbase_url = "${model.url}/v1"\nenv_key = "DUMMY_KEY"`,
      'wire_api = "responses"\nstream_max_retries = 0\nrequest_max_retries = 0',
      trusted ? `[projects."${world.repo}"]\ntrust_level = "trusted"` : "",
    ];
    world.write(`${world.env.HOME}/.codex/config.toml`, config.join("\n"));
    fs.mkdirSync(`${world.root}/tmp`, { recursive: true });
    return { command: `${MODULES}/@openai/codex/bin/codex.js`, env: { DUMMY_KEY: KEY, TMPDIR: `${world.root}/tmp` } };
  },

  gemini({ world, model }) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    world.write(`${world.env.HOME}/.gemini/settings.json`, JSON.stringify(settings));
    return {
      command: `${MODULES}/.bin/gemini`,
      model: "gemini-2.5-flash",
      env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_TELEMETRY_ENABLED: "false" },
    };
  },

  opencode({ world, model }) {
    const provider = { options: { baseURL: `${model.url}/v1`, apiKey: KEY }, models: { "claude-sonnet-4-5": {} } };
    const config = {
      autoupdate: false,
      share: "disabled",
      model: "anthropic/claude-sonnet-4-5",
      enabled_providers: ["anthropic"],
      provider: { anthropic: provider },
      permission: { bash: { "*": "allow", "*guarded*": "ask" } },
    };
    world.write(`${world.env.HOME}/.config/opencode/opencode.json`, JSON.stringify(config));
    const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [
      `OPENCODE_DISABLE_${name}`,
      "1",
    ]);
    return {
      command: `${MODULES}/opencode-${PLATFORM}/bin/opencode`,
      env: { ...Object.fromEntries(off), npm_config_offline: "true" },
    };
  },

  /** A preset, which is found on the world's own PATH. */
  qwen({ world, model }) {
    const settings = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };
    world.write(`${world.env.HOME}/.qwen/settings.json`, JSON.stringify(settings));
    fs.symlinkSync(`${MODULES}/@qwen-code/qwen-code/cli.js`, `${world.bin}/qwen`);
    return {
      command: `${world.bin}/qwen`,
      isPreset: true,
      env: { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "scripted" },
    };
  },
};

/** The arguments that turn each CLI's permission prompts off. */
const UNATTENDED = {
  claude: ["--dangerously-skip-permissions"],
  codex: ["--dangerously-bypass-approvals-and-sandbox"],
  gemini: ["--yolo"],
  opencode: [],
};

/** The arguments that have each CLI carry out one prompt and exit. */
const ONE_PROMPT = { claude: ["-p"], codex: ["exec"], gemini: ["-m", "gemini-2.5-flash", "-p"], opencode: ["run"] };

/** Defines one of the CLIs as an agent of the world. `args` replace the usual ones, and `env` is added. */
export function addCli(world, model, name, { trusted = true, unattended = false, args, mode, env: more = {} } = {}) {
  const setup = SETUPS[name]({ world, model, trusted });
  const env = JSON.parse(JSON.stringify({ ...setup.env, ...more }));
  const chosen = args ?? (unattended ? UNATTENDED[name] : (setup.args ?? []));
  expect(fs.existsSync(setup.command), `${setup.command} is missing; run npm ci`).toBe(true);
  const variables = Object.entries(env).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const settings = [
    `[agents.${name}]\nargs = ${JSON.stringify(chosen)}\nenv = { ${variables.join(", ")} }`,
    !setup.isPreset && `command = ["${setup.command}"]`,
    setup.model && `model = "${setup.model}"`,
    mode && `mode = "${mode}"`,
  ];
  world.config(settings.filter(Boolean).join("\n"));
  /** Runs the CLI in the user's checkout, as the user would without Coppice. */
  return async (prompt, ...first) => {
    const options = {
      cwd: world.repo,
      env: { ...world.env, ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      stdio: "ignore",
    };
    const cli = spawn(
      setup.command,
      [...chosen, ...first, ...ONE_PROMPT[name], `Message from the user: ${prompt}`],
      options,
    );
    onTestFinished(() => void cli.kill());
    await once(cli, "close");
  };
}

export async function realCli(name, { setUp = true, ...options } = {}) {
  // scripts/isolate.sh says so where the system has no network namespaces to offer.
  if (!process.env.COPPICE_TEST_UNISOLATED) {
    expect(Object.keys(os.networkInterfaces()), "run this through scripts/isolate.sh").toEqual(["lo"]);
  }
  const [world, model] = [new World(), await Model.start()];
  world.config(`default_agent = "${name}"`);
  const alone = addCli(world, model, name, options);
  if (setUp) await world.text("setup", name);
  return { world, model, alone };
}

/** Adds keys to a JSON file in the world's home. One whose value is undefined is removed. */
export function amend(world, path, keys) {
  const file = `${world.env.HOME}/${path}`;
  world.write(file, JSON.stringify({ ...(world.exists(file) && JSON.parse(world.read(file))), ...keys }));
}

/** The arguments with which each CLI asks before a command or a write, as it does for most users. */
export const ASKING = { claude: ["--permission-mode", "manual"], codex: [], gemini: [], opencode: [] };

/** A command that each CLI asks about, which makes the file `guarded`. */
export const GUARDED = { shell: 'node -e \'fs.writeFileSync("guarded", "x")\'', guarded: true };

export const report = (summary) => ({ mcp: "report", args: { summary } });

/** Waits for an inbox item of this kind, and for a dialog's options. */
export const itemOf = (world, kind, task?) =>
  world.until(({ inbox }) =>
    inbox.find(
      (item) =>
        item.kind === kind && (!task || item.task === task.id) && (kind !== "permission" || item.options.length),
    ),
  );
