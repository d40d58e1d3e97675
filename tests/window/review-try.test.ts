import { expect, test } from "vitest";
import { takePorts } from "../support/ports.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const SERVER = `require("node:http").createServer((_, reply) => reply.end("the new page")).listen(process.env.PORT);`;

test("an attachment is enlarged, and the work is run, opened, and opened in the editor", async () => {
  await takePorts();
  const world = new World();
  world.write(`${world.root}/serve.js`, SERVER);
  world.agent(
    "writer",
    `cp "$WORLD/serve.js" .; echo ${PNG} | base64 -d >page.png; coppice report --summary "A page." --attach page.png`,
  );
  // These stand for the browser and the editor.
  const noting = (file) => `#!/bin/sh\necho "$1" >"${world.root}/${file}"\n`;
  world.write(`${world.bin}/xdg-open`, noting("browsed"), 0o755);
  world.config(`editor = ["${world.write(`${world.root}/editor`, noting("edited"), 0o755)}"]`);
  const task = await world.untilTask(await world.task("Page", "writer"), { state: "review" });
  const window = await openWindow(world);
  const noted = (file) =>
    window.until(file, () => world.exists(`${world.root}/${file}`) && world.read(`${world.root}/${file}`).trim());

  await window.click("Review");
  await window.click("Enlarge page.png");
  await window.until("the image", () =>
    window.run(() => document.querySelector(".attachment-viewer > img")?.naturalWidth === 1),
  );
  await window.press("Escape");
  await window.seesNo("[role=dialog]");

  await window.press("a");
  await window.fill("Command", "echo no $((6 * 7)) here; exit 1\n");
  await window.sees("no 42 here", "[role=alert]");
  await window.click("Change the command");
  await window.fill("Command", "node serve.js\n");
  const url = await noted("browsed");
  expect(await (await fetch(url)).text()).toBe("the new page");
  await window.sees(url, ".server-bar");
  expect(await seriousFindings(window)).toEqual([]);

  await window.click("Open task");
  await window.find("1 attachment");
  await window.click("Stop server");
  await window.seesNo(".server-bar");
  await expect(fetch(url)).rejects.toThrow();
  await window.press(".");
  expect(await noted("edited")).toBe(task.worktree);
});
