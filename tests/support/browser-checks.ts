// What a page must measure up to, as lists of what does not.

import fs from "node:fs";
import { createRequire } from "node:module";

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export async function seriousFindings(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(AXE);
  // Agents choose the colours inside a terminal, and a toast may be fading.
  const exclude = [[".xterm-rows"], [".toaster"]];
  const { violations, passes } = await page.evaluate((exclude) => axe.run({ exclude }, { preload: false }), exclude);
  if (passes.length === 0) throw new Error("axe checked nothing");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
}

/** Whatever is cut off at the side, too small for a thumb, or would make Safari zoom in. */
export const discomforts = (page) =>
  page.evaluate(() => {
    const found = [];
    const note = (what, element) => found.push(`${what}: ${element.outerHTML.slice(0, 140)}`);
    const scrollsSideways = (element) => element.closest(".xterm, .segments, .tabs, pre, table");
    for (const element of document.querySelectorAll("#root *, [role=dialog] *")) {
      if (!element.checkVisibility() || element.closest("svg, .toaster") || element.closest(".xterm")) continue;
      const { width, height, right } = element.getBoundingClientRect();
      const isCut = right > screen.width + 1 && !element.parentElement.closest(".clip");
      if (isCut && !scrollsSideways(element.parentElement)) note("cut off", element);
      // A line's number is as high as its line, and a switch has its label.
      const isTarget = element.matches("button, summary, [role=treeitem]") && !element.matches(".diff-gutter, .switch");
      if (isTarget && Math.min(width, height) < 43.5) note(`${Math.round(width)}x${Math.round(height)}`, element);
      const isField = element.matches("textarea, select, input:not([type=checkbox])");
      if (isField && Number.parseFloat(getComputedStyle(element).fontSize) < 16) note("small text", element);
    }
    if (document.documentElement.scrollWidth > screen.width) found.push("the page scrolls sideways");
    return found;
  });
