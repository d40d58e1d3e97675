// The window with 49 tasks, five live and one on screen, against a bare Tauri window with one xterm.js.

import { setTimeout as pause } from "node:timers/promises";
import {
  alternate,
  BUILD,
  eventually,
  inWorld,
  openWindow,
  processesOf,
  pss,
  report,
  startDisplay,
  startSession,
} from "./support.mjs";

/** From the program's start until a terminal shows its text, and its memory a moment later. */
async function measure(world, program) {
  const display = await startDisplay(1280, 800);
  const launcher = world.write(
    `${world.root}/timed`,
    `#!/usr/bin/env bash\necho $EPOCHREALTIME $$ >"$WORLD/started"; exec ${program} "$@"`,
    0o755,
  );
  // Coppice makes this choice itself where there is no GPU, so the baseline is given it too.
  const env = {
    ...world.env,
    DISPLAY: display.name,
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    NO_AT_BRIDGE: "1",
  };
  const session = await startSession(launcher, [world.repo], env);
  const [started, pid] = world.read(`${world.root}/started`).split(" ").map(Number);
  try {
    const script = 'return document.querySelector(".xterm-rows")?.textContent.includes("ready")';
    await eventually("a terminal", () => session.send("/execute/sync", { script, args: [] }));
    const time = Date.now() / 1000 - started;
    await pause(3000);
    const isOwn = (own) => own.variables.includes(`DISPLAY=${display.name}\0`) && !own.argv[0].includes("WebDriver");
    return { time, memory: pss(processesOf(world).filter(isOwn)) };
  } finally {
    process.kill(pid, "SIGKILL");
    await session.stop();
    await display.stop();
  }
}

export default () =>
  inWorld(0, async (world, cleanUp) => {
    world.plans(49);
    world.agent("live", "echo ready; read", "interactive");
    await world.text("run", "plans", "--agent", "live");
    // The window opens on the task that it last showed.
    const first = await openWindow(world, { cleanUp });
    await first.click("1.1 Step");
    await first.terminalShows("ready");
    await pause(1000);
    await first.kill();
    const [ours, theirs] = await alternate(
      [() => measure(world, `${BUILD}/coppice-app`), () => measure(world, `${BUILD}/bare`)],
      5,
    );
    report("Window memory, against a bare window", ours.memory, theirs.memory, "MB", 1.5);
    report("Window start to usable, against a bare window", ours.time, theirs.time, "s", 1.5);
  });
