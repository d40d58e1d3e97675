// Tasks in the states that the sample project never reaches by itself.

import { status } from "./agents.ts";

const saying = (fields, text) => status(`${fields}:msg=${Buffer.from(text).toString("base64")}`);

const INDEX = `export function index(trees: Tree[]) {
  const sorted = trees.toSorted((left, right) => left.name.localeCompare(right.name));
  return sorted.map(({ name, slug }) => \`- [\${name}](trees/\${slug}.md)\`).join("\\n");
}`;
const LINKS = `echo "Checking 49 pages"; echo "trees/oak.md:7: no such page: acorn.md"; echo "1 broken link"; exit 1`;

/** Lands a task by pull request, through a local remote and a stand-in for `gh`. */
async function pullRequest(world) {
  world.write(
    `${world.bin}/gh`,
    `#!/bin/sh\n[ "$1" = api ] && echo '{"data":{"repository":{"p7":{"state":"OPEN"}}}}' || echo https://example.com/guide/pull/7\n`,
    0o755,
  );
  world.git("clone", "-q", "--bare", ".", `${world.root}/remote.git`);
  world.git("remote", "add", "origin", `${world.root}/remote.git`);
  world.agent("licenser", "echo CC0 >LICENSE");
  await world.text("config", "project.land", "pull_request");
  const task = await world.task("Add a licence", "licenser", "--follow");
  await world.text("config", "project.land", "squash");
  await world.text("approve", task.id, "--follow");
}

export async function addTroubles(world) {
  await pullRequest(world);
  const busy = (script) => `${status("working")}; ${script}; read`;
  world.agent("crasher", `echo "error: the map server refused the key"; exit 3`);
  world.agent("linker", `echo "See [acorn](acorn.md)." >>links.md; echo "Linked the pages."`);
  world.agent("indexer", `cat >index.ts <<'END'\n${INDEX}\nEND\ncoppice report --summary "Sorts the trees by name."`);
  world.agent("sleeper", busy(`echo "Reading the glossary"`), "interactive");
  const asks = saying("blocked:kind=permission", "Run npm install sharp?");
  world.agent("careful", busy(`echo "Run npm install sharp? (y/n)"; ${asks}`), "interactive");
  const limited = saying("error", "429 Too many requests");
  world.agent("limited", busy(`echo "API error: 429 Too many requests"; ${limited}`), "interactive");
  world.write(`${world.bin}/check-links`, `#!/bin/sh\n${LINKS}\n`, 0o755);
  world.config("rate_limit_wait_s = 1800");

  const start = async (title, agent, reached, ...more) =>
    world.untilTask(await world.task(title, agent, ...more), reached);
  const [stopped, careful] = await Promise.all([
    start("Write a glossary", "sleeper", { activity: "working" }),
    start("Resize the photos", "careful", { activity: "permission" }),
    start("Translate to French", "limited", { activity: "rate_limited" }),
    start("Draw range maps", "crasher", { state: "failed" }),
    start("Link related pages", "linker", { state: "failed" }, "--check", "check-links trees"),
    start("Build the index", "indexer", { state: "review" }, "--check", "wc -l index.ts"),
  ]);
  await world.text("stop", stopped.id);
  await world.text("send", careful.id, "Keep the originals in photos/full.");
}
