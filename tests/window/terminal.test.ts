import { describe, expect, test } from "vitest";
import { realCli } from "../support/clis.ts";
import { eventually, openWindow } from "../support/window.ts";
import { World } from "../support/world.ts";

/** An agent that prints `text`, and then appends every byte that it is sent to a file. */
async function recording(text) {
  const world = new World();
  const typed = world.write(`${world.root}/typed`, "");
  world.write(`${world.root}/text`, text);
  world.agent("recorder", `stty -icanon -echo -icrnl; cat "$WORLD/text"; exec cat > "$WORLD/typed"`, "interactive");
  await world.task("Recorder", "recorder");
  return { world, typed: () => world.read(typed) };
}

/** Where `text` is drawn, in the page's pixels. */
const placeOf = (window, text) =>
  window.run((text) => {
    const walker = document.createTreeWalker(document.querySelector(".xterm-rows"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(text));
    const [node, range] = [walker.currentNode, document.createRange()];
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    const { x, y, height } = range.getBoundingClientRect();
    return { x, y: y + height / 2, colour: getComputedStyle(node.parentElement).color };
  }, text);

const pointAt = (window, { x, y }) => window.xdotool("mousemove", `${Math.round(x) + 3}`, `${Math.round(y)}`);

test("earlier output is in the scrollback, and can be searched; colours and widths are true", async () => {
  const lines = Array.from({ length: 300 }, (_, index) => (index % 100 === 7 ? `needle ${index}` : `hay ${index}`));
  const { world } = await recording(`${lines.join("\n")}\n\x1b[38;2;12;200;99mtrue\x1b[m\n日本🌳A\n123456B\n`);
  await (await world.attach((await world.json("list"))[0])).shows("123456B");
  const window = await openWindow(world);
  await window.terminalShows("123456B");
  await window.terminalFits();
  await window.terminalShows("123456B");
  expect((await placeOf(window, "true")).colour).toBe("rgb(12, 200, 99)");
  expect(Math.abs((await placeOf(window, "A")).x - (await placeOf(window, "B")).x)).toBeLessThan(2);
  // Lines join only if the window's own font was accepted, and cells are whole pixels.
  const cells = await window.run(() => [...document.fonts].find(({ family }) => family === "TerminalCells").status);
  expect(cells).toBe("loaded");
  expect((await placeOf(window, "B")).x - (await placeOf(window, "123456")).x).toBeCloseTo(48, 1);

  await window.focusTerminal();
  await window.press("Control+Shift+f");
  await window.sees("", ".find :focus");
  await window.type("needle");
  await window.sees("3 of 3", ".find");
  await window.press("Enter", "Enter");
  await window.sees("1 of 3", ".find");
  await window.terminalShows("needle 7");
  await window.press("Escape");
  await window.sees("", ".xterm :focus");
});

test("composed text arrives once, a click is reported, and Ctrl-click opens a link outside", async () => {
  const { world, typed } = await recording("see https://example.com/docs now\nclick here\n\x1b[?1000h\x1b[?1006h");
  world.write(`${world.bin}/xdg-open`, `#!/bin/sh\necho "$1" > "$WORLD/opened"\n`, 0o755);
  const window = await openWindow(world);
  await window.terminalFits();
  await window.terminalShows("click here");
  window.xdotool("windowfocus", "--sync", window.xdotool("search", "--onlyvisible", "--name", "shop"));
  await window.sees("", "[data-standing=live]");
  await window.press("Enter");
  await window.sees("", ".xterm :focus");

  // GTK's own input method composes both of these, with the events that any other would send.
  window.xdotool("key", "--delay", "60", "a", "dead_acute", "e", "ctrl+shift+u", "6", "5", "e", "5", "space", "z");
  await window.until("the last key", () => typed().endsWith("z"));
  expect(typed()).toBe("aé日z");

  pointAt(window, await placeOf(window, "here"));
  window.xdotool("click", "1");
  await window.until("the click", () => typed().endsWith("m"));
  expect(typed()).toBe("aé日z\x1b[<0;7;2M\x1b[<0;7;2m");

  pointAt(window, await placeOf(window, "example"));
  await window.sees("", ".xterm-cursor-pointer");
  window.xdotool("keydown", "ctrl", "click", "1", "keyup", "ctrl");
  expect(await eventually("the link", () => world.read(`${world.root}/opened`))).toBe("https://example.com/docs\n");
});

test("the latest line of a full screen is in view in a small tile, and after the agent has ended", async () => {
  const world = new World();
  world.agent("long", `seq 200; printf '%119s' 'last words'; read; exit 1`, "interactive");
  const [task] = await Promise.all([world.task("One", "long"), world.task("Two", "long")]);
  await world.untilTask(task, { alive: true });
  const window = await openWindow(world, { size: [1024, 700] });
  const inView = (text) =>
    window.until(`“${text}” to be in view`, async () => {
      const { x, y } = await placeOf(window, text);
      return window.run((x, y) => document.elementFromPoint(x, y)?.matches(".xterm-screen"), x, y);
    });
  await window.click("Grid");
  await window.sees("", ".tile [data-standing=live]");
  await inView("words");

  await world.text("stop", task.id);
  await window.resize(1024, 560);
  await window.click("One");
  await window.sees("", ".screen:not(.tile-screen)[data-standing=ended]");
  await inView("200");
});

describe.each(["claude", "codex"])("the real %s", (name) => {
  test("is drawn as its holder sees it, and takes a two-line prompt typed in the window", async () => {
    const { world, model } = await realCli(name);
    const greeting = "# Hello 日本 🌳\n\n| Tree | Height |\n|---|---|\n| Oak | 40 m |\n\n```js\nconst a = 1;\n```";
    const hasBoth = ({ body }) => JSON.stringify(body).includes("first line\\nsecond line");
    // The report keeps Coppice from nudging an idle agent in the middle of the test.
    model.on("Greet", { mcp: "report", args: {} }, (turn) => ({ say: hasBoth(turn) ? "Heard both." : greeting }));
    const task = await world.json("new", "Talk", "--prompt", "Greet me");
    const window = await openWindow(world, { dark: true });
    await world.untilTask(task, { activity: "idle" });
    await window.terminalShows("Oak");

    await window.focusTerminal();
    await window.type("first line");
    await window.terminalShows("first line");
    await window.press("Shift+Enter");
    await window.type("second line");
    await window.terminalShows("second line");
    // Codex takes an Enter that closely follows another key for part of a paste, so presses are spaced.
    let pressed = Date.now();
    await window.until("the reply", async () => {
      if (Date.now() - pressed > 1000) {
        await window.press("Enter");
        pressed = Date.now();
      }
      return model.turns.some(hasBoth);
    });
    await window.terminalShows("Heard both.");

    const squeeze = (text) => text.replace(/\s+/g, " ").trim();
    await window.until("the window to show the holder's screen", async () => {
      const { text } = await world.api("read", { task: task.id, what: "screen" });
      const shown = squeeze((await window.texts(".xterm-rows > div")).join(" "));
      return shown.includes("Heard both.") && squeeze(text).endsWith(shown);
    });
    if (process.env.COPPICE_SHOTS) await window.screenshot(`${process.env.COPPICE_SHOTS}/${name}.png`);
  });
});
