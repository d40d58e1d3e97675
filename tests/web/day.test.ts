import { expect, test } from "vitest";
import { button, DESK, openChromium, openDevice, PHONE, sees, serve } from "../support/browser.ts";
import { discomforts, seriousFindings } from "../support/browser-checks.ts";
import { World } from "../support/world.ts";

const price = (rate) =>
  `// ${"A comment that is wider than any phone. ".repeat(3)}\nexport const total = (net: number) => net * ${rate};\n`;

test.each([
  ["a desk", DESK],
  ["a phone", PHONE],
])("on %s: catch up, answer, comment, approve and type in a terminal", async (_, size) => {
  const isPhone = size === PHONE;
  const world = new World();
  world.commit({ "src/price.ts": price(1) });
  world.write(`${world.root}/first`, price(1.5));
  world.write(`${world.root}/second`, price(1.2));
  world.agent(
    "writer",
    `if grep -q "Tax is 20%" "$1"; then cp "$WORLD/second" src/price.ts; exit; fi
    coppice ask "Do prices include tax?" --option Yes --option No >"$WORLD/answer"
    cp "$WORLD/first" src/price.ts; echo "Prices include tax." >>README.md`,
  );
  world.agent(
    "sizer",
    `echo "Began at $(stty size)"; while read -r word; do echo "$word at $(stty size)."; done`,
    "interactive",
  );
  const task = await world.task("Add tax", "writer");
  await world.task("Measure", "sizer");
  await world.until(({ inbox }) => inbox.length === 1);
  const page = await openDevice(await openChromium(world), size, (await serve(world)).url);
  const press = (target) => (isPhone ? target.tap() : target.click());
  const go = (view) => press(button(page.getByRole("navigation", { name: "Views" }), view));
  /** `action` is the thing to press next, which a thumb must reach. */
  async function isComfortable(action) {
    await action?.waitFor();
    if (!isPhone) return;
    expect(await discomforts(page)).toEqual([]);
    expect(await seriousFindings(page)).toEqual([]);
    if (action) expect((await action.boundingBox()).y).toBeGreaterThan(size.viewport.height / 2);
  }

  await go("Home");
  await sees(page, "Do prices include tax?", ".home-row");
  await isComfortable();
  expect(await page.title()).toBe("(1) shop – Coppice");
  await go("Inbox");
  await isComfortable(button(page, /^Yes/));
  await press(button(page, /^Yes/));
  await world.untilTask(task, { state: "review" });
  expect(world.read(`${world.root}/answer`)).toBe("Yes\n");

  await go("Review");
  await sees(page, "const", ".diff-line.added .syntax-keyword");
  await isComfortable(button(page, /^Approve/));
  await press(button(page, "Comment on new line 2 of src/price.ts"));
  await page.getByLabel("Line comment").fill("Tax is 20%");
  await isComfortable();
  await press(button(page, "Save"));
  await sees(page, "not sent yet", ".diff-comment");
  await press(button(page, "Request changes"));
  await isComfortable(button(page, "Send back"));
  await press(button(page, "Send back"));
  await sees(page, "1.2", ".diff-line.added");
  await isComfortable(button(page, /^Approve/));
  await press(button(page, /^Approve/));
  await isComfortable(button(page, "Undo"));
  await world.untilTask(task, { state: "landed" });
  expect(world.read("src/price.ts")).toBe(price(1.2));

  const sent = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(String(payload))));
  await go(isPhone ? "Tasks" : "Home");
  await press(page.getByRole("treeitem", { name: "Measure" }));
  await press(page.getByRole("tab", { name: "Terminal" }));
  await sees(page, /Began at \d+ \d+/, "[data-standing=live]");
  const screen = page.locator(".xterm-rows");
  const [, rows, columns] = /Began at (\d+) (\d+)/.exec(await screen.innerText());
  if (!isPhone)
    await page.waitForFunction((rows) => document.querySelector(".xterm-rows").children.length !== rows, Number(rows));
  await press(page.locator(".screen-host"));
  await page.keyboard.type("Größe\n");
  await sees(page, /Größe at \d+ \d+\./, ".xterm-rows");
  expect((await screen.innerText()).includes(`Größe at ${rows} ${columns}.`)).toBe(isPhone);
  expect(sent.some((frame) => frame.includes("resize"))).toBe(!isPhone);
  expect(page.faults).toEqual([]);
});
