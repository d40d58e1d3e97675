import { expect, test } from "vitest";
import { openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

const source = (count, word) =>
  Array.from({ length: count }, (_, n) => `export const value${n + 1} = compute("${word}", ${n}, true);\n`).join("");

/** Scrolls by `step` pixels in each of 120 frames, and returns the times between frames. */
async function frameTimes(window, step) {
  await window.run((step) => {
    const [diff, times] = [document.querySelector(".diff-lines"), []];
    globalThis.frames120 = null;
    requestAnimationFrame(function frame() {
      diff.scrollTop += step;
      if (times.push(performance.now()) <= 120) return requestAnimationFrame(frame);
      globalThis.frames120 = times.slice(1).map((time, index) => time - times[index]);
    });
  }, step);
  const times = (await window.until("the frames", () => window.run(() => globalThis.frames120))).sort((a, b) => a - b);
  return `${step} px a frame: median ${Math.round(times[60])} ms, p95 ${Math.round(times[114])} ms`;
}

// With MEASURE=1 this also prints frame times. They depend on the machine, so nothing asserts them.
test("a 20,000-line diff keeps only the lines in view in the page, and colours them at its far end", async () => {
  const world = new World();
  world.commit({ "big.ts": source(10_000, "before") });
  world.write(`${world.root}/big.ts`, source(10_000, "after"));
  world.agent("writer", `cp "$WORLD/big.ts" .`);
  await world.task("Big", "writer", "--follow");
  const window = await openWindow(world);

  await window.click("Review");
  await window.sees("value1 ", ".diff-line:has(.syntax-string)");
  if (process.env.MEASURE) {
    for (const layout of ["unified", "split"]) {
      for (const step of [40, 200]) console.log(layout, await frameTimes(window, step));
      await window.run(() => document.querySelector(".diff-lines").scrollTo(0, 0));
      await window.press("u");
    }
  }
  await window.run(() => document.querySelector(".diff-lines").scrollTo(0, 1e7));
  await window.sees("value10000", ".diff-line.added:has(.syntax-string)");
  await window.sees("big.ts", ".diff-pinned");
  expect((await window.texts(".diff-line")).length).toBeLessThan(100);
});

test("among many files, the keys move from file to line, a file is shown whole, and text is found", async () => {
  const world = new World();
  const names = Array.from({ length: 40 }, (_, n) => `src/part${n + 1}.ts`);
  world.commit(Object.fromEntries(names.map((name) => [name, source(60, name)])));
  world.agent("writer", `sed -i '20,50s/true/false/' src/*.ts`);
  await world.task("Many", "writer", "--follow");
  const window = await openWindow(world);

  await window.click("Review");
  await window.click("part12.ts");
  await window.press("Down", "]");
  await window.sees("part14.ts", ".diff-files [aria-selected=true]");
  await window.sees("src/part14.ts", ".diff-line");
  const atTop = () => {
    const { left, top } = document.querySelector(".diff-lines").getBoundingClientRect();
    return document
      .elementFromPoint(left + 100, top + 18)
      .closest(".diff-file")
      ?.innerText.includes("part14.ts");
  };
  await window.until("the file's name at the top", () => window.run(atTop));
  await window.press("z");
  await window.sees('value1 = compute("src/part14.ts"', ".diff-line.same");
  await window.press("}", "Down", "m");
  await window.sees("", "[placeholder^='Comment on line 21']:focus");

  // That file has not been in view, so its lines have not been fetched.
  await window.press("Escape", "Control+f");
  await window.sees("", ".diff-find :focus");
  await window.type('VALUE50 = compute("src/part39');
  await window.sees("1 of 2", ".diff-find");
  await window.sees("part39", ".diff-line.deleted mark.current");
  await window.press("Enter");
  await window.sees("2 of 2", ".diff-find");
  await window.press("Escape", "Control+=", "Control+=");
  await window.sees("125%", ".diff-zoom");
  await window.sees('value50 = compute("src/part39', ".diff-line.added[aria-current]");
  expect(await window.run(() => document.querySelector(".diff-line[aria-current]").offsetHeight)).toBe(25);

  // Two steps come before the page has heard of the first one's scrolling, as on a busy machine.
  await window.run(() => {
    const zoomOut = () => document.querySelector("[aria-label^='Zoom out']").click();
    zoomOut();
    queueMicrotask(zoomOut);
  });
  const line = () => document.querySelector(".diff-line.added[aria-current]")?.offsetHeight === 20;
  await window.until("the same line, at its usual size", () => window.run(line));
});
