import { expect, test } from "vitest";
import { button, DESK, openChromium, openDevice, PHONE, sees, serve, TUNNEL_NAME } from "../support/browser.ts";
import { World } from "../support/world.ts";

test("a desk pairs a phone through a tunnel's name, and revoking it ends its open sockets", async () => {
  const world = new World();
  world.agent("idler", "echo Idling; cat", "interactive");
  await world.task("Idle", "idler");
  const server = await serve(world);
  const browser = await openChromium(world);
  const tunnel = `http://${TUNNEL_NAME}:${server.port}`;

  const desk = await openDevice(browser, DESK, server.origin);
  await sees(desk, "Pair this browser");
  await desk.goto(server.url);
  await sees(desk, "Idle", "[role=treeitem]");
  expect(desk.url()).toBe(`${server.origin}/`);
  // A link with a wrong key does not cost the browser its own.
  await desk.goto("about:blank");
  await desk.goto(`${server.origin}/#${"0".repeat(64)}`);
  await sees(desk, "Idle", "[role=treeitem]");
  expect(await desk.context().cookies()).toEqual([]);

  await button(desk, "Settings").click();
  await desk.getByRole("tab", { name: "Devices" }).click();
  await desk.getByLabel("New host name").fill(`${tunnel}/`);
  await button(desk, "Add the host name").click();
  await button(desk, `Remove ${TUNNEL_NAME}:${server.port}`).waitFor();
  await desk.getByLabel("Notify command").fill("true 'Title: {title}'");
  await desk.keyboard.press("Enter");
  await sees(desk, "Saved", ".setting");
  expect((await world.api("settings")).notify).toEqual(["true", "Title: {title}"]);
  async function invite(name) {
    await button(desk, "Pair a device").click();
    await desk.getByLabel("Name of the device").fill(name);
    await button(desk, "Show the code").click();
    await desk.getByRole("img", { name: "QR code" }).waitFor();
    return desk.getByLabel("Pairing link").inputValue();
  }

  const unused = await invite("Tablet");
  await desk.keyboard.press("Escape");
  await sees(desk, "The link was not used");
  const phone = await openDevice(browser, PHONE, unused);
  await sees(phone, "Pair this browser");
  await phone.getByLabel("Pairing link").fill(unused);
  await button(phone, "Pair").tap();
  await sees(phone, "That link no longer works");

  const link = await invite("My phone");
  expect(link.split("#")[0]).toBe(`${tunnel}/`);
  const addresses = [];
  const sockets = [];
  phone.on("request", (request) => addresses.push(request.url()));
  phone.on("websocket", (socket) => sockets.push(socket));
  await phone.getByLabel("Pairing link").fill(link);
  await button(phone, "Pair").tap();
  await sees(desk, "My phone is paired");
  await desk.keyboard.press("Escape");
  await sees(desk, /My phone.*Last seen/, ".device");
  await button(phone, "Tasks").tap();
  await phone.getByRole("treeitem", { name: "Idle" }).tap();
  await sees(phone, "Idling", ".xterm-rows");
  addresses.push(...sockets.map((socket) => socket.url()));
  expect(addresses.filter((address) => address.includes(link.split("#")[1]))).toEqual([]);

  // These two are not the page's, so only the server can close them.
  await phone.evaluate(
    async ([key, source]) => {
      const open = (path) => new WebSocket(`ws://${location.host}/api/${path}`, ["coppice", `key.${key}`]);
      const both = [open("socket"), open("terminal")];
      both[1].onopen = () => both[1].send(JSON.stringify(source));
      await Promise.all(both.map((socket) => new Promise((resolve) => (socket.onmessage = resolve))));
      window.bothClosed = Promise.all(both.map((socket) => new Promise((resolve) => (socket.onclose = resolve))));
    },
    [link.split("#")[1], { task: (await world.json("list"))[0].id, repo: world.repo, shell: false }],
  );
  await button(desk, "Revoke My phone").click();
  await button(desk, /^Revoke$/).click();
  await phone.evaluate(() => window.bothClosed.then(() => {}));
  await sees(phone, "Pair this browser");
  expect(await phone.locator("body").innerText()).not.toContain("Idl");
  expect((await world.api("devices")).devices).toHaveLength(1);
  expect([...desk.faults, ...phone.faults]).toEqual([]);
});
