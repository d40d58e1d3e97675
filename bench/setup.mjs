// Worktrees that need 120 MB of node_modules, against running `npm ci` in each.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { alternate, contentOf, counter, ids, inReview, inWorld, lendNpm, report, seconds, shell } from "./support.mjs";

const PACKAGES = 300;
const FILES_IN_EACH = 38;
const FILE_BYTES = 10_500;

/** Serves made-up packages until npm has them in its cache. */
async function install(world) {
  const server = http.createServer((request, reply) => {
    const name = request.url.slice(1, -".tgz".length);
    const folder = `${world.root}/packs/${name}`;
    world.write(`${folder}/package/package.json`, JSON.stringify({ name, version: "1.0.0" }));
    for (let n = 1; n < FILES_IN_EACH; n++)
      world.write(
        `${folder}/package/lib/${n % 4}/${n}.js`,
        randomBytes(FILE_BYTES / 6)
          .toString("hex")
          .repeat(3),
      );
    reply.end(execFileSync("tar", ["-cz", "-C", folder, "package"]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = (n) => [`dep${n}`, `http://127.0.0.1:${server.address().port}/dep${n}.tgz`];
  const dependencies = Object.fromEntries(Array.from({ length: PACKAGES }, (_, n) => address(n)));
  world.write("package.json", JSON.stringify({ name: "shop", dependencies }));
  world.write(".gitignore", "node_modules\n");
  await shell(world, "npm install --silent --offline=false && git add -A && git commit -qm Depend");
  server.close();
}

const coldRuns = () =>
  inWorld(1000, async (world) => {
    const runs = counter(world, "setup");
    await world.text("config", "project.setup", runs.tick);
    await world.text("approve", ...ids(await inReview(world, 20, { check: "true" })), "--follow");
    return runs.count();
  });

export default function () {
  return inWorld(1000, async (world) => {
    const installs = lendNpm(world);
    await install(world);
    await world.text("config", "project.setup", "npm ci");
    const tasks = await inReview(world, 20, { check: "test -e node_modules/dep0/package.json" });
    await world.text("approve", ...ids(tasks), "--follow");
    report(
      "Setup runs for 20 tasks from import to landed, against a setup that is not known",
      installs.count(),
      await coldRuns(),
      "",
      { figure: 3 },
    );

    world.agent("quick", 'echo up >"$WORLD/up"');
    const ready = async () => {
      fs.rmSync(`${world.root}/up`, { force: true });
      execFileSync("sync");
      const time = await seconds(() => Promise.all([world.task("Next", "quick"), contentOf(`${world.root}/up`)]));
      await world.text("wait");
      return time;
    };
    const npmCi = () => {
      fs.rmSync(`${world.repo}/node_modules`, { recursive: true });
      execFileSync("sync");
      return seconds(() => shell(world, "npm ci --silent"));
    };
    report(
      "A worktree ready with 120 MB of `node_modules`, against `npm ci`",
      ...(await alternate([ready, npmCi])),
      "s",
      0.15,
    );
  });
}
