// Follows a page as its reader would: in a copy of examples/shop, one command after another.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { lendNpm } from "../support/npm.ts";
import { inTerminal } from "../support/terminal.ts";
import { openWindow } from "../support/window.ts";
import { COPPICE, ROOT } from "../support/world.ts";
import { blocksOf, commandsOf, textOf } from "./pages.ts";

/** It asks one question in an interview, starts three tasks as a coordinator, and otherwise adds a line to a file of its own. */
const AGENT = `
if [[ $COPPICE_PHASE == interview ]]; then
  coppice ask "Which wording for $COPPICE_TASK?" --no-wait --option Short --option Long
elif grep -q 'Have one agent document each file' "$1"; then
  coppice spawn --template 'Document {item}' --files 'src/*.mjs' && coppice report --summary "Started them."
else
  echo "// $RANDOM" >>"src/$COPPICE_TASK.js"
  coppice report --summary "Did as asked."
fi`;

/** The key that a reader presses at each offer of the commands that ask. */
const KEYS = { "coppice init": "\r", "coppice answer": "1", "coppice review": "a" };

async function inShell(world, command) {
  const running = promisify(execFile)(`${world.bin}/bash`, ["-ec", command], { cwd: world.repo, env: world.env });
  running.child.stdin.end();
  return (await running).stdout;
}

/** Makes the world's repository by the commands in the shop's own README, and gives it a scripted agent. */
export async function setUpShop(world) {
  fs.symlinkSync(COPPICE, `${world.bin}/coppice`);
  lendNpm(world);
  world.lend("bwrap", "slirp4netns");
  world.agent("stand-in", AGENT);
  world.config('default_agent = "stand-in"');
  world.git("config", "--global", "init.defaultBranch", "main");
  const [{ body }] = blocksOf(textOf("examples/shop/README.md"));
  await inShell(world, `cd '${ROOT}'\n${body}`);
  world.repo = `${world.env.HOME}/shop`;
}

async function withKeys(world, command) {
  const terminal = await inTerminal(world, command.replace("coppice ", ""));
  const hasEnded = (screen) => /^exit \d+/m.test(screen);
  for (let offers = 1; ; offers++) {
    const screen = await terminal.shows({ test: (text) => hasEnded(text) || text.split("[q]").length > offers });
    if (hasEnded(screen)) {
      expect(screen, command).toMatch(/^exit 0/m);
      return screen;
    }
    terminal.type(KEYS[command]);
  }
}

/** Returns the first line that the server prints, and leaves it running. */
async function asServer(world, command) {
  const server = spawn(COPPICE, command.split(" ").slice(1), { cwd: world.repo, env: world.env });
  onTestFinished(() => void server.kill());
  const [first] = await Promise.race([once(readline.createInterface(server.stdout), "line"), once(server, "exit")]);
  expect(first, command).toBeTypeOf("string");
  return first;
}

async function inWindow(world, command) {
  const before = process.cwd();
  // The window starts in this process's folder.
  process.chdir(world.repo);
  const window = await openWindow(world, { args: command.split(" ").slice(1) }).finally(() => process.chdir(before));
  await window.sees("shop", ".workspace");
  return (await window.texts(".workspace")).join("\n");
}

/** These build Coppice or run this very test, so only what they name is looked for. */
function lookUpScript(command) {
  const [, script, names = ""] = command.match(/^npm (?:run )?(\S+)(?: -- (.*))?$/);
  expect(Object.keys(JSON.parse(textOf("package.json")).scripts)).toContain(script);
  for (const name of names.split(" ").filter(Boolean)) {
    const file = { test: `tests/${name}.test.ts`, bench: `bench/${name}.mjs` }[script];
    expect(fs.existsSync(`${ROOT}/${file}`), `${command} names ${file}`).toBe(true);
  }
  return "";
}

function run(world, command) {
  if (command in KEYS) return withKeys(world, command);
  if (command === "coppice web") return asServer(world, command);
  if (command.startsWith("coppice-app")) return inWindow(world, command);
  if (command.startsWith("npm ")) return lookUpScript(command);
  return inShell(world, command);
}

/** Saves the blocks that are files and runs those that are commands, each of which must succeed. Returns what each printed. */
export async function follow(world, blocks) {
  const printed = {};
  for (const { language, file, body, isExcused } of blocks) {
    if (file) world.write(file, body);
    else if (language === "sh" && !isExcused)
      for (const command of commandsOf(body)) printed[command] = await run(world, command);
  }
  return printed;
}
