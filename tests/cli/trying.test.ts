// What lets the human see a task's work: its server, their editor, its report's pictures, and what its agent is doing.

import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { gate, status } from "../support/agents.ts";
import { takePorts } from "../support/ports.ts";
import { contentOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { World } from "../support/world.ts";

const SERVER = `fs.writeFileSync("server.log", "started");
let wrote = "wrote";
try { fs.writeFileSync(process.env.WORLD + "/shop/leak", "") } catch { wrote = "was refused" }
http.createServer((_, reply) => reply.end(fs.readFileSync("page.txt") + " " + fs.readFileSync("installed") + wrote)).listen(process.env.PORT)`;

async function project() {
  await takePorts();
  const world = new World();
  world.commit({ ".gitignore": "installed\n", "serve.js": SERVER });
  await world.text("config", "project.setup", "echo installed >installed");
  return world;
}

const page = async ({ url }) => (await fetch(url, { headers: { connection: "close" } })).text();

test("Try it serves the submission, confined, and neither holds up its landing nor outlives it", async () => {
  const world = await project();
  const task = await submitted(world, "one", "printf first >page.txt");
  await expect(world.api("start_server", { task: task.id })).rejects.toMatchObject({
    code: "not_found",
    hint: expect.stringContaining("project.run"),
  });

  await world.text("config", "project.run", 'node -e "$(cat serve.js)"');
  const [server, again] = await Promise.all([1, 2].map(() => world.api("start_server", { task: task.id })));
  expect(again).toEqual(server);
  expect(server.url).toBe(`http://localhost:${task.port + 9}/`);
  expect(await page(server)).toBe("first installed\nwas refused");
  expect((await world.json("show", task.id)).server).toEqual(server);

  await world.api("stop_server", { task: task.id });
  await expect(page(server)).rejects.toThrow();
  await world.api("start_server", { task: task.id });
  await world.text("approve", task.id, "--follow");
  await world.untilTask(task, { state: "landed", server: null });
  await expect(page(server)).rejects.toThrow();
  expect(world.git("ls-files")).not.toContain("server.log");
  expect(world.git("worktree", "list")).not.toContain("server-");
});

test("a wrong run command and a taken port are named, and a working task's server ends with the engine", async () => {
  const world = await project();
  world.agent("slow", `printf unfinished >page.txt; echo yes >"$WORLD/wrote"; ${gate(world).wait}`);
  const task = await world.task("Slow", "slow");
  await contentOf(`${world.root}/wrote`);
  const start = () => world.api("start_server", { task: task.id });
  await world.text("config", "project.run", "nmp run dev");
  await expect(start()).rejects.toThrow(/`nmp run dev` has ended:\n.*nmp: not found/);
  await world.text("config", "project.run", "echo Local: http://localhost:5173/; sleep 1000");
  await expect(start()).rejects.toThrow("its output names port 5173");
  expect((await world.json("show", task.id)).server).toMatchObject({ is_listening: false });

  await world.text("config", "project.run", 'node -e "$(cat serve.js)"');
  const other = net.createServer((socket) => socket.destroy());
  await once(other.listen((await world.json("show", task.id)).port + 9, "127.0.0.1"), "listening");
  await expect(start()).rejects.toThrow("Another program is listening");
  await once(other.close(), "close");

  const server = await start();
  expect(await page(server)).toContain("unfinished");
  await world.text("engine", "stop");
  expect(await world.json("show", task.id)).toMatchObject({ state: "running", server: null });
  await expect(page(server)).rejects.toThrow();
});

test("the editor is given the worktree, and one that is missing or fails is named", async () => {
  const world = new World();
  const task = await submitted(world, "one", "touch file");
  const open = () => world.api("open_editor", { task: task.id });
  await expect(open()).rejects.toThrow("No editor was found");
  world.write(`${world.bin}/zed`, '#!/bin/sh\necho "$@" >"$WORLD/opened"\n', 0o755);
  await open();
  expect(world.read(`${world.root}/opened`)).toBe(`${task.worktree}\n`);
  await world.text("config", "editor", "zed --new");
  await open();
  expect(world.read(`${world.root}/opened`)).toBe(`--new ${task.worktree}\n`);
  await world.text("config", "editor", "zde");
  await expect(open()).rejects.toThrow("`zde` was not found");
  await world.text("config", "editor", '["false"]');
  await expect(open()).rejects.toThrow("failed");
});

test("a report's images are kept, and a wrong attachment refuses the report and says why", async () => {
  const world = new World();
  for (const [name, content] of Object.entries({
    "a/Shot.PNG": "one",
    "b/Shot.PNG": "two",
    "x.svg": "<svg/>",
    "empty.gif": "",
  }))
    world.write(`${world.root}/${name}`, content);
  fs.truncateSync(world.write(`${world.root}/long.webm`, ""), 11 << 20);
  const task = await submitted(
    world,
    "one",
    `touch file; cd "$WORLD"
for wrong in x.svg typo.png long.webm empty.gif; do coppice report --attach $wrong 2>>refusals; done
coppice report --attach a/Shot.PNG --attach b/Shot.PNG`,
  );
  expect(world.read(`${world.root}/refusals`)).toMatch(
    /`x.svg` is not an image.*Could not attach typo.png.*10 MiB.*`empty.gif` is empty/s,
  );
  expect((await world.json("show", task.id)).attachments).toEqual([
    { name: "2-Shot.PNG", media_type: "image/png", bytes: 3 },
    { name: "Shot.PNG", media_type: "image/png", bytes: 3 },
  ]);
  const read = (name) => world.api("attachment", { task: task.id, name });
  expect(atob(await read("2-Shot.PNG"))).toBe("two");
  await expect(read(`${world.root}/a/Shot.PNG`)).rejects.toThrow("is not an image");
});

test("an open window is told what a working agent is doing", async () => {
  const world = new World();
  const door = gate(world);
  world.agent(
    "busy",
    `${status("working")}; echo "Reading the plan"; ${door.wait}; echo "Running the tests"; ${door.wait}`,
  );
  const task = await world.task("Busy", "busy");
  onTestFinished(await world.followAsWindow());
  const { run_started_at } = await world.untilTask(task, { doing: "Reading the plan" });
  expect(run_started_at).toBeGreaterThanOrEqual(task.created_at);
  door.open();
  await world.untilTask(task, { doing: "Running the tests" });
  door.open();
  await world.untilTask(task, { state: "done", doing: null, run_started_at: null });
});
