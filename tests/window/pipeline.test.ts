import { expect, test } from "vitest";
import { gate } from "../support/agents.ts";
import { shellAgent } from "../support/compose.ts";
import { openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const MARKUP = "<img src=x>";

test("a pipeline is previewed, trusted, followed on its graph, stopped, and resumed with a larger budget", async () => {
  const world = new World();
  shellAgent(world);
  const door = gate(world);
  const steps = [
    { id: "write", prompt: "$ echo {input} >code; coppice report --cost 1" },
    { id: "test", gate: { check: "test -e fixed" }, on_fail: "fix" },
    { id: "fix", prompt: `$ ${door.wait}; touch fixed`, next: "test", retry_if: { fix: MARKUP } },
  ];
  world.commit({ ".coppice/pipelines/ship.json": JSON.stringify({ description: MARKUP, budget: 2, steps }) });
  const window = await openWindow(world);
  const live = (text) => window.sees(text, ".node[aria-current=step]");

  await window.command("Run pipeline");
  await window.sees("handler", "[aria-label=Preview] .node");
  await window.fill("Input", "hello");
  await window.click("Start the run");
  await window.sees("test -e fixed", ".trust li");
  await window.click("Trust and start");
  await window.seesNo("[role=dialog]");
  await live("fix");
  await window.sees("$1.00 of $2.00", "main header");
  await window.sees("Did not pass", ".node");
  await window.sees(MARKUP, ".edge-label");
  expect(await window.texts("main img")).toEqual([]);
  expect(await window.texts(".header [data-tone=amber]")).toEqual([]);
  expect(await seriousFindings(window)).toEqual([]);

  await window.tabTo("fix");
  await window.press("Left", "Left", "Enter");
  await window.sees("ship: write", "main h1");
  await window.click("Shell");
  await window.sees("handed on", ".empty");
  await window.click("Timeline");
  await window.click("Pipelines");
  await window.click("ship", "[role=menuitem]");

  await window.click("Stop");
  await window.sees("Stopped", "main header .tag");
  await window.click("Resume…");
  await window.fill("Total budget", "1");
  await window.sees("Give it a larger budget");
  await window.fill("Total budget", "3");
  expect(await seriousFindings(window)).toEqual([]);
  door.open();
  await window.click("Resume");
  await live("In review");
  await window.sees("$1.00 of $3.00", "main header");
  await window.sees("0 of 1 landed", ".header");
  await window.click("End", ".node-face");
  await window.sees("hello", ".diff-line");
});
