// Runs axe, the accessibility checker, in the real window.

import fs from "node:fs";
import { createRequire } from "node:module";

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

// Agents choose the colours inside a terminal.
const CHECK = `
  const done = arguments[0];
  axe.run({ exclude: [".xterm-rows"] }, { resultTypes: ["violations"], preload: false }).then(done, (error) => done({ error: String(error) }));`;

/** One line for each serious or critical finding on the page as it is now. */
export async function seriousFindings(window) {
  if (!(await window.run(() => "axe" in globalThis)))
    await window.session.send("/execute/sync", { script: AXE, args: [] });
  const { error, violations, passes } = await window.session.send("/execute/async", { script: CHECK, args: [] });
  if (error || passes.length === 0) throw new Error(`axe checked nothing: ${error}`);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
    );
}
