import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { gate, LISTEN, status } from "../support/agents.ts";
import { contentOf, holderOf, peakMemory, processesOf } from "../support/processes.ts";
import { submitted } from "../support/tasks.ts";
import { COPPICE, needRoot, World, which } from "../support/world.ts";

function smallDisk() {
  needRoot("mount a small disk");
  const world = new World();
  fs.mkdirSync(world.home);
  execFileSync(which("mount"), ["-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", world.home]);
  onTestFinished(async () => {
    await world.run(["engine", "stop", "--all"]);
    execFileSync(which("umount"), ["--lazy", world.home]);
  });
  return world;
}

test("on a full disk requests fail clearly, and a result that arrives then counts once there is room", async () => {
  const world = smallDisk();
  const door = gate(world);
  // Its statuses fill the page that its record has, so that its exit needs a new one.
  const chatter = `for n in $(seq 20); do ${status(`working:msg=${"QUFB".repeat(100)}`)}; ${status("idle")}; done`;
  world.agent("worker", `echo 1 >file; echo up; ${door.wait}; ${chatter}; echo . >"$WORLD/ended"`);
  const task = await world.task("Job", "worker");
  await world.untilTask(task, { activity: "working" });
  expect(() => fs.writeFileSync(`${world.home}/filler`, Buffer.alloc(16 << 20))).toThrow("ENOSPC");

  expect(await world.fails("new", "More", "--prompt", "x".repeat(100_000), "--agent", "worker")).toMatch(
    /No space left on device[\s\S]*disk has space/,
  );
  door.open();
  await contentOf(`${world.root}/ended`);
  expect(await world.json("list")).toMatchObject([{ state: "running" }]);
  fs.rmSync(`${world.home}/filler`);
  expect(await world.untilTask(task, { alive: false, state: "review" })).toMatchObject({ run: 1, exit_code: 0 });
});

test("on a full disk with no engine running, the trash can be cleared", async () => {
  const world = smallDisk();
  const task = await submitted(world, "worker", "echo big >.gitignore; head -c 4000000 /dev/zero >big");
  await world.text("close", task.id);
  await world.text("engine", "stop");
  const fill = (name) =>
    expect(() => fs.writeFileSync(`${world.home}/${name}`, Buffer.alloc(16 << 20))).toThrow("ENOSPC");
  fill("filler");
  expect(await world.text("list", "--all")).toContain("worker");
  await world.text("engine", "stop");
  // Something else takes the space that was set aside, too.
  fill("more");
  const complaint = await world.fails("list");
  expect([/is full|No space left/.test(complaint), complaint.includes("aside")], complaint).toEqual([true, false]);

  fs.rmSync(`${world.home}/more`);
  await world.text("disk", "--clear-trash", "--older-than", "0");
  expect(fs.readdirSync(`${world.home}/trash`)).toEqual([]);
});

test("a database that is damaged in the middle is refused and left as it is", async () => {
  const world = new World();
  await submitted(world, "worker", "echo 1 >file");
  await world.text("engine", "stop");
  const damaged = fs.readFileSync(`${world.home}/coppice.db`).fill(0xff, 4096 * 6, 4096 * 9);
  fs.writeFileSync(`${world.home}/coppice.db`, damaged);
  expect(await world.fails("list")).toContain("It was left as it is");
  expect(fs.readFileSync(`${world.home}/coppice.db`).equals(damaged)).toBe(true);
});

test("agents carry on through an upgrade that replaces the program under their holders", async () => {
  const world = new World();
  const old = `${world.root}/old/coppice`;
  fs.cpSync(COPPICE, old);
  world.agent("worker", `echo before; ${LISTEN.replace('>>"$WORLD/heard"', ">file; coppice report")}`, "interactive");
  const started = spawnSync(old, ["new", "Job", "--prompt", "Go", "--agent", "worker", "--json"], {
    cwd: world.repo,
    env: world.env,
  });
  const task = await world.untilTask(JSON.parse(started.stdout), { activity: "idle" });
  const holder = holderOf(world, task);
  fs.rmSync(old);
  await world.text("engine", "stop");

  expect(await world.text("read", task.id)).toContain("before");
  await world.text("send", task.id, "after");
  expect(await world.untilTask(task, { state: "review" })).toMatchObject({ run: 1 });
  expect([holderOf(world, task), fs.readlinkSync(`/proc/${holder}/exe`)]).toEqual([holder, `${old} (deleted)`]);
});

test("a check whose holder is killed is run again, and is not held against the agent", async () => {
  const world = new World();
  const door = gate(world);
  world.agent("worker", "echo 1 >file");
  const task = await world.task("Job", "worker", "--check", `echo 1 >"$WORLD/checking"; head -c1 "$WORLD/gate"`);
  await contentOf(`${world.root}/checking`);
  process.kill(holderOf(world, task, "cmd"), "SIGKILL");
  door.open(2);
  expect(await world.untilTask(task, { state: "review" })).toMatchObject({
    run: 1,
    submission: { check: { passed: true } },
  });
});

test.each([
  ["300 MB of lines", "yes 'a line of output, to be repeated' | head -c 300000000"],
  ["one endless line of accents", "printf a; yes $'\\u0301' | tr -d '\\n' | head -c 40000000"],
  ["changes of status", `yes "$(${status("working")}; ${status("idle")})" | head -c 40000000`],
  ["queries whose answers it never reads", "stty -echo -icanon; yes $'\\e[6n' | head -c 20000000"],
  ["saved titles", `yes $'\\e]0;'$(head -c 100000 /dev/zero | tr '\\0' x)$'\\a\\e[22t' | head -c 200000000`],
])("an agent that prints %s grows no memory and stalls nobody", async (_, flood) => {
  const world = new World();
  world.agent("loud", `${flood}; echo . >"$WORLD/flooded"; ${gate(world).wait}`, "interactive");
  const loud = await world.task("Loud", "loud");
  await world.untilTask(loud, { alive: true });
  (await world.attach(loud)).type("x".repeat(200_000));
  await submitted(world, "quiet", "echo 1 >file");
  await contentOf(`${world.root}/flooded`);
  expect(peakMemory(holderOf(world, loud))).toBeLessThan(64);
  expect(peakMemory((await world.json("engine", "status")).pid)).toBeLessThan(96);
  expect((await world.json("disk")).logs).toBeLessThan(80 << 20);
  expect(await world.json("stop", loud.id)).toMatchObject([{ survivors: [] }]);
});

test("each limit is refused by name, under a cap on memory", async () => {
  const world = new World();
  world.agent("worker", "true");
  fs.symlinkSync(which("prlimit"), `${world.bin}/prlimit`);
  const capped = (...args) =>
    spawnSync("prlimit", ["--data=500000000", COPPICE, ...args], { cwd: world.repo, env: world.env, encoding: "utf8" });
  const json = (value) => world.write(`${world.root}/${fs.readdirSync(world.root).length}.json`, JSON.stringify(value));
  fs.truncateSync(world.write("huge/plan.md", "# Plan\n".repeat(400_000)), 2 ** 32);
  const refusals = [
    [["new", "A", "--prompt-file", "/dev/zero"], "limit of 1 MiB"],
    [["run", "huge"], "limit of 1 MiB"],
    [["spawn", json({ template: "{item}", items: Array(10_001).fill("x") })], "10,000 tasks"],
    [["spawn", "--prompt", "x", "--copies", "4000000000"], "10,000 tasks"],
    [["spawn", json({ template: "{item}".repeat(100_000), items: ["x".repeat(100_000)] })], "limit of 1 MiB"],
    [["spawn", json({ template: `{item}${"x".repeat(900_000)}`, items: Array(9000).fill("x") })], "256 MiB"],
    [["pipeline", "run", json({ steps: Array(1001).fill({ prompt: "x" }) })], "1,000 steps"],
    [["pipeline", "run", "huge/plan.md"], "16 MiB"],
  ];
  // The engine is started under the cap too.
  for (const [args, limit] of refusals)
    expect(capped(...args, "--agent", "worker").stderr, args.join(" ")).toContain(limit);
  await expect(world.api("send", { task: "x", text: "x".repeat(17 << 20) })).rejects.toThrow(/16 MiB|EPIPE|ECONNRESET/);
  expect(await world.json("list")).toEqual([]);
});

test("a token is in no command line, and in no file but the database", async () => {
  const world = new World();
  world.agent("worker", `echo "$COPPICE_TOKEN" >"$WORLD/token"; coppice show nothing; coppice mcp`, "interactive");
  const task = await world.task("Job", "worker");
  const token = (await contentOf(`${world.root}/token`)).trim();
  await (await world.attach(task)).shows("no task");
  expect(processesOf(world).filter(({ argv }) => argv.join().includes(token))).toEqual([]);
  expect(await world.text("show", task.id, "--json")).not.toContain(token);
  const files = execFileSync("grep", ["-rlF", "--devices=skip", token, world.home, world.repo], { encoding: "utf8" })
    .trim()
    .split("\n");
  expect(files.filter((file) => !file.includes("coppice.db"))).toEqual([]);
});
