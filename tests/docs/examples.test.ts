// Runs the examples that are in the manual's pages, and looks at what they leave behind.

import { expect, test } from "vitest";
import { inState } from "../support/agents.ts";
import { Forge } from "../support/forges.ts";
import { World } from "../support/world.ts";
import { blocksOf, MANUAL, textOf } from "./pages.ts";
import { follow, setUpShop } from "./reader.ts";

/** Its examples need a cluster, so tests/cluster runs them. */
const KUBERNETES = "docs/kubernetes.md";

/** Waits for the work to end, and compares the tasks' states in alphabetical order. */
async function expectStates(world, ...states) {
  await world.text("wait");
  const stateOf = (task) => (task.reverted ? "reverted" : task.state);
  expect((await world.json("list")).map(stateOf).sort()).toEqual(states);
}

const subjects = (world) => world.git("log", "--format=%s").split("\n");

/** What must be true once a page's examples have run, beyond each command's success. */
const OUTCOMES = {
  async "README.md"(world, printed) {
    await expectStates(world, "landed", "landed");
    expect(printed["coppice answer"]).toContain("Which wording");
    expect(subjects(world).sort()).toEqual(["1 Empty cart", "2 Low stock", "Start"]);
    // The plan that the reader writes further down, under the name that the README gives its task.
    await world.text("run", "plans/");
    expect(await world.json("show", "3-free-shipping")).toMatchObject({ plan: "plans/3-free-shipping.md" });
  },
  async "docs/agents.md"(world, printed) {
    await expectStates(world, "review", "review");
    expect(printed["coppice call cart 'And its tests?' --quiet"]).toBe("Did as asked.\n");
  },
  "docs/architecture.md": (_, printed) =>
    expect(printed["coppice log 1-empty-cart"]).toMatch(/created.*started.*submitted.*approved.*landed/s),
  "docs/backlogs.md": (world) => expectStates(world, "review", "review"),
  "docs/coming-from.md": (world) => expectStates(world, "done", "done", "done", "review"),
  async "docs/composing.md"(world) {
    await expectStates(world, "done", "done", "done", "review");
    expect((await world.json("review"))[0].submission.stat.files).toBe(3);
  },
  async "docs/configuration.md"(world, printed) {
    expect(world.read(`${world.home}/config.toml`)).not.toContain("max_agents");
    const checks = JSON.parse(printed["coppice list --json"]).map((task) => task.submission.check);
    expect(checks).toMatchObject(Array(2).fill({ command: "npm test", passed: true }));
  },
  async "docs/coordinators.md"(world) {
    const { batches } = await world.api("overview");
    expect(batches[0].slots.limit).toBe(2);
    const inReview = await world.until(({ tasks }) => {
      const found = inState(tasks, "review");
      return found.length === 5 && found;
    });
    expect(inReview.filter((task) => task.parent)).toHaveLength(3);
  },
  "docs/day.md": (world) => expectStates(world, "landed", "reverted", "review"),
  async "docs/landing.md"(world) {
    await expectStates(world, "landed", "reverted");
    expect(subjects(world)).toHaveLength(4);
  },
  "docs/pipelines.md": (world) => expectStates(world, "done", "done", "review"),
  async "docs/plans.md"(world) {
    const { tasks } = await world.until((now) => inState(now.tasks, "review").length === 2 && now);
    expect(tasks[2]).toMatchObject({ state: "queued", after: [tasks[0].id, tasks[1].id] });
  },
  "docs/platforms.md": (_, printed) => expect(printed["coppice doctor"]).toMatch(/checks.*confined by/),
  "docs/pull-requests.md": (world) => expectStates(world, "proposed", "review"),
  async "docs/review.md"(world, printed) {
    await expectStates(world, "landed", "review");
    expect(printed["coppice diff 1-empty-cart --since-last"].match(/^\+\/\//gm)).toHaveLength(1);
  },
  async "docs/sandboxes.md"(world) {
    expect(await world.json("list")).toMatchObject(Array(2).fill({ state: "review", sandbox: "unattended" }));
  },
  async "docs/security.md"(world) {
    expect(await world.json("list")).toMatchObject([{ state: "review", sandbox: "unattended" }]);
  },
  "docs/terms.md": (_, printed) =>
    expect(printed["coppice show 1-empty-cart"]).toMatch(/state.*batch.*worktree.*submission/s),
  "docs/troubleshooting.md": (world, printed) => expect(printed["coppice engine status"]).toContain(world.home),
  async "docs/web.md"(_, printed) {
    const [link] = printed["coppice web"].match(/http:\/\/127\.0\.0\.1:7420\/#\S+/);
    expect(await (await fetch(link)).text()).toContain("<title>Coppice");
  },
  async "docs/worktrees.md"(world) {
    await expectStates(world, "review", "review");
    expect(world.read(`${world.root}/count-npm`)).not.toBe("");
  },
};

/** A shop whose `origin` is on a scripted GitHub. */
async function shopOnGitHub() {
  const { world, forge } = await Forge.start("github");
  const remotes = world.read(".git/config");
  await setUpShop(world);
  world.write(".git/config", remotes);
  world.git("push", "-q", "--force", forge.bare(), "main");
  return world;
}

async function shop() {
  const world = new World();
  await setUpShop(world);
  return world;
}

test.each(MANUAL.filter((page) => page !== KUBERNETES))("the examples of %s run", async (page) => {
  const world = await (page === "docs/pull-requests.md" ? shopOnGitHub() : shop());
  const printed = await follow(world, blocksOf(textOf(page)));
  expect(Object.keys(printed)).not.toEqual([]);
  await OUTCOMES[page]?.(world, printed);
});

test("every outcome above belongs to a page", () => {
  expect(MANUAL).toEqual(expect.arrayContaining(Object.keys(OUTCOMES)));
});
