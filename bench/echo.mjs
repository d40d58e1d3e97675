// Key-to-echo delay in the real window.
//
// Seven terminals are in the grid of a 1920x1080 window under Xvfb. Keys are pressed in one, whose
// program echoes them. The other six are first silent, then each print 100 kB/s of coloured lines.
// A sample starts when the driver is asked to press the key, so that it includes the wait for a busy
// page, and ends once the frame that holds the echo has been rendered.

import { setTimeout as pause } from "node:timers/promises";
import { inWorld, openWindow, report } from "./support.mjs";

const SAMPLES = 200;
const BUSY = 6;

const ECHO = String.raw`
  let count = 0;
  process.stdin.setRawMode(true).on("data", () => process.stdout.write("\rkey " + ++count + "."));
  process.stdout.write("ready");`;

const FLOOD = String.raw`
  const fs = require("fs");
  console.log("ready");
  process.stdin.resume();
  process.on("SIGUSR2", () => {
    const start = Date.now();
    let lines = 0;
    const line = () => ("\x1b[3" + (1 + (lines % 6)) + "m" + ++lines + "\x1b[0m compiling ").padEnd(99, " src/module.rs") + "\n";
    setInterval(() => {
      let text = "";
      while (lines < Date.now() - start) text += line();
      process.stdout.write(text);
    }, 10);
    setInterval(() => fs.appendFileSync(process.env.WORLD + "/rate-" + process.pid, " " + Math.round(lines * 100 / (Date.now() - start))), 1000);
  });
  fs.appendFileSync(process.env.WORLD + "/pids", process.pid + "\n");`;

/** Runs in the page. */
function watchEchoes() {
  const rows = document.querySelector("[aria-label=Echo] .xterm-rows");
  let shown = 0;
  window.echoes = [];
  new MutationObserver(() => {
    const count = Number(/key\s(\d+)\./.exec(rows.textContent)?.[1] ?? 0);
    if (count <= shown) return;
    shown = count;
    // xterm writes rows in an animation frame, so a task queued from there runs after it is painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => window.echoes.push(Date.now());
    port2.postMessage(null);
  }).observe(rows, { childList: true, subtree: true, characterData: true });
}

async function p95(window) {
  const samples = [];
  while (samples.length < SAMPLES) {
    const asked = Date.now();
    await window.press("x");
    // Uneven, like typing, and long enough that asking does not disturb most samples.
    await pause(80 + Math.random() * 60);
    samples.push((await window.until("the echo", () => window.run(() => window.echoes.shift()))) - asked);
  }
  return samples.sort((a, b) => a - b)[Math.ceil(0.95 * SAMPLES) - 1];
}

export default () =>
  inWorld(0, async (world, cleanUp) => {
    world.agent("echo", `exec node -e '${ECHO}'`, "interactive");
    world.agent("flood", `exec node -e '${FLOOD}'`, "interactive");
    const window = await openWindow(world, { size: [1920, 1080], cleanUp });
    await window.click("Grid");
    await world.task("Echo", "echo");
    for (let n = 1; n <= BUSY; n++) await world.task(`Busy ${n}`, "flood");
    const ready = async () => (await window.texts(".xterm-rows")).filter((text) => text.includes("ready")).length;
    await window.until("every terminal", async () => (await ready()) === BUSY + 1);
    await window.click("", "[aria-label=Echo] .screen");
    await window.run(watchEchoes);

    const quiet = await p95(window);
    const pids = world.read(`${world.root}/pids`).trim().split("\n");
    for (const pid of pids) process.kill(Number(pid), "SIGUSR2");
    await window.terminalShows("compiling");
    const busy = await p95(window);
    const rates = pids.map((pid) => Number(world.read(`${world.root}/rate-${pid}`).split(" ").at(-1)));
    if (Math.min(...rates) < 95) throw new Error(`The busy terminals printed only ${rates.join(", ")} kB/s`);
    report("Key to echo, p95, with six busy terminals, against quiet", busy, quiet, "ms", 2);
  });
