// A scratch machine for one test: its own HOME, Coppice folder, PATH and repository.
// Nothing is inherited from the environment, so no test can find a real agent by accident.

import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { expect, onTestFinished } from "vitest";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const BUILD = process.env.COPPICE_BUILD ?? path.join(process.env.CARGO_TARGET_DIR ?? `${ROOT}/target`, "debug");
export const COPPICE = path.join(BUILD, "coppice");

/** The last release, which `scripts/build-released.sh` builds. */
export const RELEASED = path.join(process.env.CARGO_TARGET_DIR ?? `${ROOT}/target`, "released/coppice");

const TOOLS =
  "sh bash git env cat ls mkdir rm mv cp ln touch head tail wc tr sed grep sort seq sleep stty " +
  "mkfifo base64 basename dirname uname chmod yes true false test printf";

export function which(name) {
  const found = process.env.PATH.split(":")
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error(`This test needs ${name}; \`npm test\` installs it.`);
  return found;
}

export const IS_ROOT = process.getuid() === 0;

export function needRoot(why) {
  if (!IS_ROOT) throw new Error(`This test needs root, to ${why}. See "Tests" in docs/contributing.md.`);
}

export class World {
  /** Makes a repository on `main` with one commit. Everything is removed when the test ends. */
  constructor({ init = [], cleanUp = onTestFinished, parent = os.tmpdir() } = {}) {
    this.program = COPPICE;
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(parent, "cop-")));
    this.home = path.join(this.root, "coppice");
    this.repo = path.join(this.root, "shop");
    this.bin = path.join(this.root, "bin");
    this.env = {
      PATH: this.bin,
      HOME: path.join(this.root, "home"),
      COPPICE_HOME: this.home,
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      WORLD: this.root,
    };
    for (const folder of [this.bin, this.repo, this.env.HOME]) fs.mkdirSync(folder);
    for (const tool of TOOLS.split(" ")) fs.symlinkSync(which(tool), path.join(this.bin, tool));
    // macOS has none. The tests that call it are left out there.
    if (process.platform === "linux") this.lend("setsid");
    fs.symlinkSync(process.execPath, path.join(this.bin, "node"));
    this.write(`${this.env.HOME}/.gitconfig`, "[user]\nname = Test\nemail = test@example.com\n");
    this.git("init", "-q", "-b", "main", ...init);
    this.commit({ "README.md": "# Shop\n" });
    cleanUp(async (context) => {
      if (context?.task.result?.state === "fail") await this.#explain();
      await this.destroy();
    });
  }

  /** `file` is absolute, or relative to the repository. */
  write(file, content, mode = 0o644) {
    const full = path.resolve(this.repo, file);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    fs.writeFileSync(full, content, { mode });
    return full;
  }

  read(file) {
    return fs.readFileSync(path.resolve(this.repo, file), "utf8");
  }

  exists(file) {
    return fs.existsSync(path.resolve(this.repo, file));
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.repo, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  commit(files) {
    for (const [file, content] of Object.entries(files)) this.write(file, content);
    this.git("add", "--", ...Object.keys(files));
    this.git("commit", "-q", "-m", "Change files");
  }

  /** Puts programs of this machine on the world's PATH. */
  lend(...tools) {
    for (const tool of tools) fs.symlinkSync(which(tool), path.join(this.bin, tool));
  }

  hook(name, script) {
    return this.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  }

  /** Writes plans/1.1-step.md to plans/1.<count>-step.md, uncommitted. */
  plans(count) {
    for (let n = 1; n <= count; n++) this.write(`plans/1.${n}-step.md`, `# 1.${n} Step\n\nWrite file ${n}.\n`);
  }

  /** Adds top-level keys, or tables, to config.toml. */
  config(toml) {
    const file = `${this.home}/config.toml`;
    const before = this.exists(file) ? this.read(file) : "";
    fs.mkdirSync(this.home, { recursive: true, mode: 0o700 });
    fs.renameSync(this.write(`${file}.new`, toml.startsWith("[") ? `${before}${toml}\n` : `${toml}\n${before}`), file);
  }

  /** Defines an agent as a bash script that gets its prompt file as $1. */
  agent(name, script, mode = "print", more = "") {
    const file = this.write(`${this.root}/agents/${name}`, `#!/usr/bin/env bash\n${script}\n`, 0o755);
    this.config(`[agents.${name}]\ncommand = [${JSON.stringify(file)}, "{prompt_file}"]\nmode = "${mode}"\n${more}`);
  }

  /** Runs the CLI to its end, whatever its exit code. */
  run(args, { cwd = this.repo, env = {} } = {}) {
    const child = spawn(this.program, args, { cwd, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    const result = { code: null, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (result[name] += text));
    return new Promise((resolve, reject) =>
      child.on("error", reject).on("close", (code) => resolve({ ...result, code })),
    );
  }

  /** Runs the CLI, expects success, and returns what it printed. */
  async text(...args) {
    const { code, stdout, stderr } = await this.run(args);
    expect(code, `coppice ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  async json(...args) {
    return JSON.parse(await this.text("--json", ...args));
  }

  /** Runs the CLI, expects failure, and returns its message. */
  async fails(...args) {
    const { code, stdout, stderr } = await this.run(args);
    expect(code, `coppice ${args.join(" ")}\n${stdout}`).not.toBe(0);
    return stderr;
  }

  task(title, agent, ...more) {
    return this.json("new", title, "--prompt", `Do ${title}`, "--agent", agent, ...more);
  }

  /** The lines that a running engine sends for one request. */
  async *#request(method, params, origin = {}) {
    const socket = net.connect(path.join(this.home, "run/engine.sock"));
    socket.write(`${JSON.stringify({ version: 1, repo: this.repo, ...origin, method, params })}\n`);
    try {
      for await (const line of readline.createInterface({ input: socket })) yield JSON.parse(line);
    } finally {
      socket.destroy();
    }
  }

  /** Calls the API of a running engine, as the window does. */
  async api(method, params = {}, origin = {}) {
    for await (const reply of this.#request(method, params, origin)) {
      if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
      return reply.ok;
    }
    throw new Error("The engine closed the connection");
  }

  /** Looks at the overview after each change, until `check` returns something truthy. */
  async until(check) {
    expect(await this.run(["engine", "start"], { cwd: this.root })).toMatchObject({ code: 0 });
    for await (const _ of this.#request("subscribe", null)) {
      const found = await check(await this.api("overview"));
      if (found) return found;
    }
    throw new Error("The engine went away");
  }

  /** Follows the engine as an open window does. Returns what ends that. */
  async followAsWindow() {
    const changes = this.#request("subscribe", null, { is_window: true });
    await changes.next();
    return () => changes.return();
  }

  /** Waits until the task has all of `fields`, and returns it. */
  untilTask({ id }, fields) {
    const matches = (task) => task.id === id && Object.entries(fields).every(([key, value]) => task[key] === value);
    return this.until(({ tasks }) => tasks.find(matches));
  }

  /** Attaches to the task's terminal, or with "shell" to a shell in its worktree, as a viewer. */
  async attach({ id }, method = "attach") {
    await this.untilTask({ id }, { alive: true });
    const socket = net.connect(path.join(this.home, "run/engine.sock"));
    socket.write(`${JSON.stringify({ version: 1, repo: this.repo, method, params: { task: id } })}\n`);
    socket.on("error", () => {});
    const drawn = () => new Promise((resolve) => socket.once("data", resolve));
    await drawn();
    return {
      type(keys) {
        const header = Buffer.from([1, 0, 0, 0, 0]);
        header.writeUInt32BE(Buffer.byteLength(keys), 1);
        socket.write(Buffer.concat([header, Buffer.from(keys)]));
      },
      resize: (cols, rows) =>
        void socket.write(Buffer.from([3, 0, 0, 0, 4, cols >> 8, cols & 255, rows >> 8, rows & 255])),
      ended: () => new Promise((resolve) => socket.once("close", resolve).once("end", resolve).resume()),
      leave: () => void socket.end().resume(),
      /** Looks at the screen after each output, until it shows `text`. */
      shows: async (text) => {
        for (;;) {
          const next = drawn();
          const screen = (await this.api("read", { task: id, what: "screen" })).text;
          if (typeof text === "string" ? screen.includes(text) : text.test(screen)) return screen;
          await next;
        }
      },
    };
  }

  /** Ends the engine as a crash would, and returns once it is gone. */
  async killEngine() {
    const { pid } = await this.json("engine", "status");
    const changes = this.#request("subscribe", null);
    await changes.next();
    process.kill(pid, "SIGKILL");
    try {
      for await (const _ of changes);
    } catch (error) {
      if (error.code !== "ECONNRESET") throw error;
    }
  }

  /** Prints what a failed test left, since the folder is about to go. */
  async #explain() {
    if (!fs.existsSync(`${this.home}/coppice.db`)) return;
    const print = async (...args) =>
      (await this.run(args)).stdout
        .replace(/\n{3,}/g, "\n\n")
        .replace(/─{10,}/g, "──")
        .slice(-1800);
    const tasks = JSON.parse((await this.run(["list", "--json"])).stdout);
    const parts = [await print("list"), await print("inbox")];
    for (const { id } of tasks.slice?.(0, 2) ?? [])
      parts.push(await print("show", id), await print("read", id, "--screen"));
    console.log(
      [...parts, this.exists(`${this.home}/engine.log`) && this.read(`${this.home}/engine.log`).slice(-3000)].join(
        "\n",
      ),
    );
  }

  async destroy() {
    if (fs.existsSync(`${this.home}/coppice.db`)) await this.run(["engine", "stop", "--all"], { cwd: this.root });
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
