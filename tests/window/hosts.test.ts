import { expect, test } from "vitest";
import { planWorker, untilWorking } from "../support/agents.ts";
import { sshHost } from "../support/sshd.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const titled = (window, title) =>
  window.until(`the title ${title}`, () => window.xdotool("search", "--onlyvisible", "--name", title));

async function openOnHost(near) {
  const window = await openWindow(near);
  await window.sees("Start work");
  await window.command("Remote hosts");
  await window.click("Open a repository");
  await window.find("On", "select");
  await window.click("Open");
  await window.sees("box", ".switcher");
  return window;
}

test("importing, the grid, the inbox, a shell and the settings all act on the host", async () => {
  const [near, far] = [new World(), new World()];
  await sshHost(near, far);
  far.plans(1);
  far.config(`default_agent = "asker"`);
  far.agent("asker", `echo thinking; coppice ask "Which?" --option Left --option Right >answer.txt`);
  const window = await openOnHost(near);
  await window.click("Import");
  await window.click("Start 1 task");
  await window.sees("1 needs you", ".header");
  await window.click("Grid");
  await window.terminalShows("thinking");
  await window.click("Inbox");
  await window.find("", ".options button");
  await window.press("2");
  await far.until(({ tasks }) => tasks[0].state === "review");

  await window.click("1.1 Step");
  await window.click("Shell");
  await window.focusTerminal();
  await window.type("tr a-z A-Z <answer.txt\n");
  await window.terminalShows("RIGHT");
  await window.click("Settings");
  await window.choose("Landing method", "rebase");
  await window.until("the setting", async () => (await far.api("settings")).project.land === "rebase");
  expect([await near.json("list"), (await near.api("settings")).project.land]).toEqual([[], null]);
});

test("a batch on a host goes on through a cut link, and its terminal and a draft come back", async () => {
  const [near, far] = [new World(), new World()];
  const [link, worker] = [await sshHost(near, far), planWorker(far, "interactive")];
  far.plans(3);
  far.config(`default_agent = "worker"`);
  const window = await openOnHost(near);
  await far.text("run", "plans", "--max-parallel", "1");
  await untilWorking(far, 1);
  await window.click("1.1 Step");
  await window.terminalShows("at plan 1");
  await window.click("Messages");
  await window.fill("Message", "only once");

  link.isDown = true;
  link.cut();
  await window.sees("The link to box is down");
  await window.click("Send");
  await window.sees("Nothing was sent");
  expect(await seriousFindings(window)).toEqual([]);
  await window.click("Terminal");
  await window.sees("Reconnecting to box");
  worker.open(3);
  const [first] = await far.until(({ tasks }) => tasks.every(({ state }) => state === "review") && tasks);
  link.isDown = false;
  await window.seesNo(".app > .notice");
  await window.terminalShows("at plan 1");
  await titled(window, "^\\(3\\) shop on box");

  // The message has been typed by the time its reply comes, and that is where the link is cut.
  await far.untilTask(first, { activity: "idle" });
  link.shouldCut = () => far.exists(`${far.root}/heard`);
  await window.click("Messages");
  await window.click("Send");
  await window.until("the draft to go", () => window.run(() => document.querySelector("textarea").value === ""));
  await window.seesNo(".app > .notice");
  expect([link.shouldCut, far.read(`${far.root}/heard`).match(/only once/g).length]).toEqual([null, 1]);

  await window.click("shop");
  await window.sees(near.repo, "[role=menuitem]");
  await window.press("Escape");
  await window.click("Review");
  await window.sees("file-", "main");
  await window.click("Approve");
  await far.until(({ tasks }) => tasks.some(({ state }) => state === "landed"));
  expect(worker.started()).toEqual([1, 2, 3]);
});

test("hosts are added, edited and removed with no project open, and a bad one holds nothing up", async () => {
  const world = new World();
  const script = (name, body) => world.write(`${world.root}/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  world.config(`[hosts.silent]\ncommand = ["${script("silent", "read line")}"]`);
  const window = await openWindow(world, { args: [] });
  await window.click("Remote hosts");
  await window.sees("Connecting", "[aria-label=silent]");
  await window.click("Add a host");
  await window.fill("Name", "old");
  await window.fill("Command", script("refusing", "echo Connection refused >&2"));
  await window.click("Add host");
  await window.sees("Could not reach the host old: Connection refused");
  await window.click("Edit old");
  await window.fill("Command", script("old", "echo coppice-bridge 0 0.0.1"));
  await window.click("Save");
  await window.sees("Upgrade Coppice on old");
  expect(await seriousFindings(window)).toEqual([]);
  await window.click("Remove old");
  await window.seesNo("[aria-label=old]");
  await window.click("Undo");
  await window.sees("Other version", "[aria-label=old]");

  await window.press("Escape");
  await window.seesNo("[role=dialog]");
  await window.fill("Repository path", `${world.repo}\n`);
  await window.sees("1 host away", ".switcher");
  await window.sees("Start work");
});
