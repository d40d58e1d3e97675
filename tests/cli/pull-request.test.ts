// The real `gh`, against a scripted GitHub on loopback.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { submitted } from "../support/tasks.ts";
import { World, which } from "../support/world.ts";

const ADDRESS = "http://github.localhost/acme/shop/pull/7";

async function scriptedGitHub() {
  const created = [];
  const repository = {
    id: "R",
    name: "shop",
    owner: { login: "acme" },
    defaultBranchRef: { name: "main" },
    viewerPermission: "WRITE",
  };
  const server = http.createServer(async (request, response) => {
    const { query, variables } = await json(request);
    let data = { repository };
    if (query.includes("createPullRequest")) {
      created.push(variables.input);
      data = { createPullRequest: { pullRequest: { id: "P", url: ADDRESS } } };
    } else if (query.includes("pullRequests")) {
      data = { repository: { pullRequests: { nodes: [] }, defaultBranchRef: { name: "main" } } };
    }
    response.setHeader("content-type", "application/json").end(JSON.stringify({ data }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { created, proxy: `http://127.0.0.1:${server.address().port}` };
}

test("an approval pushes the submission and opens a pull request, and dependants wait for its merge", async () => {
  const [world, github] = [new World(), await scriptedGitHub()];
  // gh speaks plain HTTP to this one host name.
  Object.assign(world.env, {
    GH_HOST: "github.localhost",
    GH_REPO: "acme/shop",
    GH_TOKEN: "dummy",
    HTTP_PROXY: github.proxy,
    GH_NO_UPDATE_NOTIFIER: "1",
  });
  const remote = `${world.root}/remote.git`;
  world.git("clone", "-q", "--bare", ".", remote);
  world.git("remote", "add", "origin", "http://github.localhost/acme/shop.git");
  world.git("config", "remote.origin.pushUrl", remote);
  world.commit({ "private.txt": "not pushed\n" });
  await world.text("config", "project.land", "pull_request");
  const task = await submitted(world, "feature", "touch file; coppice report --summary '--Adds a file'");
  const next = await world.task("Next", "feature", "--after", task.id);
  const before = world.git("rev-parse", "main");

  await world.fails("approve", task.id, "--follow");
  expect((await world.json("show", task.id)).reason).toContain("needs `gh`");
  fs.symlinkSync(which("gh"), `${world.bin}/gh`);
  // The remote lacks a commit of the user's that the task builds on.
  await world.fails("approve", task.id, "--follow");
  expect((await world.json("show", task.id)).reason).toContain("Pushing it would publish those too");
  expect(world.git("-C", remote, "branch", "--format=%(refname:short)")).toBe("main");
  world.git("push", "-q", "origin", "main");
  expect(await world.json("approve", task.id, "--follow")).toMatchObject([
    { state: "proposed", pull_request: ADDRESS, landed: null },
  ]);
  expect(github.created).toMatchObject([
    { title: "feature", body: "--Adds a file", baseRefName: "main", headRefName: task.branch },
  ]);
  expect(world.git("-C", remote, "rev-parse", task.branch)).toBe(task.submission.commit);
  expect([world.git("rev-parse", "main"), (await world.json("show", next.id)).state]).toEqual([before, "queued"]);

  world.git("merge", "-q", "--squash", task.branch);
  world.git("commit", "-qm", "Merged on the site");
  expect(await world.untilTask(next, { state: "done" })).toMatchObject({ base: world.git("rev-parse", "main") });
  expect(await world.json("inbox")).toEqual([]);
});
