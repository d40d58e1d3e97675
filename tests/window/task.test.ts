import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

const IDLE = String.raw`printf '\033]7501;state=idle\033\\'`;
const WORKING = String.raw`printf '\033]7501;state=working\033\\'`;

test("open a repository, create a task, and type in its terminal", async () => {
  const world = new World();
  world.agent("shell", `cat "$1"; PS1='ready> ' exec bash --norc`, "interactive");
  const window = await openWindow(world, { args: [] });
  await window.sees("shell", ".agents");

  await window.fill("Repository path", `${world.env.HOME}\n`);
  await window.sees("git repository", "[role=alert]");
  await window.fill("Repository path", `${world.repo}\n`);
  await window.sees("Start work in shop");

  await window.press("n");
  await window.fill("Prompt", "Fix the login page");
  await window.choose("Agent", "shell");
  await window.press("Control+Enter");
  await window.terminalShows("Fix the login page");
  await window.terminalShows("ready>");

  await window.focusTerminal();
  await window.type("echo naïve $((6 * 7)) | tr a-z A-Z > typed.txt; cat typed.txt\n");
  await window.terminalShows("NAïVE 42");
  const [task] = await world.json("list");
  expect(world.read(`${task.worktree}/typed.txt`)).toBe("NAïVE 42\n");

  await window.resize(1000, 600);
  const rows = await window.until("the terminal to shrink", async () => {
    const { length } = await window.texts(".xterm-rows > div");
    return length < 30 && length;
  });
  await window.type("echo size $(stty size)\n");
  await window.terminalShows(`size ${rows} `);

  await window.press("Control+Shift+l", "2");
  await window.sees("NAïVE 42", ".diff-line.added");

  await window.click("Stop agent");
  await world.untilTask(task, { state: "stopped", alive: false });
  await window.press("1");
  await window.sees("This is its last screen");
  await window.terminalShows("NAïVE 42");
  await window.click("Resume");
  await world.untilTask(task, { run: 2, alive: true });
  await window.focusTerminal();
  await window.type("echo run $((1 + 1))\n");
  await window.terminalShows("run 2");
});

test("keys that agents use reach the agent, and a grid tile does not resize it", async () => {
  const world = new World();
  const script = `
    process.stdin.setRawMode(true).on("data", (keys) => process.stdout.write(keys.toString("hex")));
    process.stdout.on("resize", () => console.log("resized")).write("listening ");`;
  world.agent("keys", `exec node -e '${script}'`, "interactive");
  const window = await openWindow(world);
  await window.sees("Start work");
  await window.press("g");
  const task = await world.task("Keys", "keys");
  await window.terminalShows("listening");

  await window.focusTerminal();
  await window.press("Escape", "Control+c", "Shift+Tab", "Control+k", "Shift+Enter", "n", "r");
  await window.terminalShows(["1b", "03", "1b5b5a", "0b", "1b0d", "6e", "72"].join(""));
  expect((await world.api("read", { task: task.id, what: "screen" })).text).not.toContain("resized");

  await window.command("Show the keys");
  await window.sees("Leave the terminal", "[role=dialog]");
});

test("a message waits for a busy agent, can be withdrawn, and is delivered with a receipt", async () => {
  const world = new World();
  world.agent("slow", `${WORKING}; read; ${IDLE}; read line; ${WORKING}; echo "got $line"; read`, "interactive");
  const task = await world.task("Slow", "slow");
  await world.untilTask(task, { activity: "working" });
  const window = await openWindow(world);

  await window.click("Messages");
  await window.fill("Message", "Never mind");
  await window.press("Control+Enter");
  await window.click("Withdraw");
  await window.sees("Withdrawn", ".message");
  await window.fill("Message", "Use tabs");
  await window.click("Send");
  await window.sees("Queued", ".message");

  const terminal = await world.attach(task);
  terminal.type("\r");
  await window.sees("Delivered", ".message");
  expect(await terminal.shows(/got .*Use tabs/)).not.toContain("Never mind");
});
