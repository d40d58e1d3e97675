// A D-Bus session of the test's own. Its configuration names no services, so it can start none.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { end, eventually } from "./window-driver.ts";
import { which } from "./world.ts";

export async function startBus(world) {
  function start(program, ...args) {
    const child = spawn(which(program), args, { env: world.env, stdio: ["ignore", "pipe", "ignore"] });
    onTestFinished(() => end(child));
    return child.stdout.setEncoding("utf8");
  }
  const address = `unix:path=${world.root}/bus`;
  const config = world.write(
    `${world.root}/bus.conf`,
    `<busconfig><listen>${address}</listen><policy context="default">
      <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
    </policy></busconfig>`,
  );
  await once(start("dbus-daemon", `--config-file=${config}`, "--print-address"), "data");

  let heard = "";
  const rule = "interface=org.freedesktop.Notifications,member=Notify";
  start("dbus-monitor", "--address", address, rule).on("data", (text) => (heard += text));
  // A connection gives up its name as it becomes a monitor.
  await eventually("the monitor", () => heard.includes("NameLost"));

  /** The title and body of each notification so far. */
  const notifications = () =>
    [...heard.matchAll(/string "(.*)"\n +string "(.*)"\n +array/g)].map(([, title, body]) => ({ title, body }));
  return { address, notifications };
}
