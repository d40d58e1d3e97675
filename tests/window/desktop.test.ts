import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { startBus } from "../support/window-bus.ts";
import { BUILD, World } from "../support/world.ts";

test("a bad path on the command line is explained, and the folder picker opens a repository", async () => {
  const world = new World();
  const window = await openWindow(world, { args: [world.bin] });
  await window.sees("git repository", "[role=alert]");
  expect(await world.api("projects")).toEqual([]);

  await window.fill("Repository path", world.repo);
  await window.click("Choose folder");
  const picker = () => window.xdotool("search", "--onlyvisible", "--name", "Open a git repository");
  window.xdotool("windowfocus", "--sync", await window.until("the picker", picker));
  // The picker starts at the typed path, and its Open button works once that is listed.
  await window.until("the project", async () => {
    window.xdotool("key", "alt+o");
    return (await window.texts(".switcher")).includes("shop");
  });
});

test.each([{}, { DISPLAY: ":9999" }])("with no display, it says what to do instead: %o", async (env) => {
  const world = new World();
  world.program = `${BUILD}/coppice-app`;
  const { code, stderr } = await world.run([], { env });
  expect(code).toBe(1);
  expect(stderr).toMatch(/No display can be reached.*`coppice web`/);
});

test("text is copied from a terminal and pasted into it", async () => {
  const world = new World();
  world.agent("echo", `echo marmalade; read line; echo "pasted $line"; read`, "interactive");
  await world.task("Echo", "echo");
  const window = await openWindow(world);
  await window.terminalFits();
  await window.terminalShows("marmalade");

  const { x, y } = await window.run(() => document.querySelector(".xterm-rows").getBoundingClientRect().toJSON());
  const along = (pixels) => ["mousemove", `${Math.round(x) + pixels}`, `${Math.round(y) + 8}`];
  window.xdotool(...along(2), "mousedown", "1", ...along(160), "mouseup", "1");
  await window.sees("", ".xterm-selection div");
  await window.press("Control+Shift+c", "Control+Shift+v");
  await window.until("the paste", async () => /marmalade\s+marmalade/.test(await window.texts(".xterm-rows")));
  await window.press("Enter");
  await window.terminalShows("pasted marmalade");
});

test("a question raises a desktop notification, unless the window has the focus", async () => {
  const world = new World();
  world.agent("asker", `coppice ask "Keep <b> & <i>?"`);
  const bus = await startBus(world);
  const window = await openWindow(world, { bus: bus.address });
  const focus = async (id, has) => {
    window.xdotool("windowfocus", id);
    await window.until("the focus to move", async () => (await window.run(() => document.hasFocus())) === has);
  };
  const named = (title) => window.until(title, () => window.xdotool("search", "--onlyvisible", "--name", title));
  await focus(await named("shop"), true);
  await world.task("Watched", "asker");
  await named("^\\(1\\) shop");

  // X has the window 0 for "none".
  await focus("0", false);
  await world.task("Unwatched", "asker");
  await window.until("a notification", () => bus.notifications().length > 0);
  expect(bus.notifications()).toEqual([{ title: "Unwatched", body: "Keep &lt;b> &amp; &lt;i>?" }]);
});

test("started with a bare PATH, as from the Dock, the window and its engine get the login shell's", async () => {
  const world = new World();
  world.write(`${world.env.HOME}/.bash_profile`, `PATH=${world.bin}\n`);
  world.write(`${world.bin}/tell-me`, '#!/bin/sh\ncat >"$WORLD/telling" && mv "$WORLD/telling" "$WORLD/told"\n', 0o755);
  world.config('notify = ["tell-me"]');
  world.agent("worker", "echo 1 >file");
  const env = world.env;
  world.env = { ...env, PATH: "/usr/bin:/bin:/usr/sbin:/sbin", SHELL: `${world.bin}/bash` };
  const window = await openWindow(world);
  world.env = env;
  await window.sees("Start work");
  expect((await world.json("engine", "status")).pid).toBe(window.pid);
  await world.task("Work", "worker");
  await window.until("the notify command", () => world.exists(`${world.root}/told`));
  expect(world.read(`${world.root}/told`)).toContain("ready for review");
});
