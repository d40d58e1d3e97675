// The two kinds of sandbox that a Mac has, as far as Linux can stand in for one. See docs/platforms.md.

import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { realCli, report } from "../support/clis.ts";
import { ENGINES, podmanForFile } from "../support/podman.ts";
import { takePorts } from "../support/ports.ts";
import { useSeatbelt } from "../support/seatbelt.ts";
import { World, which } from "../support/world.ts";

const { use, podman } = podmanForFile();

describe("Seatbelt", () => {
  test("an agent has its tools, caches and git with nothing mounted, and leaves nothing behind", async () => {
    const world = useSeatbelt(new World({ parent: "/var/tmp" }));
    const home = world.env.HOME;
    world.write(`${home}/.cargo/credentials.toml`, "hunter2");
    world.write(`${home}/.cargo/registry/crate`, "a crate\n");
    world.write(`${home}/sdk/bin/tool`, "#!/bin/sh\necho a tool\n", 0o755);
    Object.assign(world.env, { PATH: `${home}/sdk/bin:${world.bin}`, GITHUB_TOKEN: "hunter2" });
    const look = 'tool; cat "$CARGO_HOME/registry/crate"; sh -lc "git log -1 --format=%s"';
    world.agent(
      "worker",
      `git stash list | grep -q kept && { git stash pop; exit; }
set -e
mkdir deep; echo one >deep/one; git -C deep add one; (cd deep && git commit -qm 'Add one')
echo kept >kept; git stash push -u -m kept
other=$(mktemp -d); git init -q "$other"; test -z "$(git -C "$other" log --all --oneline)"
setsid sleep 600 </dev/null >/dev/null 2>&1 & echo "$! $COPPICE_HOME" >left
coppice show "$COPPICE_TASK"
{ ${look}; env; cat "$CARGO_HOME/credentials.toml" ${home}/.cargo/credentials.toml; echo >.git || echo pinned; } >seen 2>&1 || :`,
    );
    const task = await world.task("Work", "worker", "--sandbox", "box", "--check", look, "--follow");
    expect(task.state, task.reason).toBe("review");
    const seen = world.read(`${task.worktree}/seen`);
    expect(seen).toMatch(/^a tool\na crate\nAdd one\n.*pinned\n$/s);
    expect(seen).not.toContain("hunter2");
    expect(await world.text("read", task.id, "--check")).toContain("a tool\na crate\nWork");
    expect(world.git("log", "--format=%s", `main..${task.branch}`)).toBe("Work\nAdd one");
    const [pid, folder] = world.read(`${task.worktree}/left`).trim().split(" ");
    expect([fs.existsSync(`/proc/${pid}/cwd`), fs.existsSync(folder)]).toEqual([false, false]);

    await world.text("request-changes", task.id, "Again");
    await world.text("wait");
    await world.text("approve", task.id, "--follow");
    expect([world.read("deep/one"), world.read("kept")]).toEqual(["one\n", "kept\n"]);
  });

  test.each(["claude", "codex"])("%s commits and reports from it", async (name) => {
    const { world, model } = await realCli(name, { setUp: false });
    useSeatbelt(world);
    model.on("Do Work", { shell: "echo one >one && git add -A && git commit -qm One" }, report("Worked"));
    const task = await world.task("Work", name, "--sandbox", "box", "--follow");
    expect(task, task.reason).toMatchObject({ state: "review", summary: "Worked" });
    expect(world.git("log", "--format=%s", `main..${task.branch}`)).toBe("One");
  });

  test("what would need a second sandbox inside it is refused, or explained", async () => {
    const { world } = await realCli("codex", { setUp: false });
    useSeatbelt(world, "");
    expect((await world.run(["doctor"])).stdout).toContain("seatbelt, in which your local services can be reached");
    const create = ["new", "T", "--prompt", "x", "--sandbox", "box", "--agent"];
    expect(await world.fails(...create, "codex")).toContain("needs its own sandbox");

    const nested = "echo 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71";
    world.agent("worker", "date +%N >file");
    const task = await world.json(...create, "worker", "--check", nested);
    await world.until(async () => (await world.run(["read", task.id, "--check"])).stdout.includes("--disable-sandbox"));
    await world.text("stop", task.id);

    world.write(`${world.bin}/sandbox-exec`, `#!/bin/sh\n${nested}\n`);
    expect(await world.fails(...create, "worker")).toContain("from inside another sandbox");
  });
});

describe("a container engine in a virtual machine", () => {
  /** Podman, which says that it is remote, and fails if it is asked to mount a socket or the folder of one. */
  function withRemotePodman(world) {
    use(world, "podman").config(`[sandboxes.box]\n${ENGINES.podman}`);
    fs.rmSync(`${world.bin}/podman`);
    const script = `#!/bin/sh
case "$*" in
  info*) ${which("podman")} "$@" | sed 's/"serviceIsRemote": *false/"serviceIsRemote":true/' ;;
  *--volume=${world.home}/run/*) exit 125 ;;
  *) exec ${which("podman")} "$@" ;;
esac`;
    world.write(`${world.bin}/podman`, script, 0o755);
    return world;
  }

  test("an agent's tools work, after the tunnel is cut and after the engine is killed", async () => {
    const world = withRemotePodman(new World());
    world.agent(
      "asker",
      `echo ready; until [ -e go ]; do sleep 0.05; done
until coppice show "$COPPICE_TASK" >/dev/null; do sleep 0.1; done; touch shown
coppice ask "Which?" --option Left --option Right >answer`,
    );
    const task = await world.task("Ask", "asker", "--sandbox", "box");
    await (await world.attach(task)).shows("ready");
    const { worktree } = await world.untilTask(task, { alive: true });
    const container = `coppice-${task.id}-1`;
    const inner = podman("exec", container, "ps").match(/^ *(\d+) .*coppice tunnel-inside \S+\.sock/m)[1];
    podman("exec", container, "kill", inner);
    await world.killEngine();
    world.write(`${worktree}/go`, "");
    // Any call from here would start an engine, which is the agent's to do.
    await expect.poll(() => world.exists(`${worktree}/shown`), { timeout: 60_000 }).toBe(true);
    await world.text("answer", String((await world.until(({ inbox }) => inbox[0])).id), "Right");
    await world.untilTask(task, { state: "review" });
    expect(world.read(`${worktree}/answer`)).toContain("Right");
  });

  test("Claude Code's hooks and MCP work, and so does Try it", async () => {
    await takePorts();
    const { world, model } = await realCli("claude", { setUp: false, unattended: true });
    withRemotePodman(world);
    model.on("Do Work", { write: "index.html", content: "served\n" }, report("Worked"));
    const task = await world.task("Work", "claude", "--sandbox", "box", "--follow");
    expect(task, task.reason).toMatchObject({ state: "review", summary: "Worked" });
    // Only a hook says where the transcript is.
    await world.until(({ tasks }) => tasks[0].usage.input_tokens > 0);

    // Here the container really is on the host's network, so its server could not have the port too.
    await world.text("close", task.id);
    await world.text("config", "project.run", "busybox httpd -f -p 127.0.0.1:$PORT");
    world.config(`[sandboxes.apart]\n${ENGINES.podman}\nnetwork = false`);
    world.agent("worker", "echo served >index.html");
    const page = await world.task("Page", "worker", "--sandbox", "apart", "--follow");
    const { url } = await world.api("start_server", { task: page.id });
    const visits = await Promise.all([1, 2, 3].map(async () => (await fetch(url)).text()));
    expect(visits).toEqual(Array(3).fill("served\n"));
    await world.text("close", page.id);
  });
});
