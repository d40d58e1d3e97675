import fs from "node:fs";
import http from "node:http";
import { expect, test } from "vitest";
import { serve } from "../support/browser.ts";
import { contentOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

const SOCKETS = ["/api/socket", "/api/terminal"];

/** The reply's status, headers and text. A socket that is accepted has the status 101. */
function get(port, path, headers = {}) {
  return new Promise((resolve, reject) => {
    const request = http.get({ host: "127.0.0.1", port, path, headers, agent: false }, async (reply) => {
      const text = Buffer.concat(await reply.toArray()).toString();
      resolve({ status: reply.statusCode, headers: reply.headers, text });
    });
    request.on("error", reject).on("upgrade", (reply, socket) => {
      socket.destroy();
      resolve({ status: reply.statusCode, headers: reply.headers });
    });
  });
}

const upgrade = (key) => ({
  Connection: "Upgrade",
  Upgrade: "websocket",
  "Sec-WebSocket-Version": "13",
  "Sec-WebSocket-Key": Buffer.alloc(16, 7).toString("base64"),
  "Sec-WebSocket-Protocol": key === null ? "coppice" : `coppice, key.${key}`,
});

/** How the session and both sockets answer. */
async function statuses(port, key, headers = {}, query = "") {
  const replies = await Promise.all([
    get(port, `/api/session${query}`, { ...(key === null ? {} : { Authorization: `Bearer ${key}` }), ...headers }),
    ...SOCKETS.map((path) => get(port, path + query, { ...upgrade(key), ...headers })),
  ]);
  return replies.map(({ status }) => status);
}

const ACCEPTED = [200, 101, 101];
const NO_KEY = [401, 401, 401];
const FOREIGN = [403, 403, 403];

test("only a device's key opens the API, and no file or list holds it", async () => {
  const world = new World();
  const { port, key, errors } = await serve(world);
  expect(await statuses(port, key)).toEqual(ACCEPTED);
  expect(await statuses(port, null)).toEqual(NO_KEY);
  expect(await statuses(port, "")).toEqual(NO_KEY);
  expect(await statuses(port, key.slice(0, -1))).toEqual(NO_KEY);
  expect(await statuses(port, key.slice(0, -1) + (key.endsWith("0") ? "1" : "0"))).toEqual(NO_KEY);
  expect(await statuses(port, null, { Cookie: `key=${key}` }, `?key=${key}`)).toEqual(NO_KEY);

  const accepted = await get(port, "/api/socket", upgrade(key));
  expect(accepted.headers["sec-websocket-protocol"]).toBe("coppice");
  const page = await get(port, "/");
  expect(page.headers["content-security-policy"]).toMatch(/default-src 'none'.*script-src 'self'(;|$)/);
  expect(page.headers["set-cookie"]).toBeUndefined();

  const phone = await world.api("pair_device", { name: "Phone" });
  expect(await statuses(port, phone.key)).toEqual(ACCEPTED);
  const listed = await world.text("web", "--devices");
  expect(listed).toContain("Phone");
  const files = fs
    .readdirSync(world.home, { recursive: true })
    .filter((name) => fs.statSync(`${world.home}/${name}`).isFile());
  expect(files).toEqual(expect.arrayContaining(["engine.log", "coppice.db"]));
  for (const secret of [key, phone.key]) {
    expect(files.filter((name) => fs.readFileSync(`${world.home}/${name}`).includes(secret))).toEqual([]);
    expect(listed + errors() + page.text).not.toContain(secret);
  }

  await world.text("web", "--revoke", String(phone.device.id));
  expect(await statuses(port, phone.key)).toEqual(NO_KEY);
  expect(await statuses(port, key)).toEqual(ACCEPTED);
});

test("it serves nothing but its pages", async () => {
  const world = new World();
  const { port } = await serve(world);
  const file = world.write(`${world.root}/secret`, "Not a page");
  for (const path of [`${"/..".repeat(12)}${file}`, `/${file}`])
    expect(await get(port, path), path).toMatchObject({ status: 404 });
});

test("a foreign Host or Origin is refused even with a key, until its name is allowed", async () => {
  const world = new World();
  const { port, key, origin } = await serve(world);
  const from = (headers) => statuses(port, key, headers);
  const tunnel = { Host: "desk.test", Origin: "https://desk.test" };

  expect(await from({ Origin: origin })).toEqual(ACCEPTED);
  expect(await from({ Host: "localhost:9000", Origin: "http://localhost:9000" })).toEqual(ACCEPTED);
  expect(await from(tunnel)).toEqual(FOREIGN);
  expect(await get(port, "/", { Host: "desk.test" })).toMatchObject({ status: 403 });
  // The second is a page that an agent serves on another port.
  for (const Origin of ["https://other.test", `http://127.0.0.1:${port + 1}`, "null"])
    expect(await from({ Origin }), Origin).toEqual(FOREIGN);

  await world.api("set_setting", { key: ["web_hosts"], value: ["desk.test"] });
  expect(await from(tunnel)).toEqual(ACCEPTED);
  for (const Host of ["desk.test.other.test", "other.desk.test", "localhost.other.test"])
    expect(await from({ Host }), Host).toEqual(FOREIGN);
  expect(await from({ ...tunnel, Origin: "https://other.test" })).toEqual(FOREIGN);
});

test("a task's token is no key, and a task cannot get one", async () => {
  const world = new World();
  const { port } = await serve(world);
  const { devices } = await world.api("devices");
  const attempts = ["--port 0 --json", "--devices", `--revoke ${devices[0].id}`].flatMap((flags) =>
    ["coppice", "env -u COPPICE_TOKEN -u COPPICE_TASK coppice"].map(
      (program) => `${program} web ${flags} >>"$WORLD/said" 2>&1 && echo "${flags}" >>"$WORLD/allowed"`,
    ),
  );
  world.agent("pushy", `${attempts.join("\n")}\necho "$COPPICE_TOKEN" >"$WORLD/token"; cat`, "interactive");
  await world.task("Pushy", "pushy");
  const token = (await contentOf(`${world.root}/token`)).trim();

  expect(world.exists(`${world.root}/allowed`), world.read(`${world.root}/said`)).toBe(false);
  expect(world.read(`${world.root}/said`)).not.toContain("/#");
  expect(await statuses(port, token)).toEqual(NO_KEY);
  await expect(world.api("pair_device", { name: "Agent" }, { token })).rejects.toMatchObject({ code: "forbidden" });
  expect((await world.api("devices")).devices).toEqual(devices);
});
