// What becomes of tasks when this machine, the cluster or a pod fails.

import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { inState, LISTEN, PLAN_NUMBER } from "../support/agents.ts";
import { itemOf } from "../support/clis.ts";
import { IMAGE, KUBECTL, power, startDesk, useCluster } from "../support/cluster.ts";
import { processesOf } from "../support/processes.ts";
import { World } from "../support/world.ts";

const IN_CLUSTER = ["--sandbox", "cluster"];
const untilReason = (world, task, pattern) =>
  world.until(({ tasks }) => tasks.find(({ id, reason }) => id === task.id && pattern.test(reason ?? "")));
const untilReviews = (world, count) => world.until(({ tasks }) => inState(tasks, "review").length === count && tasks);

/** Each cuts the engine off from its pods, and returns what ends that. */
const OUTAGES = {
  async "the engine is killed"(world) {
    await world.killEngine();
    return () => world.text("engine", "start");
  },
  async "the API server restarts"() {
    await power("api", "off");
    return () => power("api", "on");
  },
  // Its processes stand still, and wake to find that their connections have gone.
  async "the laptop sleeps"(world) {
    const { pid } = await world.json("engine", "status");
    const links = processesOf(world).filter(({ argv }) => argv.includes("exec"));
    expect(links).toHaveLength(1);
    for (const asleep of [pid, links[0].pid]) process.kill(asleep, "SIGSTOP");
    return () => {
      process.kill(links[0].pid, "SIGKILL");
      process.kill(pid, "SIGCONT");
    };
  },
};

test.each(Object.keys(OUTAGES))("when %s, the agent carries on, and all is picked up once", async (outage) => {
  const [world, desk] = [new World(), await startDesk()];
  const cluster = await useCluster(world);
  world.agent(
    "steady",
    `echo before; ${desk.wait("cut")}; echo during; echo early >early.txt
    coppice ask 'Which colour?' >answer.txt & ${desk.say("asked")}; wait
    ${desk.wait("cut-again")}; echo after; echo late >late.txt; ${desk.say("done")}`,
  );
  const task = await world.task("Steady", "steady", ...IN_CLUSTER);
  await desk.hears("cut");
  await world.untilTask(task, { alive: true });
  let restore = await OUTAGES[outage](world);
  desk.open("cut");
  await desk.hears("asked");
  await restore();

  const question = await itemOf(world, "question");
  expect(world.read(`${task.worktree}/early.txt`)).toBe("early\n");
  await world.text("answer", String(question.id), "Green");
  await desk.hears("cut-again");
  restore = await OUTAGES[outage](world);
  desk.open("cut-again");
  await desk.hears("done");
  await restore();

  const done = await world.untilTask(task, { state: "review" });
  expect([done.run, desk.count("cut")]).toEqual([1, 1]);
  expect(["answer", "late"].map((name) => world.git("show", `${done.branch}:${name}.txt`))).toEqual(["Green", "late"]);
  expect(world.read(`${world.home}/tasks/${task.id}/run-1/output.log`)).toBe("before\r\nduring\r\nafter\r\n");
  expect((await world.json("log", task.id)).filter(({ kind }) => kind === "asked")).toHaveLength(1);
  await cluster.untilEmpty();
});

test("a server that refuses everyone while it starts does not pause the batch", async () => {
  const world = new World();
  await useCluster(world);
  const refusal = 'Error from server (Forbidden): pods is forbidden: User "developer" cannot create resource "pods"';
  const wrapper = `#!/usr/bin/env bash
    if [[ $* == *fieldValidation=Strict\\ * ]] && mkdir "$WORLD/refused"; then echo '${refusal}' >&2; exit 1; fi
    exec ${KUBECTL} "$@"`;
  fs.renameSync(world.write(`${world.bin}/kubectl.new`, wrapper, 0o755), `${world.bin}/kubectl`);
  world.plans(1);
  world.agent("quick", "touch made");
  await world.text("run", "plans", "--agent", "quick", ...IN_CLUSTER);
  const [task] = await untilReviews(world, 1);
  expect(world.exists(`${world.root}/refused`)).toBe(true);
  expect((await world.json("log", task.id)).map(({ kind }) => kind)).not.toContain("needs_attention");
});

test("with a full quota, tasks wait and say why, and an agent that has reported makes room for its check", async () => {
  const [world, desk] = [new World(), await startDesk()];
  const cluster = await useCluster(world);
  await cluster.kubectl("create", "quota", "few", "--hard=pods=1");
  await cluster.kubectl("wait", "--for=jsonpath={.status.hard.pods}=1", "quota/few");
  world.plans(2);
  world.agent(
    "worker",
    `${PLAN_NUMBER}; ${desk.wait("go")}; echo $n >file-$n.txt; coppice report; ${LISTEN}`,
    "interactive",
  );
  await world.text("run", "plans", "--agent", "worker", "--check", "true", ...IN_CLUSTER);
  await desk.hears("go");
  const waiting = await world.until(({ tasks }) => inState(tasks, "queued").find(({ reason }) => /quota/.test(reason)));
  expect(waiting.reason).toMatch(/^waiting for a pod: the namespace's quota is full .*few.*pods=1/);
  expect(await world.json("inbox")).toEqual([]);
  desk.open("go");
  await untilReviews(world, 2);
  expect(desk.count("go")).toBe(2);
});

test("a pod that nothing can schedule is kept for its task, and is removed if the task is stopped", async () => {
  const world = new World();
  const cluster = await useCluster(world, {
    settings: 'pod_template = { spec = { nodeSelector = { pool = "new" } } }',
  });
  world.agent("quick", "hostname >made");
  const tasks = [await world.task("One", "quick", ...IN_CLUSTER), await world.task("Two", "quick", ...IN_CLUSTER)];
  for (const task of tasks)
    expect((await untilReason(world, task, /nothing can schedule.*selector/)).state).toBe("queued");
  // The second waits behind the first, without asking for a pod of its own.
  expect(await cluster.pods()).toHaveLength(1);
  const dropped = await cluster.podOf(tasks[0]);
  await world.text("stop", tasks[0].id);
  await cluster.kubectl("wait", "--for=delete", `pod/${dropped.metadata.name}`);
  const kept = await world.until(() => cluster.podOf(tasks[1]));

  await cluster.kubectl("label", "node", "node1", "pool=new");
  const { branch } = await world.untilTask(tasks[1], { state: "review" });
  expect(world.git("show", `${branch}:made`)).toBe(kept.metadata.name);
  await cluster.untilEmpty();
});

test.each([
  ["the image cannot be pulled", /lab.invalid\/agnet:1 cannot be pulled/],
  ["the sign-in has expired", /sign-in to the cluster has expired/],
])("when %s, the batch pauses with one inbox item, and goes on once that is put right", async (trouble, words) => {
  const world = new World();
  const isImage = trouble.includes("image");
  const cluster = await useCluster(world, { name: isImage ? "lab.invalid/agnet:1" : IMAGE });
  if (!isImage) cluster.signIn("expired");
  world.plans(4);
  world.agent("worker", `${PLAN_NUMBER}; echo $n >file-$n.txt`);
  await world.text("run", "plans", "--agent", "worker", "--max-parallel", "3", ...IN_CLUSTER);
  const { inbox, batches } = await world.until(
    (all) => inState(all.tasks, "queued").length === 4 && all.inbox.length > 0 && all,
  );
  expect(inbox).toMatchObject([{ kind: "paused", text: expect.stringMatching(words) }]);
  expect(batches[0].slots.paused).toBe(true);

  if (isImage) {
    cluster.correct("agnet", "agent");
  } else {
    // The engine that paused the batch is not the one that sees the trouble pass.
    await world.killEngine();
    cluster.signIn();
  }
  await untilReviews(world, 4);
  expect((await world.json("inbox")).filter(({ kind }) => kind !== "review")).toEqual([]);
  await cluster.untilEmpty();
});

test("an image that lacks the agent pauses a batch that has started all at once, with one inbox item", async () => {
  const world = new World();
  await useCluster(world);
  world.plans(8);
  world.config('[agents.absent]\ncommand = ["node", "{prompt_file}"]\nmode = "print"');
  await world.text("run", "plans", "--agent", "absent", "--max-parallel", "8", ...IN_CLUSTER);
  const { inbox } = await world.until(
    (all) => all.inbox.length > 0 && inState(all.tasks, "running").length === 0 && all,
  );
  expect(inbox).toMatchObject([{ kind: "paused", text: expect.stringMatching(/image probably lacks.*node/s) }]);
});

test("a sign-in that expires under a running agent loses nothing, even if the task is stopped meanwhile", async () => {
  const [world, desk] = [new World(), await startDesk()];
  const cluster = await useCluster(world);
  world.agent("steady", `${desk.wait("cut")}; echo kept >kept.txt; ${desk.wait("never")}`);
  const task = await world.task("Steady", "steady", ...IN_CLUSTER);
  await desk.hears("cut");
  cluster.signIn("expired");
  process.kill(processesOf(world).find(({ argv }) => argv.includes("exec")).pid, "SIGKILL");
  await world.until(({ inbox }) => inbox.some(({ text }) => /sign-in/.test(text)));
  desk.open("cut");
  await desk.hears("never");
  const stopping = world.run(["stop", task.id]);
  await world.untilTask(task, { state: "stopped", alive: true });

  cluster.signIn();
  await stopping;
  await world.untilTask(task, { alive: false });
  expect(world.read(`${task.worktree}/kept.txt`)).toBe("kept\n");
  await world.until(({ inbox }) => inbox.length === 0);
  await cluster.untilEmpty();
});

/** An agent that leaves a file, a commit and a note in its home, and finishes in the run that finds them. */
function survivor(world, desk) {
  world.agent(
    "survivor",
    `if test -f one; then cp ~/memory memory; git log --format=%s -1 >last-commit; exit; fi
    echo one >one; git add one; git commit -qm One; echo remembered >~/memory; ${desk.wait("$COPPICE_TASK")}; echo two >two; ${desk.wait("never")}`,
  );
}

test("an evicted pod's work is fetched as it goes, and its task says so and resumes", async () => {
  const [world, desk] = [new World(), await startDesk()];
  const cluster = await useCluster(world);
  survivor(world, desk);
  const task = await world.task("Survive", "survivor", ...IN_CLUSTER);
  desk.open(task.id);
  await desk.hears("never");
  await cluster.evict(await cluster.podOf(task));

  const done = await world.untilTask(task, { state: "review" });
  const files = ["two", "memory", "last-commit"].map((name) => world.git("show", `${done.branch}:${name}`));
  expect([done.run, ...files]).toEqual([2, "two", "remembered", "One"]);
  expect((await itemOf(world, "notice")).text).toMatch(/pod was evicted.*last checkpoint.* \d+ s old/);
  await cluster.untilEmpty();
});

test("a task on a dead node is not started again until the node is back, or until it is stopped and resumed", async () => {
  const [world, desk] = [new World(), await startDesk()];
  const onNode2 = 'pod_template = { spec = { nodeSelector = { "kubernetes.io/hostname" = "node2" } } }';
  const cluster = await useCluster(world, { settings: onNode2 });
  survivor(world, desk);
  const tasks = [
    await world.task("Waits", "survivor", ...IN_CLUSTER),
    await world.task("Moves", "survivor", ...IN_CLUSTER),
  ];
  for (const task of tasks) {
    await desk.hears(task.id);
    await world.untilTask(task, { alive: true });
    expect(await world.text("diff", task.id)).toContain("+one");
  }
  let isOff = true;
  onTestFinished(async () => void (isOff && (await power("node2", "on"))));
  await power("node2", "off");
  cluster.correct(onNode2, "");

  for (const task of tasks)
    expect(await untilReason(world, task, /unreachable.*node2/)).toMatchObject({ state: "running", run: 1 });
  await world.until(({ inbox }) => inbox.filter(({ text }) => /unreachable.*stop the task/.test(text)).length === 2);
  await world.text("stop", tasks[1].id);
  await world.text("resume", tasks[1].id);
  await world.untilTask(tasks[1], { state: "review" });
  expect(await world.json("show", tasks[0].id)).toMatchObject({ state: "running", run: 1 });

  isOff = false;
  await power("node2", "on");
  for (const task of await untilReviews(world, 2))
    expect([task.run, world.git("show", `${task.branch}:memory`)]).toEqual([2, "remembered"]);
  const notices = (await world.json("inbox")).filter(({ kind }) => kind !== "review");
  expect(notices.find(({ task }) => task === tasks[0].id).text).toMatch(
    /pod died with its node.*checkpoint.* \d+ (s|min) old/,
  );
  expect(notices.filter(({ text }) => /unreachable/.test(text))).toEqual([]);
  await cluster.untilEmpty();
});

test("an agent or a check that runs out of memory is reported as that, and the work is kept", async () => {
  const world = new World();
  const cluster = await useCluster(world, { settings: 'memory = "100m"' });
  const glutton = "tail /dev/zero";
  world.agent("glutton", `echo kept >kept.txt; ${glutton}`);
  world.agent("quick", "touch made");
  const agent = await world.task("Agent", "glutton", ...IN_CLUSTER);
  const check = await world.task("Check", "quick", "--check", glutton, ...IN_CLUSTER);

  const failed = await world.untilTask(agent, { state: "failed" });
  expect(failed.reason).toContain("ran out of memory (its sandbox allows 100m)");
  expect(world.read(`${failed.worktree}/kept.txt`)).toBe("kept\n");
  await world.until(({ tasks }) =>
    tasks.find(({ id, sent_back }) => id === check.id && /ran out of memory/.test(sent_back)),
  );
  await world.text("stop", check.id);
  await cluster.untilEmpty();
});
