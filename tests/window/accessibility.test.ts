import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { midFlight, tour } from "../support/window-tour.ts";
import { World } from "../support/world.ts";

test("axe finds nothing serious in any view, in light or dark", { timeout: 240_000 }, async () => {
  const world = new World();
  const window = await openWindow(world, { args: [] });
  const findings = [];
  async function look(view) {
    for (const theme of ["dark", "light"]) {
      await window.run((theme) => document.documentElement.setAttribute("data-theme", theme), theme);
      findings.push(...(await seriousFindings(window)).map((finding) => `${view}, ${theme}: ${finding}`));
    }
  }
  await window.sees("", ".agents li");
  await look("first run");
  await tour(window, await midFlight(world, window), look);
  expect(findings).toEqual([]);
});
