// Regenerates docs/images from the real app and the sample project: node scripts/screenshots.mjs
// (after `npm test` has built it). Needs ImageMagick's `convert`, which makes the files small.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { runnerImport } from "vite";

const load = async (file) => (await runnerImport(`${import.meta.dirname}/../tests/support/${file}`)).module;
const { ROOT, World } = await load("world.ts");
const { openWindow } = await load("window.ts");

const undo = [];
const cleanUp = (step) => undo.unshift(step);
try {
  const world = new World({ cleanUp });
  const window = await openWindow(world, { args: [], size: [1280, 760], dark: true, cleanUp });
  async function save(name) {
    const [raw, file] = [`${world.root}/${name}.png`, `${ROOT}/docs/images/${name}.png`];
    await window.screenshot(raw);
    execFileSync("convert", [raw, "-strip", "+dither", "-colors", "255", `PNG8:${file}`]);
    console.log(file);
  }
  fs.mkdirSync(`${ROOT}/docs/images`, { recursive: true });

  await window.click("Try the sample project");
  await window.sees("needs you", ".header");
  await window.sees("to review", ".header");
  world.repo = (await world.api("projects"))[0].path;
  const { tasks, inbox } = await world.api("overview");
  await window.click(tasks.find(({ id }) => id === inbox[0].task).title);
  await window.sees("", "[data-standing=live]");
  await window.find("", ".options button");
  await save("task");

  await window.click("Review");
  await window.sees("", ".diff-line");
  await window.find("Approve");
  await save("review");
} finally {
  for (const step of undo) await step();
}
