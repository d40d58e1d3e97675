// The real window, on a World's scratch machine.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { eventually, startDisplay, startSession } from "./window-driver.ts";
import { BUILD, which } from "./world.ts";

export { eventually };

const APP = path.join(BUILD, "coppice-app");
const KEYS = {
  Tab: "\uE004",
  Enter: "\uE007",
  Shift: "\uE008",
  Control: "\uE009",
  Escape: "\uE00C",
  End: "\uE010",
  Left: "\uE012",
  Right: "\uE014",
  Down: "\uE015",
};

export const isRunning = (pid) => {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

/** Opens the window. Call it after making the World, so that it is closed before the World goes. */
export async function openWindow(
  world,
  { args = [world.repo], size = [1280, 800], dark = false, bus = "disabled:", cleanUp = onTestFinished } = {},
) {
  if (!fs.existsSync(APP)) throw new Error(`This test needs ${APP}; \`npm test\` builds it.`);
  const display = await startDisplay(...size);
  cleanUp(display.stop);
  // The driver does not say which process it started.
  const launcher = world.write(
    `${world.root}/launch`,
    `#!/bin/sh\necho $$ >"$WORLD/app.pid"\nexec "$APP" "$@" 2>>"$WORLD/app.log"\n`,
    0o755,
  );
  const session = await startSession(launcher, args, {
    ...world.env,
    APP,
    DISPLAY: display.name,
    GTK_THEME: dark ? "Adwaita:dark" : "Adwaita",
    // Or the window would look for the desktop of whoever runs the tests.
    DBUS_SESSION_BUS_ADDRESS: bus,
    NO_AT_BRIDGE: "1",
  });
  const window = new Window(session, Number(world.read(`${world.root}/app.pid`)), display.name);
  cleanUp(() => window.kill());
  await window.resize(...size);
  await window.sees("", ".welcome, .workspace, [role=alert]");
  return window;
}

/** Runs in the page. Keeps the next click from all but `control`, until `endAim` says whether it arrived. */
function aimAt(control) {
  globalThis.endAim?.();
  const aim = new AbortController();
  // A menu's button acts on the press, and its menu then covers it.
  const last = control.matches("[aria-haspopup=menu]") ? "pointerdown" : "click";
  let arrived = false;
  function watch(event) {
    if (arrived) return;
    if (event.composedPath().includes(control)) arrived = event.type === last;
    else {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  for (const type of ["pointerdown", "mousedown", "click"])
    addEventListener(type, watch, { capture: true, signal: aim.signal });
  globalThis.endAim = () => {
    aim.abort();
    return arrived;
  };
}

class Window {
  constructor(session, pid, display) {
    Object.assign(this, { session, pid, display });
  }

  /** Runs a function in the page. It sees nothing of the test but its arguments. */
  run(fn, ...args) {
    return this.session.send("/execute/sync", { script: `return (${fn})(...arguments)`, args });
  }

  resize(width, height) {
    return this.session.send("/window/rect", { width, height });
  }

  texts(selector) {
    return this.run(
      (selector) => [...document.querySelectorAll(selector)].map((node) => node.innerText.trim()),
      selector,
    );
  }

  async until(what, look) {
    try {
      return await eventually(what, look);
    } catch (error) {
      error.message += `. The window shows:\n${await this.texts("body").catch(String)}`;
      throw error;
    }
  }

  /** Waits until something that matches `selector` shows `text`. */
  sees(text, selector = "body") {
    const shows = (shown) => shown.replaceAll("\u00a0", " ").includes(text);
    return this.until(`“${text}” in ${selector}`, async () => (await this.texts(selector)).some(shows));
  }

  seesNo(selector) {
    return this.until(`${selector} to go`, async () => (await this.texts(selector)).length === 0);
  }

  terminalShows(text) {
    return this.sees(text, ".xterm-rows");
  }

  /** A terminal first has the size that its agent started with. It is drawn afresh when it takes the window's. */
  terminalFits() {
    const fits = () => {
      const [host, screen] = [".screen-host", ".xterm-screen"].map((name) => document.querySelector(name));
      const [across, down] = [host.clientWidth - screen.clientWidth, host.clientHeight - screen.clientHeight];
      return across >= 0 && across < 24 && down >= 0 && down < 20;
    };
    return this.until("the terminal to fill its space", () => this.run(fits));
  }

  /** Waits for an enabled control whose label, or else text, starts with `name`. */
  async find(name, selector = "button, [role=treeitem], [role=menuitem], [role=option]") {
    const look = (name, selector) =>
      [...(document.querySelector("[role=dialog]") ?? document).querySelectorAll(selector)].find(
        (node) =>
          !node.disabled &&
          !node.closest("details:not([open]) > :not(summary)") &&
          (node.getAttribute("aria-label") ?? node.labels?.[0]?.innerText ?? node.innerText).trim().startsWith(name),
      );
    return this.until(`“${name}”`, () => this.run(look, name, selector));
  }

  /** The driver aims at a point, from which the control may move. Such a click does nothing, and is made again. */
  async click(name, selector) {
    await this.until(`a click on “${name}”`, async () => {
      const control = await this.find(name, selector);
      await this.run(aimAt, control);
      await this.session.send(`/element/${Object.values(control)[0]}/click`, {});
      // A click that ends the app leaves no page to ask.
      return this.run(() => globalThis.endAim()).catch(() => true);
    });
  }

  async fill(name, text) {
    await this.click(name, "input, textarea");
    await this.press("Control+a");
    await this.type(text);
  }

  /** WebKit's driver cannot work a native menu, so this chooses as the menu would. */
  choose(name, value) {
    const set = (name, value) => {
      const within = document.querySelector("[role=dialog]") ?? document;
      const select = [...within.querySelectorAll("select")].find((node) => node.labels[0].innerText.startsWith(name));
      if (![...select.options].some((option) => option.value === value)) return false;
      select.value = value;
      return select.dispatchEvent(new Event("change", { bubbles: true }));
    };
    return this.until(`“${value}” in “${name}”`, () => this.run(set, name, value));
  }

  /** Types into whatever has the focus. */
  async type(text) {
    const focused = Object.values(await this.session.send("/element/active"))[0];
    await this.session.send(`/element/${focused}/value`, { text: text.replaceAll("\n", KEYS.Enter) });
  }

  /** Presses keys such as "a", "Enter" or "Control+Shift+k", one after another. */
  async press(...chords) {
    for (const chord of chords) {
      const keys = chord.split(/(?<=.)\+/).map((key) => KEYS[key] ?? key);
      const actions = [
        ...keys.map((value) => ({ type: "keyDown", value })),
        ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
      ];
      await this.session.send("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
    }
  }

  /** Presses Tab until the control whose label, or else text, starts with `name` has the focus. */
  tabTo(name) {
    const has = (name) => {
      const node = document.activeElement;
      return node !== document.body && (node.getAttribute("aria-label") ?? node.innerText).startsWith(name);
    };
    return this.until(`Tab to reach “${name}”`, async () => (await this.run(has, name)) || this.press("Tab"));
  }

  /** Runs a command from the palette. */
  async command(name) {
    await this.press("Control+Shift+k");
    await this.sees("", ".palette :focus");
    await this.type(name);
    await this.sees(name, ".palette [aria-selected=true]");
    await this.press("Enter");
    await this.seesNo(".palette");
  }

  async focusTerminal() {
    await this.click("", "[data-standing=live]");
    await this.sees("", ".xterm :focus");
  }

  /** For what is outside the page, where WebDriver does not reach. */
  xdotool(...args) {
    return execFileSync(which("xdotool"), args, { env: { DISPLAY: this.display }, encoding: "utf8" }).trim();
  }

  /** Reads the display with ImageMagick: the driver's own screenshot can hang when compositing is off. */
  async screenshot(file) {
    const painted = `
      const frame = () => new Promise(requestAnimationFrame);
      document.fonts.ready.then(frame).then(frame).then(frame).then(() => arguments[0](innerWidth + "x" + innerHeight));`;
    const size = await this.session.send("/execute/async", { script: painted, args: [] });
    const args = ["-silent", "-window", "root", "-crop", `${size}+0+0`, "+repage", file];
    execFileSync(which("import"), args, { env: { DISPLAY: this.display } });
  }

  exited() {
    return eventually("the app to exit", () => !isRunning(this.pid));
  }

  /** Ends the app as a crash would. */
  async kill() {
    if (this.killed) return;
    this.killed = true;
    if (isRunning(this.pid)) process.kill(this.pid, "SIGKILL");
    await this.exited();
    await this.session.stop();
  }
}
