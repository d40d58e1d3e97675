// `coppice web` in a scratch world, and real Chromium to look at it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import readline from "node:readline";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { which } from "./world.ts";

export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESK = { viewport: { width: 1280, height: 800 } };

/** Chromium takes this name for loopback, and still treats it as it does a tunnel's: as not secure. */
export const TUNNEL_NAME = "desk.test";

/** Starts the server on a free port. `url` is the pairing link that it prints. */
export async function serve(world, cleanUp = onTestFinished) {
  const child = spawn(world.program, ["web", "--port", "0", "--json"], { cwd: world.repo, env: world.env });
  const ended = once(child, "close");
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  cleanUp(async () => {
    child.kill();
    await ended;
  });
  const line = await Promise.race([once(readline.createInterface({ input: child.stdout }), "line"), ended]);
  expect(String(line[0]), errors).toContain('"url"');
  const url = new URL(JSON.parse(line[0]).url);
  return { url: url.href, origin: url.origin, port: Number(url.port), key: url.hash.slice(1), errors: () => errors };
}

export async function openChromium(world, cleanUp = onTestFinished) {
  const browser = await chromium.launch({
    executablePath: which("chromium"),
    args: [`--host-resolver-rules=MAP ${TUNNEL_NAME} 127.0.0.1`],
    env: { PATH: "/usr/bin:/bin", HOME: world.env.HOME, LANG: "C.UTF-8" },
  });
  cleanUp(() => browser.close());
  return browser;
}

/** One device, with storage of its own. `faults` gathers uncaught errors and whatever the CSP refused. */
export async function openDevice(browser, size, url) {
  const context = await browser.newContext(size);
  context.setDefaultTimeout(30_000);
  const faults = [];
  context.on("weberror", (fault) => faults.push(String(fault.error())));
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  const page = await context.newPage();
  await page.goto(url);
  return Object.assign(page, { faults });
}

/** Waits for something visible that has `text`. */
export const sees = (page, text, selector = "body") =>
  page.locator(selector, { hasText: text }).filter({ visible: true }).first().waitFor();

export const button = (page, name) => page.getByRole("button", { name }).first();

/** A TCP tunnel to `port` that can fail as a phone's does. */
export async function tunnelTo(port) {
  const sockets = new Set();
  let state = "up";
  const server = net.createServer((near) => {
    if (state === "down") return near.destroy();
    const far = net.connect(port, "127.0.0.1");
    near.pipe(far);
    far.on("data", (bytes) => state === "up" && near.write(bytes));
    far.on("end", () => near.end());
    near.on("close", () => far.destroy());
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => near.destroy()).on("close", () => sockets.delete(socket));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function cut() {
    state = "down";
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    port: server.address().port,
    cut,
    /** Requests still arrive, and their replies are lost. */
    loseReplies() {
      state = "one way";
    },
    restore() {
      state = "up";
    },
  };
}
