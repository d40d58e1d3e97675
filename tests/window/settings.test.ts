import { expect, test } from "vitest";
import { eventually, openWindow } from "../support/window.ts";
import { seriousFindings } from "../support/window-axe.ts";
import { World } from "../support/world.ts";

const background = (window) => window.run(() => getComputedStyle(document.body).backgroundColor);

test("settings are saved as they are edited, refused in place, and used by the next task", async () => {
  const world = new World();
  world.config("# Mine\nstart_gap_ms = 0");
  const program = world.write(`${world.root}/my tools/agent`, `#!/usr/bin/env bash\ncp "$1" told.txt\n`, 0o755);
  const window = await openWindow(world, { dark: true });
  const saved = (what, look) => window.until(what, async () => look(await world.api("settings")));
  await window.click("Settings");

  await window.fill("Setup command", "echo ready > setup.txt\n");
  await window.choose("Landing method", "rebase");
  await window.choose("Mark plans as done", "true");
  await saved("the project's settings", ({ project }) => project.setup && project.land && project.mark_done);

  await window.fill("New check", "lint");
  await window.fill("Value of the new check", "true\n");
  await saved("the named check", ({ project }) => project.checks?.lint === "true");

  await window.click("Sandboxes");
  await window.fill("New sandbox", "offline\n");
  await window.click("offline", "summary");
  await window.fill("Network mode", "host\n");
  await window.sees("automatic engine · your network", ".sandbox summary");
  await window.choose("Network", "false");
  await window.fill("Mounts", "/data:rw\n");
  await window.fill("Tools", "None\n");
  await window.fill("CPUs", "1.5\n");
  expect(await saved("the sandbox", ({ sandboxes }) => sandboxes.offline.cpus && sandboxes.offline)).toMatchObject({
    network: false,
    network_mode: "host",
    mounts: [{ host_path: "/data", readonly: false }],
    tools: [],
    cpus: 1.5,
  });
  await window.choose("Engine", "kubernetes");
  await window.fill("Namespace", "agents\n");
  await window.fill("Secrets", "keys tokens\n");
  expect(await saved("its cluster", ({ sandboxes }) => sandboxes.offline.secrets && sandboxes.offline)).toMatchObject({
    engine: "kubernetes",
    namespace: "agents",
    secrets: ["keys", "tokens"],
  });

  await window.click("Agents");
  await window.fill("Name", "mine");
  await window.choose("How it runs", "print");
  await window.fill("Program and arguments", `"${program}" {prompt_file}\n`);
  await window.choose("Default agent", "mine");
  await saved("the default agent", (now) => now.default_agent === "mine");

  await window.click("General");
  await window.fill("Max agents on this machine", "0\n");
  await window.sees("1 or more", ".setting [role=alert]");
  await window.fill("Max agents on this machine", "3\n");
  await saved("the limit", (now) => now.max_agents === 3);
  await window.fill("New pool", "gpu");
  await window.fill("Value of the new pool", "2\n");
  await saved("the pool", ({ pools }) => pools.gpu === 2);
  expect(world.read(`${world.home}/config.toml`)).toContain("# Mine");

  const dark = await background(window);
  await window.choose("Theme", "light");
  expect([dark, await background(window)]).toEqual(["rgb(17, 19, 22)", "rgb(245, 246, 245)"]);
  await eventually("the theme to be saved", () => world.read(`${world.home}/window.json`).includes('"light"'));

  const task = await world.untilTask(await world.json("new", "Try", "--prompt", "Try it"), { state: "review" });
  expect(world.read(`${task.worktree}/told.txt`)).toContain("Try it");
  expect(world.read(`${task.worktree}/setup.txt`)).toBe("ready\n");

  await window.click("Health");
  await window.sees("git", ".finding");
  await world.api("close", { task: task.id });
  await eventually("the trash to fill", async () => (await world.api("disk_use")).trash > 0);
  await window.click("Storage");
  await window.choose("Trash to clear", "0");
  await window.click("Clear");
  await window.sees("Freed");
  expect((await world.api("disk_use")).trash).toBe(0);
});

test("an agent is edited, its variables are masked and reach it, and removing it can be undone", async () => {
  const world = new World();
  world.agent("mine", `echo "$2 $TOKEN" >told.txt`);
  const window = await openWindow(world);
  const saved = (what, look) => window.until(what, async () => look((await world.api("settings")).agents.mine));
  const masking = () => window.run(() => document.querySelector("[aria-label='Value of TOKEN']").type);
  await window.click("Settings");
  await window.click("Agents");
  await window.click("mine", "summary");

  await window.fill("Extra arguments", "--fast\n");
  for (const name of ["TOKEN", "SPARE"]) {
    await window.fill("New variable", name);
    await window.fill("New value", "first\n");
    await window.sees(name, ".variable code");
  }
  expect(await masking()).toBe("password");
  await window.click("Show TOKEN");
  expect(await masking()).toBe("text");
  await window.fill("Value of TOKEN", "second\n");
  await window.click("Remove SPARE");
  await window.seesNo("[title=SPARE]");
  const edited = await saved("the edits", (mine) => mine.env.TOKEN === "second" && !mine.env.SPARE && mine);

  await window.click("Remove my settings");
  await window.seesNo(".agent[aria-label=mine]");
  await window.sees("Removed your settings", "[data-front=true]");
  await window.click("Undo", "[data-front=true] button");
  expect(await saved("the undoing", (mine) => mine?.env.TOKEN && mine)).toEqual(edited);
  const task = await world.task("Try", "mine", "--follow");
  expect(world.read(`${task.worktree}/told.txt`)).toBe("--fast second\n");
});

test("writable paths and the leave to run unconfined are edited, and unset when they are taken back", async () => {
  const world = new World();
  world.commit({ ".coppice/project.toml": 'writable = ["/srv/shared data"]\n' });
  const window = await openWindow(world);
  const saved = (what, look) => window.until(what, async () => look((await world.api("settings")).project));
  const group = "[aria-label=Confinement]";
  const paths = ["~/test data, large", "/srv/it's here"];
  await window.click("Settings");
  await window.sees("not trusted", `${group} .writable`);
  await window.click("Trust");
  await window.sees("repository’s, trusted", `${group} .writable`);

  for (const path of paths) {
    await window.fill("New writable path", `${path}\n`);
    await window.sees(path, `${group} code`);
  }
  expect((await world.api("settings")).project.writable).toEqual(paths);
  await window.fill("New writable path", `${paths[0]}\n`);
  await window.sees("is there already", group);

  await window.choose("Setup, checks and hooks", "true");
  await saved("the leave", ({ unconfined }) => unconfined === true);
  await window.sees("with all your rights", `${group} .notice`);
  expect(await seriousFindings(window)).toEqual([]);
  await window.choose("Setup, checks and hooks", "");
  await window.seesNo(`${group} .notice`);

  await window.click(`Remove ${paths[0]}`);
  expect(await saved("one path", ({ writable }) => writable.length === 1 && writable)).toEqual([paths[1]]);
  await window.click(`Remove ${paths[1]}`);
  await saved("no paths", ({ writable }) => !writable);
  expect(world.read(`${world.home}/config.toml`)).not.toMatch(/writable|unconfined/);
});
