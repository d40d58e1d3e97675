import { expect, test } from "vitest";
import { button, openChromium, openDevice, PHONE, sees, serve, tunnelTo } from "../support/browser.ts";
import { World } from "../support/world.ts";

test("a dropped connection loses no draft, repeats no action and sends none late", async () => {
  const world = new World();
  world.agent("asker", `echo Asking; coppice ask "Which rows?" >"$WORLD/answer"; echo Answered; cat`, "interactive");
  const task = await world.task("Export", "asker");
  await world.until(({ inbox }) => inbox.length === 1);
  const server = await serve(world);
  const tunnel = await tunnelTo(server.port);
  const origin = `http://127.0.0.1:${tunnel.port}`;
  const first = await openDevice(await openChromium(world), PHONE, `${origin}/#${server.key}`);
  const reconnecting = (page) => page.getByText("Reconnecting to Coppice. Agents keep working.");
  const answer = (page) => page.getByRole("textbox", { name: /answer/i });

  await button(first, /^Inbox/).tap();
  await answer(first).fill("Only this");
  tunnel.cut();
  await reconnecting(first).waitFor();
  await answer(first).pressSequentially(" year's");
  await button(first, /^Answer/).tap();
  await sees(first, "Nothing was sent");
  tunnel.restore();
  await reconnecting(first).waitFor({ state: "hidden" });
  expect(await answer(first).inputValue()).toBe("Only this year's");

  await answer(first).pressSequentially(" rows");
  await first.close();
  const page = await first.context().newPage();
  const sent = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(String(payload))));
  await page.goto(origin);
  expect(await answer(page).inputValue()).toBe("Only this year's rows");
  expect((await world.api("overview")).inbox).toHaveLength(1);
  await button(page, /^Answer/).tap();
  await sees(page, "Nothing needs you");
  await (await world.attach(task)).shows("Answered");
  expect(world.read(`${world.root}/answer`)).toBe("Only this year's rows\n");

  // A message is the test, since the engine has no other reason to refuse a second one.
  await button(page, "Tasks").tap();
  await page.getByRole("treeitem", { name: "Export" }).tap();
  await page.getByRole("tab", { name: "Messages" }).tap();
  const field = page.getByRole("textbox", { name: "Message" });
  await field.fill("Add a header row");
  const copies = async () =>
    (await world.api("task", { task: task.id })).messages.filter(({ text }) => text === "Add a header row");
  tunnel.loseReplies();
  await button(page, /^Send$/).tap();
  await world.until(async () => (await copies()).length > 0);
  tunnel.cut();
  await reconnecting(page).waitFor();
  expect(await field.inputValue()).toBe("Add a header row");
  tunnel.restore();
  await page.waitForFunction((field) => field.value === "", await field.elementHandle());
  expect(sent.filter((frame) => frame.includes("Add a header row")).length).toBeGreaterThan(1);
  expect(await copies()).toHaveLength(1);

  await page.getByRole("tab", { name: "Terminal" }).tap();
  await sees(page, "Answered", "[data-standing=live]");
  tunnel.cut();
  await reconnecting(page).waitFor();
  (await world.attach(task)).type("While away\r");
  tunnel.restore();
  await sees(page, "While away", "[data-standing=live]");

  await world.killEngine();
  await world.untilTask(task, { alive: true });
  (await world.attach(task)).type("After a crash\r");
  await sees(page, "After a crash", "[data-standing=live]");
  expect(first.faults).toEqual([]);
});
