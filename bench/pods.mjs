// Tasks in pods, on the tests' cluster: how long one takes to start and to finish, what a live one costs this machine,
// and how much of a large repository is sent.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { alternate, cpuNanoseconds, inWorld, load, processesOf, pss, report, seconds, shell } from "./support.mjs";

const LIVE = 49;
const MB = 1024 * 1024;
const IN_CLUSTER = ["--sandbox", "cluster"];
/** The least that the namespace admits. */
const RESTRICTED = JSON.stringify([
  {
    op: "add",
    path: "/spec/securityContext",
    value: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" } },
  },
  {
    op: "add",
    path: "/spec/containers/0/securityContext",
    value: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
  },
]);

const lab = process.env.LAB ? await load("cluster.ts") : undefined;

function inCluster(files, work) {
  return inWorld(files, async (world, cleanUp) =>
    work(world, await lab.useCluster(world, { cleanUp }), await lab.startDesk(cleanUp)),
  );
}

const job = (desk) => `${desk.wait("finish")}; echo done >done.txt`;

function withCoppice() {
  return inCluster(1000, async (world, cluster, desk) => {
    world.agent("worker", job(desk));
    await world.text("engine", "start");
    const start = await seconds(async () => {
      await world.task("Work", "worker", ...IN_CLUSTER);
      await desk.hears("finish");
    });
    const [task] = await world.json("list");
    const pod = await cluster.podOf(task);
    const isGone = cluster.kubectl("wait", "--for=delete", `pod/${pod.metadata.name}`);
    await pause(1000);
    const finish = await seconds(async () => {
      desk.open("finish");
      await Promise.all([world.untilTask(task, { state: "review" }), isGone]);
    });
    return { start, finish };
  });
}

function withKubectl() {
  return inCluster(1000, async (world, _, desk) => {
    // kubectl first learns what the server has, and keeps that for later commands.
    await shell(world, "kubectl get pods 2>/dev/null");
    const ran = shell(
      world,
      `exec >/dev/null
      kubectl run bare --image=${lab.IMAGE} --restart=Never --override-type=json --overrides='${RESTRICTED}'
      kubectl wait --for=condition=Ready pod/bare
      kubectl cp "$PWD" bare:/dev/shm/shop
      kubectl exec bare -- sh -c 'cd /dev/shm/shop; ${job(desk)}'
      kubectl cp bare:/dev/shm/shop "$WORLD/back"
      kubectl delete pod bare --force --wait=false 2>/dev/null`,
    );
    const start = await seconds(() => desk.hears("finish"));
    await pause(1000);
    desk.open("finish");
    return { start, finish: await seconds(() => ran) };
  });
}

function livePods() {
  return inCluster(1000, async (world, _, desk) => {
    world.agent("waiter", desk.wait("never"));
    await world.text("engine", "start");
    const { pid } = await world.json("engine", "status");
    const engine = [{ pid }];
    const descriptors = () => fs.readdirSync(`/proc/${pid}/fd`).length;
    const idle = { memory: pss(engine), descriptors: descriptors() };
    world.plans(LIVE);
    const start = await seconds(async () => {
      await world.text("run", "plans", "--agent", "waiter", "--max-parallel", `${LIVE}`, ...IN_CLUSTER);
      await desk.hears("never", LIVE);
    });
    report(`Time until ${LIVE} agents run in pods`, start, undefined, "s");
    // Long enough for the engine's spare threads to end.
    await pause(11_000);
    const links = processesOf(world).filter(({ argv }) => argv.includes("exec"));
    if (links.length !== LIVE) throw new Error(`Expected a kubectl for each pod, and found ${links.length}`);
    report("Engine memory for each live pod", (pss(engine) - idle.memory) / LIVE, undefined, "MB");
    report("kubectl memory for each live pod", pss(links) / LIVE, undefined, "MB");
    report("Engine file descriptors for each live pod", (descriptors() - idle.descriptors) / LIVE, undefined, "");

    const length = Number(process.env.IDLE_S ?? 60);
    const used = () => [engineNanoseconds(pid), cpuNanoseconds(links)];
    const before = used();
    await pause(length * 1000);
    const [own, kubectl] = used().map((now, index) => (now - before[index]) / length / 1e7 / LIVE);
    report("Engine CPU, with its git, for each live pod", own, undefined, "% of a core");
    report("kubectl CPU for each live pod", kubectl, undefined, "% of a core");
  });
}

/** With its threads and children that have ended. Linux counts these in hundredths of a second. */
function engineNanoseconds(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0) * 1e7;
}

function largeRepository() {
  return inCluster(1000, async (world) => {
    const pods = 10;
    const kubectl = lab.meterKubectl(world);
    world.commit(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`assets/${n}.bin`, randomBytes(MB)])));
    const whole = execFileSync("tar", ["-cf", "-", "."], { cwd: world.repo, maxBuffer: 1024 * MB }).length;
    world.plans(pods);
    world.agent("sizer", "cat assets/* | wc -c >size");
    await world.text("run", "plans", "--agent", "sizer", ...IN_CLUSTER, "--follow");
    report(
      `Sent for ${pods} pods with 100 MB of files, against \`kubectl cp\``,
      kubectl.sent() / MB,
      (pods * whole) / MB,
      "MB",
    );
  });
}

export default async function () {
  if (!lab) {
    const again = `await (await import(${JSON.stringify(import.meta.url)})).default()`;
    const command = [
      `${import.meta.dirname}/../scripts/cluster.sh`,
      process.execPath,
      "--input-type=module",
      "-e",
      again,
    ];
    execFileSync("bash", command, { stdio: ["ignore", "inherit", "inherit"] });
    return;
  }
  const [ours, theirs] = await alternate([withCoppice, withKubectl]);
  report("A task's start in a pod, against `kubectl run` and `cp`", ours.start, theirs.start, "s", 1.5);
  report("A task's finish in a pod, against `kubectl cp` and `delete`", ours.finish, theirs.finish, "s", 1.5);
  await largeRepository();
  await livePods();
}
