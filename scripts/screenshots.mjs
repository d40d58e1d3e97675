// Regenerates docs/images from the real app and the sample project: node scripts/screenshots.mjs
// (after `npm test` has built it). Needs ImageMagick, which takes the pictures and makes them small.
// With a folder as its argument, it saves every view there instead, in both themes and at two sizes.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { runnerImport } from "vite";

const load = async (file) => (await runnerImport(`${import.meta.dirname}/../tests/support/${file}`)).module;
const { ROOT, World } = await load("world.ts");
const { openWindow } = await load("window.ts");
const { midFlight, tour, tourCompositions, tourPipeline, tourTroubles } = await load("window-tour.ts");
const { addCompositions, addPipeline } = await load("window-compositions.ts");
const { addTroubles } = await load("window-troubles.ts");

const IN_DOCS = ["task", "home", "inbox", "review", "timeline", "pipeline"];
const folder = process.argv[2];
const sizes = folder
  ? [
      [1920, 1080],
      [1024, 700],
    ]
  : [[1280, 760]];

const undo = [];
const cleanUp = (step) => undo.unshift(step);
try {
  const world = new World({ cleanUp });
  const window = await openWindow(world, { args: [], size: sizes[0], dark: true, cleanUp });
  fs.mkdirSync(folder ?? `${ROOT}/docs/images`, { recursive: true });

  async function forDocs(name) {
    if (!IN_DOCS.includes(name)) return;
    const [raw, file] = [`${world.root}/${name}.png`, `${ROOT}/docs/images/${name}.png`];
    await window.screenshot(raw);
    execFileSync("convert", [raw, "-strip", "+dither", "-colors", "255", `PNG8:${file}`]);
    console.log(file);
  }

  async function inBothThemes(name) {
    const width = await window.run(() => innerWidth);
    for (const theme of ["light", "dark"]) {
      await window.run((theme) => document.documentElement.setAttribute("data-theme", theme), theme);
      await window.screenshot(`${folder}/${width}-${theme}-${name}.png`);
    }
  }

  const save = folder ? inBothThemes : forDocs;
  await window.sees("", ".agents li");
  await save("first-run");
  const tasks = await midFlight(world, window);
  if (folder) await addTroubles(world);
  for (const size of sizes) {
    await window.resize(...size);
    await tour(window, tasks, save);
    if (folder) await tourTroubles(window, save);
  }
  await addPipeline(world);
  if (folder) await addCompositions(world);
  for (const size of sizes) {
    await window.resize(...size);
    await tourPipeline(window, save);
    if (folder) await tourCompositions(window, save);
  }
} finally {
  for (const step of undo) await step();
}
