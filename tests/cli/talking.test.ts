// Prompts, status and messages, with scripted agents that misbehave as real ones do.

import { expect, test } from "vitest";
import { gate, LISTEN, status } from "../support/agents.ts";
import { contentOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const lastMessage = async (world, task) => (await world.json("show", task.id)).messages.at(-1);
const untilReceipt = (world, task, receipt) =>
  world.until(async () => (await lastMessage(world, task)).receipt === receipt);

async function started(script, fields = { activity: "idle" }) {
  const world = new World();
  const door = gate(world);
  world.agent("agent", script(door), "interactive");
  const task = await world.task("Task", "agent");
  await world.untilTask(task, fields);
  return { world, task, door };
}

test("a message that the agent does not take up is unconfirmed, is not resent, and is delivered only on evidence", async () => {
  const { world, task, door } = await started((door) => `${status("idle")}; ${door.wait}\n${LISTEN}`);
  expect(await world.json("send", task.id, "Once")).toMatchObject({ receipt: "unconfirmed" });
  await world.killEngine();
  door.open();
  await untilReceipt(world, task, "delivered");
  expect((await contentOf(`${world.root}/heard`)).match(/Once/g)).toHaveLength(1);
});

test("Enter waits until a slow agent has drawn the paste, and its queries are answered meanwhile", async () => {
  const { world, task } = await started(
    () => `stty -icanon -echo; printf '\\e[?2004h'; ${status("idle")}
    read -rN1; sleep 1; printf '\\e[6n'; IFS= read -rdR before; printf %s "$before" >"$WORLD/before"
    echo Pasted; read -r; ${status("working")}; read -r`,
  );
  const sent = world.json("send", task.id, "slowly");
  expect((await contentOf(`${world.root}/before`)).split("slowly")[1]).toBe(" \x1b[201~\x1b[1;1");
  expect(await sent).toMatchObject({ receipt: "delivered" });
});

test("no key reaches a dialog: it goes to the inbox, and the message follows the human's answer", async () => {
  const menu = `printf 'Trust this folder?\\n> 1. No, exit\\n  2. Yes\\n'; ${status(`blocked:kind=permission:msg=${base64("Trust?")}`)}`;
  const { world, task } = await started(() => `${menu}; read -r key; echo "$key" >"$WORLD/key"\n${LISTEN}`, {
    activity: "permission",
  });
  expect(await world.json("send", task.id, "Later")).toMatchObject({
    receipt: "queued",
    reason: "a dialog is open in the agent's terminal",
  });
  const item = await world.until(({ inbox }) => inbox[0]);
  expect(item).toMatchObject({ kind: "permission", text: "Trust?", options: ["No, exit", "Yes"] });
  expect(await world.fails("answer", String(item.id), "Maybe")).toContain("No, exit; Yes");

  await world.text("answer", String(item.id), "yes");
  expect(await contentOf(`${world.root}/key`)).toBe("2\n");
  expect(await contentOf(`${world.root}/heard`)).toMatch(/^Message from the user: Later\n/);
  expect(await world.fails("answer", String(item.id), "yes")).toContain("is not open");
});

test("an answer waits until the dialog's menu has been up for half a second, since CLIs drop earlier keys", async () => {
  const menu = `printf 'Proceed?\\n> 1. Yes\\n  2. No\\n'; ${status("blocked:kind=permission")}`;
  const { world } = await started(() => `${menu}; read -r; echo "$EPOCHREALTIME" >"$WORLD/pressed"\n${LISTEN}`, {
    activity: "permission",
  });
  const item = await world.until(({ inbox }) => inbox[0]);
  await world.text("answer", String(item.id), "Yes");
  expect(Number(await contentOf(`${world.root}/pressed`)) * 1000).toBeGreaterThanOrEqual(item.created_at + 500);
});

test("the human's half-typed draft stays intact and unsent, and the message waits visibly", async () => {
  const { world, task } = await started(() => LISTEN);
  const terminal = await world.attach(task);
  terminal.type("half a sen");
  await terminal.shows("half a sen");
  expect(await world.json("send", task.id, "Waits")).toMatchObject({
    receipt: "queued",
    reason: expect.stringContaining("unsent text"),
  });
  expect((await world.json("inbox")).map(({ kind }) => kind)).toEqual(["undelivered"]);

  terminal.type("tence\r");
  await untilReceipt(world, task, "delivered");
  await world.until(() => world.read(`${world.root}/heard`).includes("Waits"));
  expect(world.read(`${world.root}/heard`)).toMatch(/^half a sentence\nMessage from the user: Waits\n/);
});

test("a 140 kB prompt arrives whole, and by file where an argument could not hold it", async () => {
  const world = new World();
  const prompt = `${"0123456789".repeat(14_000)} the end`;
  world.config(
    `[agents.both]\ncommand = ["sh", "-c", 'printf %s "$1" >argument; cp "$2" file', "sh", "{prompt}", "{prompt_file}"]\nmode = "print"`,
  );
  const { worktree } = await world.json(
    "new",
    "Long",
    "--prompt-file",
    world.write("../long.md", prompt),
    "--agent",
    "both",
    "--follow",
  );
  expect(world.read(`${worktree}/file`)).toContain(prompt);
  expect(world.read(world.read(`${worktree}/argument`).match(/the file (\S+)/)[1])).toContain(prompt);
});

test("hostile text arrives as text, as a first prompt and as a message", async () => {
  const world = new World();
  const text = "--help !ls /quit `id` $(id) {prompt_file}\rnext\x1b[201~\x1b[2J";
  const shown = "--help !ls /quit `id` $(id) {prompt_file}\nnext␛[201~␛[2J";
  const script = `printf %s "$1" >"$WORLD/first"; stty raw; printf '\\033[?2004h'; ${status("idle")}; node -e 'let all = ""; process.stdin.setEncoding("utf8").on("data", (keys) => (all += keys).endsWith("\\r") && process.exit(fs.writeFileSync(process.env.WORLD + "/typed", all.slice(0, -1))))'; ${status("working")}; cat`;
  world.config(`[agents.raw]\ncommand = ["bash", "${world.write("../raw.sh", script)}", "{prompt}"]`);
  const task = await world.json("new", "Hostile", "--prompt", text, "--agent", "raw");
  await world.untilTask(task, { activity: "idle" });
  expect(await contentOf(`${world.root}/first`)).toMatch(/^This is a Coppice task/);
  expect(world.read(`${world.root}/first`)).toContain(shown);
  await world.text("send", task.id, "--", text);
  expect(await contentOf(`${world.root}/typed`)).toBe(`\x1b[200~Message from the user: ${shown} \x1b[201~`);
});

test("an agent that reports no status is unknown, never ready, until the human vouches for it", async () => {
  const { world, task } = await started(
    () => `printf 'Pick:\\n1. Wipe\\n2. Keep\\n'; read -r line; echo "$line" >"$WORLD/heard"; cat`,
    { activity: "unknown" },
  );
  const message = await world.json("send", task.id, "Hello");
  expect(message).toMatchObject({ receipt: "queued", reason: "Coppice cannot tell whether the agent is ready for it" });
  expect(world.exists(`${world.root}/heard`)).toBe(false);
  expect(await world.json("deliver", String(message.id))).toMatchObject({ receipt: "unconfirmed" });
  expect(await contentOf(`${world.root}/heard`)).toBe("Message from the user: Hello\n");
});

test("idle is not done: one reminder, then the inbox, whatever the reply looks like", async () => {
  const { world, task } = await started(
    () => `${status("working")}; echo 'Shall I go on? (y/n)'; touch file\n${LISTEN}`,
  );
  const item = await world.until(({ inbox }) => inbox[0]);
  expect(item.kind).toBe("idle");
  expect(await world.json("show", task.id)).toMatchObject({
    state: "running",
    activity: "idle",
    messages: [{ from: "coppice", receipt: "delivered" }],
  });
  await world.text("answer", String(item.id), "Send its work to review");
  expect((await world.json("show", task.id)).state).toBe("review");
});

test("a helper's end, or a turn that leaves work in the background, is not the agent's end", async () => {
  const steps = [
    `${status("working")}; ${status("done:id=helper")}; echo one`,
    `${status("working:id=tests")}; ${status("done")}; echo two`,
    status("clear:id=tests"),
  ];
  const { world, task, door } = await started((door) => `${steps.join(`; ${door.wait}; `)}; cat`, {
    activity: "working",
  });
  const terminal = await world.attach(task);
  for (const word of ["one", "two"]) {
    await terminal.shows(word);
    expect(await world.json("send", task.id, word)).toMatchObject({
      receipt: "queued",
      reason: "the agent is working",
    });
    door.open();
  }
  await world.untilTask(task, { state: "running", activity: "idle" });
});

test("the holder answers a cursor query once, with or without a viewer", async () => {
  const query = `printf '\\033[6n'; IFS= read -rd R at; echo "at \${at#*[}"$'\\r'`;
  const { world, task, door } = await started(
    (door) => `stty raw -echo; printf 'abc'; ${query}; ${door.wait}; ${query}; read -rn1 key; echo "next $key"; cat`,
    { alive: true },
  );
  const terminal = await world.attach(task);
  await terminal.shows("abcat 1;4");
  door.open();
  await terminal.shows("at 2;1");
  terminal.type("k");
  await terminal.shows("next k");
});

test("an agent that only the user's shell profile puts on PATH is found, and a profile that hangs is named", async () => {
  const world = new World();
  world.write(`${world.root}/tools/mine`, "#!/bin/sh\ntouch file\n", 0o755);
  world.config('[agents.mine]\ncommand = ["mine"]\nmode = "print"');
  // It stands in for a login shell, so that no profile of this machine is read.
  const shell = (profile) =>
    world.write(`${world.root}/shell`, `#!/bin/sh\necho Welcome\n${profile}\nexec sh -c "$4"\n`, 0o755);
  world.env.SHELL = shell('PATH="$WORLD/tools:$PATH"');
  expect((await world.task("Found", "mine", "--follow")).state).toBe("review");

  await world.text("engine", "stop");
  shell("exec sleep 1000");
  expect(await world.fails("new", "Lost", "--prompt", "x", "--agent", "mine")).toContain(
    "profile took over 10 seconds",
  );
});

test("an agent that floods its terminal and never reads holds up nothing", async () => {
  const { world, task } = await started(() => `stty raw -echo; yes $'\\033[6n flood'`, { alive: true });
  world.agent("other", "touch file");
  expect((await world.task("Other", "other", "--follow")).state).toBe("review");
  expect(await world.json("stop", task.id)).toMatchObject([{ state: "stopped", survivors: [] }]);
});

test("not even the human's word types into a menu that a real CLI shows while it says it is idle", async () => {
  const world = new World();
  const script = `${status("working")}; printf 'Update?\\n❯ 1. Yes\\n  2. No\\n'; ${status("done")}; read -r; touch "$WORLD/answered"`;
  world.config(`[agents.menu]\ncli = "claude"\ncommand = ["bash", "${world.write("../menu.sh", script)}"]`);
  const task = await world.task("Menu", "menu");
  await world.untilTask(task, { activity: "idle" });
  expect(await world.json("send", task.id, "Hello", "--now")).toMatchObject({
    receipt: "queued",
    reason: expect.stringContaining("a menu"),
  });
  expect(world.exists(`${world.root}/answered`)).toBe(false);
});
