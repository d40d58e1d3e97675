// What each released version stored must open whole. A fixture is never changed, only added:
// `FIXTURE=0.2.0 npm test -- compatibility/stored` writes one, and needs the sqlite3 program.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import zlib from "node:zlib";
import { expect, test } from "vitest";
import { World } from "../support/world.ts";
import { makeHistory } from "./history.ts";

const FIXTURES = `${import.meta.dirname}/fixtures`;
const PLACE = "/fixture";

/** Everything that can be asked of the database alone. */
async function contents(world) {
  const json = (...args) => world.json("--repo", `${PLACE}/shop`, ...args);
  const tasks = [];
  for (const { id } of await json("list")) tasks.push(await json("show", id));
  const run = await json("pipeline", "show", tasks.find(({ purpose }) => purpose === "step").id);
  const { batches } = await world.api("overview", {}, { repo: `${PLACE}/shop` });
  return { tasks, run, batches, inbox: await json("inbox") };
}

async function write(version) {
  const [world, folder] = [new World(), `${FIXTURES}/${version}`];
  await makeHistory(world);
  await world.text("engine", "stop", "--all");
  const dump = execFileSync("sqlite3", [`${world.home}/coppice.db`, ".dump"], { encoding: "utf8" });
  const moved = `${world.root}/moved.db`;
  execFileSync("sqlite3", [moved], { input: dump.replaceAll(world.root, PLACE) });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${folder}/coppice.db.gz`, zlib.gzipSync(fs.readFileSync(moved)));
  fs.writeFileSync(`${folder}/config.toml`, world.read(`${world.home}/config.toml`).replaceAll(world.root, PLACE));
  fs.writeFileSync(`${folder}/contents.json.gz`, zlib.gzipSync(JSON.stringify(await contents(open(version)))));
}

function open(version) {
  const world = new World();
  world.config(fs.readFileSync(`${FIXTURES}/${version}/config.toml`, "utf8"));
  world.write(
    `${world.home}/coppice.db`,
    zlib.gunzipSync(fs.readFileSync(`${FIXTURES}/${version}/coppice.db.gz`)),
    0o600,
  );
  return world;
}

if (process.env.FIXTURE) test("write a fixture", () => write(process.env.FIXTURE));
else
  test.each(fs.readdirSync(FIXTURES))("what version %s stored opens whole, and work goes on", async (version) => {
    const [world, expected] = [
      open(version),
      JSON.parse(zlib.gunzipSync(fs.readFileSync(`${FIXTURES}/${version}/contents.json.gz`))),
    ];
    expect(new Set(expected.tasks.map(({ state }) => state))).toEqual(
      new Set(["landed", "review", "closed", "done", "failed", "stopped"]),
    );
    expect(await contents(world)).toMatchObject(expected);
    expect(await world.json("config")).toMatchObject({
      default_agent: "sh",
      pools: { gpu: 2 },
      sandboxes: { tight: { network: false } },
      hosts: { box: { command: ["ssh", "box"] } },
    });
    world.agent("new", "echo 1 >file");
    expect((await world.task("New", "new", "--follow")).state).toBe("review");
  });
