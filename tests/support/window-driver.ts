// A display of its own, and just enough of a WebDriver client to drive WebKitGTK on it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { which } from "./world.ts";

const PATIENCE_MS = 30_000;

/** WebDriver has no events, so a condition is looked at again until it is truthy. */
export async function eventually(what, look) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let cause; ; await pause(25)) {
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
  }
}

export async function end(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, "exit");
}

export async function startDisplay(width, height) {
  const args = ["-displayfd", "3", "-screen", "0", `${width}x${height}x24`, "-nolisten", "tcp", "-noreset"];
  const server = spawn(which("Xvfb"), args, { stdio: ["ignore", "ignore", "ignore", "pipe"] });
  const number = await new Promise((resolve, reject) => {
    server.stdio[3].once("data", resolve);
    server.once("exit", (code) => reject(new Error(`Xvfb exited with ${code}`)));
  });
  return { name: `:${String(number).trim()}`, stop: () => end(server) };
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts `binary` under a new driver. `send` takes a path within the session. */
export async function startSession(binary, args, env) {
  const port = await freePort();
  const driver = spawn(which("WebKitWebDriver"), [`--port=${port}`], {
    env: { ...env, TAURI_WEBVIEW_AUTOMATION: "true" },
    stdio: "ignore",
  });
  async function request(path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      signal: AbortSignal.timeout(PATIENCE_MS),
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }
  try {
    await eventually("WebKitWebDriver to listen", () => request("/status"));
    const alwaysMatch = { "webkitgtk:browserOptions": { binary, args } };
    const { sessionId } = await request("/session", { capabilities: { alwaysMatch } });
    return { send: (path, body) => request(`/session/${sessionId}${path}`, body), stop: () => end(driver) };
  } catch (error) {
    await end(driver);
    throw error;
  }
}
