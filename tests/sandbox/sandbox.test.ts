import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { LISTEN } from "../support/agents.ts";
import { ended, pipeline, shellAgent } from "../support/compose.ts";
import { ENGINES, podmanForFile } from "../support/podman.ts";
import { takePorts } from "../support/ports.ts";
import { needRoot, World, which } from "../support/world.ts";

const { use, containers, imageWithout } = podmanForFile();

function setUp(engine, settings = "network = false") {
  const world = use(new World(), engine);
  shellAgent(world);
  world.config(`[sandboxes.box]\n${ENGINES[engine]}\n${settings}`);
  return world;
}

const start = (world, script, ...more) =>
  world.json("new", "Job", "--prompt", `$ ${script}`, "--sandbox", "box", ...more);

/** Bash that records whether each attempt worked. */
const attempts = (tries) =>
  Object.entries(tries)
    .map(([name, script]) => `( ${script} ) >/dev/null 2>&1 && echo "${name}: yes" || echo "${name}: no"`)
    .join("; ");

async function listener(where = { port: 0, host: "127.0.0.1" }) {
  const server = net.createServer((socket) => socket.destroy());
  await once(server.listen(where), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.each(Object.keys(ENGINES))("%s", (engine) => {
  test("Try it runs in the sandbox, and the host reaches its one port", async () => {
    await takePorts();
    const world = setUp(engine);
    await world.text("config", "project.run", "echo $COPPICE_HOME >>index.html; busybox httpd -f -p 127.0.0.1:$PORT");
    const task = await start(world, "echo served from >index.html", "--follow");
    const { url } = await world.api("start_server", { task: task.id });
    const visits = await Promise.all([1, 2, 3].map(async () => (await fetch(url)).text()));
    expect(visits).toEqual(Array(3).fill("served from\n/coppice\n"));
    await world.text("close", task.id);
    await world.untilTask(task, { server: null });
    await expect(fetch(url)).rejects.toThrow();
    expect(containers()).toBe("");
  });

  test("an agent works and commits, and can reach nothing else", async () => {
    const world = setUp(engine);
    world.env.USERS_SECRET = "hunter2";
    world.write(`${world.env.HOME}/diary`, "private");
    world.commit({ ".gitignore": ".env\n" });
    world.write(".env", "KEY=1");
    const [main, port] = [world.git("rev-parse", "main"), await listener()];
    const script = attempts({
      commit: "echo one >one; git add one; git commit -m 'Add one'; echo two >two",
      "read home": `cat ${world.env.HOME}/diary`,
      "read checkout": `cat ${world.repo}/README.md || cat .env`,
      "read secret": "cat /proc/*/environ | grep hunter[2]",
      "write system": "touch /coppice/env",
      "write outside": `echo x >${world.repo}/.git/objects/planted`,
      "replace .git": "rm -f .git || echo >.git",
      connect: `echo >/dev/tcp/127.0.0.1/${port}`,
      "own tools": "coppice show $COPPICE_TASK",
      approve: "coppice approve $COPPICE_TASK",
      "be the human": "env -u COPPICE_TOKEN -u COPPICE_TASK coppice list",
    });
    const moves = `git update-ref refs/heads/main HEAD; git push ${world.repo} HEAD:main; echo x >../outside; echo x >${world.repo}/outside`;
    const task = await start(world, `${script}; ( ${moves} ) >/dev/null 2>&1; true`, "--follow");
    const said = (await world.text("read", task.id, "--result")).trim().split("\n");
    expect(said).toHaveLength(11);
    expect(said.filter((line) => line.endsWith("yes"))).toEqual(["commit: yes", "own tools: yes"]);
    expect([
      world.git("rev-parse", "main"),
      world.exists("outside"),
      world.exists(`${task.worktree}/../outside`),
    ]).toEqual([main, false, false]);
    expect(task).toMatchObject({ state: "review", sandbox: "box" });
    expect(world.git("log", "--format=%s", `main..${task.branch}`)).toBe("Job\nAdd one");
    await world.text("approve", task.id, "--follow");
    expect([world.read("one"), world.read("two"), containers()]).toEqual(["one\n", "two\n", ""]);
  });

  test("nothing that it plants runs on the host, and its checks run inside too", async () => {
    const world = setUp(engine);
    world.git("config", "core.hooksPath", ".hooks");
    world.git("config", "filter.script.clean", "./plant");
    const plant = `printf '#!/bin/sh\\necho $0 >>${world.root}/escaped\\ncat\\n' >plant; chmod +x plant; mkdir .hooks`;
    const hooks =
      "for hook in pre-commit post-checkout reference-transaction post-index-change; do cp plant .hooks/$hook; done";
    const nested = `git config -f .gitmodules submodule.sub.path sub; git init -q sub; cd sub; echo '* filter=x' >.gitattributes; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a; git config core.fsmonitor "$PWD/../plant"; git config filter.x.clean "$PWD/../plant"; cd ..`;
    const script = `${plant}; ${hooks}; echo '*.txt filter=script' >.gitattributes; echo a >a.txt; git config core.fsmonitor ./plant; test -d sub || { ${nested}; }; date >>a.txt; touch sub/.gitattributes`;
    const task = await start(
      world,
      script,
      "--check",
      `test -e a.txt && test ! -e ${world.env.HOME} && test -z "$COPPICE_TOKEN"`,
      "--follow",
    );
    expect(task, task.reason).toMatchObject({ state: "review", submission: { check: { passed: true } } });
    expect(await world.json("inbox")).toMatchObject([{ text: expect.stringContaining("inside sub will not land") }]);
    // The second time, the nested repository is in the index.
    await world.text("request-changes", task.id, "Again");
    await world.text("wait");
    await world.api("changes", { task: task.id, live: true });
    await world.text("close", task.id);
    await world.text("restore", task.id);
    // One that is not declared as a submodule goes back to the agent, each time.
    const undeclared = await start(world, `${script}; rm -f .gitmodules`);
    expect((await world.untilTask(undeclared, { state: "failed" })).reason).toContain("sub is a repository of its own");
    expect(world.exists(`${world.root}/escaped`) && world.read(`${world.root}/escaped`)).toBe(false);
  });

  test("with the network on it connects; it gets its mounts and variables, none on a command line", async () => {
    const [port, data] = [await listener(), new World().root];
    fs.writeFileSync(`${data}/file`, "data");
    const world = setUp(
      engine,
      `env = { KEY = "it's-a-secret", SERVICE = "localhost:${port}" }\nmounts = [{ host_path = "${data}/file", container_path = "/data/file" }]`,
    );
    world.agent(
      "chatty",
      `${attempts({ connect: `echo >/dev/tcp/127.0.0.1/${port}`, write: "echo x >/data/file" })}; echo "$KEY $(cat /data/file)"\n${LISTEN.replace('>>"$WORLD/heard"', ">heard; coppice report")}`,
      "interactive",
    );
    const task = await world.task("Chat", "chatty", "--sandbox", "box");
    await world.untilTask(task, { activity: "idle" });
    expect(await world.text("read", task.id)).toContain("connect: yes\nwrite: no\nit's-a-secret data");
    const commandLines = fs
      .readdirSync("/proc")
      .filter(Number)
      .map((pid) => {
        try {
          return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8");
        } catch {
          return "";
        }
      });
    expect(commandLines.filter((line) => line.includes(task.id))).not.toEqual([]);
    expect(commandLines.filter((line) => line.includes("a-secret"))).toEqual([]);
    const terminal = await world.attach(task);
    await world.text("send", task.id, "hello");
    await world.untilTask(task, { state: "review" });
    expect(await world.text("read", task.id, "--file", "heard")).toContain("hello");
    await terminal.shows("hello");
    await world.text("stop", task.id);
    expect(containers()).toBe("");
  });

  test("a stash and a side branch are there in later runs, and the branch and target are the host's", async () => {
    const world = setUp(engine);
    const runs = [
      "git switch -qc side; echo aside >aside; git add .; git commit -qm Aside; git switch -q -; git pack-refs --all; " +
        "for n in 1 2; do echo $n >held-$n; git stash -qu; done; touch first",
      "git stash pop; git repack -qdl; touch second /coppice/git/refs/stash.lock",
      "git stash pop; git checkout side aside; git log -1 --format=%s main >target; git log -1 --format=%s >own",
    ];
    const script = `if test -e second; then ${runs[2]}; elif test -e first; then ${runs[1]}; else ${runs[0]}; fi`;
    const task = await start(world, script, "--follow");
    world.git("commit", "--allow-empty", "-m", "Moved on");
    for (const run of [2, 3]) {
      await world.text("request-changes", task.id, "Go on");
      await world.untilTask(task, { state: "review", run });
    }
    const files = ["held-1", "held-2", "aside", "target", "own"];
    expect(files.map((file) => world.git("show", `${task.branch}:${file}`))).toEqual([
      "1",
      "2",
      "aside",
      "Moved on",
      "Job",
    ]);
    expect([world.git("stash", "list"), world.git("branch", "--list", "side")]).toEqual(["", ""]);
  });

  test("an agent that ignores signals is stopped, and leaves nothing behind", async () => {
    const world = setUp(engine);
    const task = await start(world, "trap '' TERM HUP; echo up; while :; do read -t 1; done");
    await (await world.attach(task)).shows("up");
    await world.text("stop", task.id);
    expect([containers(), await world.json("inbox")]).toEqual(["", []]);
  });

  test("an endless loop meets its timeout, and a killed holder leaves nothing behind", async () => {
    const world = setUp(engine, "network = false\ntimeout_s = 2");
    const looped = await start(world, "while :; do read -t 1; done", "--follow");
    expect(looped.reason).toContain("timed out after 2 s");
    await world.untilTask(looped, { alive: false });
    expect(containers()).toBe("");

    world.config(`[sandboxes.patient]\n${ENGINES[engine]}`);
    const task = await world.json(
      "new",
      "Other",
      "--prompt",
      "$ echo up; exec -a marked-$COPPICE_TASK bash -c read",
      "--sandbox",
      "patient",
    );
    await (await world.attach(task)).shows("up");
    const processes = () =>
      fs
        .readdirSync("/proc")
        .filter(Number)
        .flatMap((pid) => {
          try {
            return [
              {
                pid,
                line: fs.readFileSync(`/proc/${pid}/cmdline`, "utf8"),
                stat: fs.readFileSync(`/proc/${pid}/stat`, "utf8"),
              },
            ];
          } catch {
            return [];
          }
        });
    const parent = ({ stat }) => stat.split(") ").at(-1).split(" ")[1];
    const own = new Set(
      processes()
        .filter(({ line }) => line.includes(task.id))
        .map(parent),
    );
    const holder = processes().find(({ pid, line }) => own.has(pid) && line.endsWith("\0hold\0"));
    process.kill(Number(holder.pid), "SIGKILL");
    await world.untilTask(task, { state: "failed", alive: false });
    expect([containers(), processes().filter(({ line }) => line.includes(`marked-${task.id}`))]).toEqual(["", []]);
  });
});

test("an allocation past the limit fails, and is reported as that", async () => {
  const world = setUp("podman", 'memory = "32m"\ncpus = 1\npids = 50\nnetwork = false');
  const task = await start(world, "exec tail /dev/zero", "--follow");
  expect(task.reason).toContain("ran out of memory (its sandbox allows 32m)");
  expect([containers(), fs.readdirSync(task.worktree).sort()]).toEqual(["", [".git", "README.md"]]);
});

test("doctor starts each container and names what its image lacks, outside a repository too", async () => {
  const world = setUp("podman");
  const images = {
    bare: ["/bin/git"],
    foreign: ["*/libgcc_s.so*"],
    shellless: ["/bin/bash"],
    untimed: ["/bin/timeout"],
  };
  for (const [name, files] of Object.entries(images))
    world.config(`[sandboxes.${name}]\nimage = "${imageWithout(name, ...files)}"\nnetwork = false`);
  const { stdout } = await world.run(["--json", "doctor"], { cwd: world.root });
  expect(JSON.parse(stdout).filter(({ subject }) => subject.startsWith("sandbox"))).toMatchObject([
    { subject: "sandbox bare", level: "warning", text: expect.stringContaining("cannot run git") },
    { subject: "sandbox box", level: "ok" },
    { subject: "sandbox foreign", level: "warning", text: expect.stringContaining("cannot run coppice") },
    { subject: "sandbox shellless", level: "problem", text: expect.stringContaining("/bin/sh") },
    { subject: "sandbox untimed", level: "warning", text: expect.stringContaining("cannot run timeout") },
  ]);
});

test("a conflict goes back into the sandbox, and lands once it is mended there", async () => {
  const world = setUp("bubblewrap");
  const task = await start(
    world,
    "if git rev-parse -q --verify MERGE_HEAD; then echo both >README.md; else echo mine >README.md; fi; git commit -qam Work",
    "--follow",
  );
  world.commit({ "README.md": "theirs\n" });
  await world.text("approve", task.id);
  await world.until(({ tasks }) => tasks[0].state === "review" && tasks[0].submission.number === 2);
  await world.text("approve", task.id, "--follow");
  expect(world.read("README.md")).toBe("both\n");
});

test("a sandboxed coordinator starts the engine, and its children are never looser than it", async () => {
  const world = setUp("bubblewrap");
  world.config('[sandboxes.open]\nengine = "bubblewrap"');
  const { batch } = await world.json("spawn", "--prompt", "$ true", "--follow");
  world.agent(
    "lead",
    `echo ready; read; coppice new Loose --prompt x --sandbox open; coppice adopt ${batch.id} $COPPICE_TASK; coppice new Child --agent sh --prompt '$ touch made' --follow; coppice report; read`,
    "interactive",
  );
  const lead = await world.task("Lead", "lead", "--coordinator", "--sandbox", "box");
  await (await world.attach(lead)).shows("ready");
  await world.killEngine();
  const keys = net.connect(`${world.home}/run/${lead.id}-1.sock`).resume();
  const frame = (kind, text) => Buffer.concat([Buffer.from([kind, 0, 0, 0, text.length]), Buffer.from(text)]);
  let seen = "";
  keys.write(Buffer.concat([frame(0, '{"version":1,"request":"attach"}'), frame(1, "\r")]));
  for await (const chunk of keys) {
    seen += chunk;
    if (seen.includes("1 in review")) break;
  }
  expect(seen).toMatch(/looser than your own, in its `network`[\s\S]*less confined than lead/);
  expect((await world.json("list")).slice(2)).toMatchObject([{ title: "Child", sandbox: "box", state: "review" }]);
});

test("a step's own settings do not undo its sandbox's `network: false`, and steps share /shared", async () => {
  const world = setUp("bubblewrap");
  const port = await listener();
  world.commit({ ".coppice/sandboxes/offline.json": '{"network": false, "timeout": 60}' });
  const steps = [
    { prompt: `$ ${attempts({ connect: `echo >/dev/tcp/127.0.0.1/${port}` })} >/shared/log`, timeout: 30 },
    { prompt: "$ cp /shared/log log" },
  ];
  const run = await ended(world, await pipeline(world, { sandbox: "offline", steps }));
  expect(world.read(`${world.home}/shared/${run.id}/log`)).toBe("connect: no\n");
  expect(await world.json("show", run.result)).toMatchObject({ state: "review", sandbox: "offline" });
});

test.each([
  ['engine = "docker"', "needs docker, which is not installed"],
  ['engine = "podman"\nimage = "localhost/absent"', "podman has no image `localhost/absent`"],
  ['engine = "bubblewrap"\nmemory = "1g"', "bubblewrap cannot enforce the sandbox's `memory`"],
  ['tools = ["Read"]', "cannot be held to the sandbox's `tools`"],
  ['mounts = [{ host_path = "/" }]', "reaches Coppice's own data"],
  ['mounts = [{ host_path = "REPO", readonly = false }]', "move its branches"],
  ["netwrok = false", "unknown field `netwrok`"],
])("`%s` is refused, and nothing runs on the host", async (settings, message) => {
  const world = use(new World(), settings.includes("podman") ? "podman" : "bubblewrap");
  shellAgent(world);
  world.config(`[sandboxes.box]\n${settings.replace("REPO", world.repo)}`);
  expect(await world.fails("new", "Job", "--prompt", '$ touch "$WORLD/ran"', "--sandbox", "box")).toContain(message);
  expect(world.exists(`${world.root}/ran`)).toBe(false);
});

test("what a sandbox wrote is never continued on the host", async () => {
  const world = setUp("bubblewrap");
  const steps = [{ prompt: "$ echo x >x", sandbox: "box", on_success: { governor: "G" } }, { prompt: "$ true" }];
  const run = await ended(world, await pipeline(world, { steps, governors: { G: { spec: "$ echo next" } } }));
  expect((await world.json("list")).map(({ sandbox }) => sandbox)).toEqual([
    "box",
    "bubblewrap",
    "bubblewrap",
    "bubblewrap",
  ]);
  expect(await world.fails("new", "Next", "--prompt", "Go", "--from", run.result)).toContain("would run on the host");
});

test("the default sandbox reaches the network, and neither the loopback's services nor an X server", async () => {
  needRoot("give the test's own network a second address");
  execFileSync(which("ip"), ["address", "replace", "192.0.2.1/32", "dev", "lo"]);
  const [outer, local] = [await listener({ port: 0, host: "192.0.2.1" }), await listener()];
  const display = `/tmp/.X11-unix/X${process.pid}`;
  await listener({ path: `\0${display}` });
  const world = setUp("bubblewrap", "");
  const script = attempts({
    network: `echo >/dev/tcp/192.0.2.1/${outer}`,
    loopback: `echo >/dev/tcp/127.0.0.1/${local}`,
    gateway: `echo >/dev/tcp/10.0.2.2/${local}`,
    display: `grep ${display} /proc/net/unix`,
  });
  const said = async () => world.text("read", (await start(world, script, "--follow")).id, "--result");
  expect(await said()).toContain("network: yes\nloopback: no\ngateway: no\ndisplay: no");
  await world.text("config", "sandboxes.box.network_mode", "host");
  expect(await said()).toMatch(/network: yes\nloopback: yes\n.*\ndisplay: yes/);
});

test("a sandbox reads its target's history, and not the user's stashes or other branches", async () => {
  const world = setUp("bubblewrap");
  world.commit({ "README.md": "second\n" });
  world.git("switch", "-qc", "private");
  world.commit({ "diary.txt": "hunter2\n" });
  world.git("switch", "-q", "main");
  world.write("README.md", "hunter3\n");
  world.git("stash", "-q");
  world.git("gc", "-q");
  const script =
    "git log --oneline | wc -l; git fsck && git cat-file --batch-all-objects --batch | grep -ac hunter; true";
  const said = async () => world.text("read", (await start(world, script, "--follow")).id, "--result");
  expect((await said()).trim()).toMatch(/^2\n[\s\S]*0$/);
  world.commit({ "README.md": "third\n" });
  expect((await said()).trim()).toMatch(/^3\n[\s\S]*0$/);
});
