import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { LISTEN, planWorker, untilWorking } from "../support/agents.ts";
import { IMAGE, podmanForFile } from "../support/podman.ts";
import { sshHost } from "../support/sshd.ts";
import { COPPICE, World, which } from "../support/world.ts";

const { use, podman } = podmanForFile();

/** Runs the CLI in the background. `prints` waits for text that comes after what it last waited for. */
function background(world, ...args) {
  const child = spawn(COPPICE, args, { cwd: world.root, env: world.env });
  onTestFinished(() => void child.kill());
  let [output, wake] = ["", () => {}];
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => {
      output += text;
      wake();
    });
  async function prints(text) {
    while (!output.includes(text)) await new Promise((resolve) => (wake = resolve));
    output = output.slice(output.indexOf(text) + text.length);
  }
  return { child, prints, exited: once(child, "exit") };
}

test("a batch runs over ssh through a cut link, and lands there", async () => {
  const [near, far] = [new World(), new World()];
  const [link, worker] = [await sshHost(near, far), planWorker(far)];
  far.plans(6);
  const run = background(near, "--host", "box", "run", "plans", "--agent", "worker", "--max-parallel", "2", "--follow");
  await run.prints("Queued 6 tasks");
  await untilWorking(far, 2);

  link.isDown = true;
  link.cut();
  await run.prints("The link to box dropped");
  worker.open(4);
  await far.until(({ tasks }) => tasks.filter((task) => task.state === "review").length === 4);
  link.isDown = false;
  await run.prints("Reconnected to box");
  worker.open(2);
  await run.prints("6 in review");
  expect((await run.exited)[0]).toBe(0);

  expect([worker.started().sort(), worker.mostAtOnce()]).toEqual([[1, 2, 3, 4, 5, 6], 2]);
  expect(await near.text("--host", "box", "diff", "1.3")).toContain("+3");
  await near.text("--host", "box", "approve", "1.3", "--follow");
  expect([far.read("file-3.txt"), near.exists(`${near.home}/coppice.db`)]).toEqual(["3\n", false]);
});

test("a request whose reply is lost is carried out once, and a terminal comes back by itself", async () => {
  const [near, far] = [new World(), new World()];
  const link = await sshHost(near, far);
  far.agent("chatty", `echo hello there\n${LISTEN}`, "interactive");
  const task = await near.json("--host", "box", "new", "Chat", "--prompt", "Hi", "--agent", "chatty");
  await far.untilTask(task, { activity: "idle" });

  // The message has been typed by the time its reply comes, and that is where the link is cut.
  link.shouldCut = () => far.exists(`${far.root}/heard`);
  const before = link.connections;
  expect(await near.json("--host", "box", "send", task.id, "once")).toMatchObject({ receipt: "delivered" });
  expect([link.connections - before, (await far.json("show", task.id)).messages.length]).toEqual([2, 1]);

  const terminal = background(near, "--host", "box", "attach", task.id);
  await terminal.prints("hello there");
  link.cut();
  await terminal.prints("dropped");
  await terminal.prints("hello there");
  terminal.child.stdin.write("typed after\r");
  await terminal.prints("typed after");
});

test("a host in a container is reached by podman exec, and its engine outlives each link", async () => {
  const [near, far] = [use(new World(), "podman"), new World({ cleanUp: () => {} })];
  far.agent("worker", "echo made >made");
  const variables = ["HOME", "COPPICE_HOME"].flatMap((name) => ["--env", `${name}=${far.env[name]}`]);
  podman(
    "run",
    "-d",
    "--name",
    "far",
    "--network",
    "none",
    "-v",
    `${far.root}:${far.root}`,
    "-v",
    `${COPPICE}:/usr/local/bin/coppice:ro`,
    ...variables,
    IMAGE,
    "sleep",
    "600",
  );
  onTestFinished(() => {
    podman("rm", "--force", "--time=0", "far");
    return far.destroy();
  });
  near.config(`[hosts.pod]\ncommand = ${JSON.stringify([which("podman"), "exec", "-i", "far", "coppice", "bridge"])}`);
  const { id } = await near.json(
    "--host",
    "pod",
    "--repo",
    far.repo,
    "new",
    "Job",
    "--prompt",
    "Go",
    "--agent",
    "worker",
  );
  // With one project there, it needs no --repo.
  await near.text("--host", "pod", "wait");
  await near.text("--host", "pod", "approve", id, "--follow");
  expect(far.read("made")).toBe("made\n");
});

test.each([
  ["echo coppice-bridge 99 9.0.0; cat", "The host box runs Coppice 9.0.0 (API 99)", "Upgrade Coppice on this machine"],
  ["echo 'coppice: not found' >&2", "Could not reach the host box: coppice: not found", "asks for no password"],
])("a host that does `%s` is refused at once, with the cause", async (script, ...messages) => {
  const near = new World();
  near.config(`[hosts.box]\ncommand = ["sh", "-c", ${JSON.stringify(script)}]`);
  const error = await near.fails("--host", "box", "list");
  for (const message of messages) expect(error).toContain(message);
  expect(await near.fails("--host", "other", "list")).toContain("Add [hosts.other]");
});
