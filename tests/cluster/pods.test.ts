// Tasks in pods, on a cluster where nothing goes wrong.

import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { inState, LISTEN, PLAN_NUMBER, status } from "../support/agents.ts";
import { addCli, itemOf, KEY, report } from "../support/clis.ts";
import { CLAUDE, HUB, image, meterKubectl, startDesk, useCluster } from "../support/cluster.ts";
import { Model } from "../support/model.ts";
import { takePorts } from "../support/ports.ts";
import { COPPICE, World, which } from "../support/world.ts";

const IN_CLUSTER = ["--sandbox", "cluster"];

test("a batch goes from plans to landed, with more agents and checks at once than this machine allows", async () => {
  const [world, desk] = [new World(), await startDesk()];
  const cluster = await useCluster(world);
  world.config("max_agents = 1\nmax_checks = 1");
  world.commit({ ".gitignore": "deps/\n" });
  world.plans(4);
  world.agent(
    "worker",
    `${PLAN_NUMBER}; ${desk.wait("work")}; test -f deps/tool || exit 1
    echo $n >file-$n.txt; git add file-$n.txt; git commit -qm "Write $n"; mkdir -p tests; echo "test -f file-$n.txt" >tests/$n.test.sh`,
  );
  await world.text("config", "project.setup", "mkdir deps && touch deps/tool made-by-setup");
  await world.text("config", "project.test", 'for t in tests/*.sh; do test ! -e "$t" || sh "$t" || exit; done');
  const check = `test -f deps/tool && ${desk.say("$(hostname)")} && ${desk.wait("check")}`;
  await world.text("run", "plans", "--agent", "worker", "--max-parallel", "4", "--check", check, ...IN_CLUSTER);
  // The batch stays where it was started.
  cluster.signIn(undefined, "other");

  await desk.hears("work", 4);
  expect(new Set((await cluster.pods()).map(({ spec }) => spec.nodeName))).toEqual(new Set(["node1", "node2"]));
  desk.open("work");
  await desk.hears("check", 4);
  expect(desk.heard.filter((word) => /^coppice-\w+-cmd-/.test(word))).toHaveLength(4);
  desk.open("check");
  const tasks = await world.until(({ tasks }) => inState(tasks, "review").length === 4 && tasks);
  expect(tasks.map(({ evidence }) => evidence.new_tests)).toEqual(Array(4).fill("fail_without_change"));
  expect(world.git("log", "--format=%s", `main..${tasks[0].branch}`).split("\n")).toContain("Write 1");

  await world.text("approve", ...tasks.map(({ id }) => id), "--follow");
  const made = [1, 2, 3, 4].flatMap((n) => [`file-${n}.txt`, `tests/${n}.test.sh`]);
  expect(world.git("ls-files").split("\n").sort()).toEqual([".gitignore", "README.md", ...made].sort());
  await cluster.untilEmpty();
  expect(await cluster.kubectl("get", "secrets", "-o", "name")).toBe("");
});

test("Claude Code asks, works and reports from a pod, and resumes its conversation after an eviction", async () => {
  const [world, model] = [new World(), await Model.start(HUB)];
  const name = await image("claude", [which("bash"), which("git"), COPPICE, CLAUDE]);
  const cluster = await useCluster(world, { name, settings: "unattended = true" });
  const kubectl = meterKubectl(world);
  addCli(world, model, "claude", { args: [] });
  world.write("plans/1.1-make.md", "# Make it\n\nMake the file.\n");
  const ask = { mcp: "ask", args: { questions: [{ question: "Which name?" }] } };
  model.on("Make the file", { shell: "echo one >one && git add -A && git commit -qm One" }, ask, report("Made"));
  model.on("Add more", { shell: "cp one two" }, () => new Promise(() => {}));
  model.on("Your pod was lost", { shell: "cp two three" }, report("Added"));
  await world.text("run", "plans", "--agent", "claude", ...IN_CLUSTER);
  const [task] = await world.json("list");

  await world.text("answer", String((await itemOf(world, "question")).id), "Call it one");
  await world.untilTask(task, { state: "review", summary: "Made" });
  expect((await model.heard("Make the file", 2)).results[1]).toContain("Call it one");
  await world.until(({ tasks }) => tasks[0].usage.input_tokens > 0);
  const pod = await cluster.podOf(task);
  expect(JSON.stringify(pod) + kubectl.arguments()).not.toContain(KEY);

  await world.text("request-changes", task.id, "Add more");
  await model.heard("Add more", 1);
  await cluster.evict(pod);
  await world.untilTask(task, { state: "review", summary: "Added" });
  expect((await model.heard("Your pod was lost")).prompts.join()).toMatch(/Make the file.*Add more/s);
  await world.text("approve", task.id, "--follow");
  expect(world.read("three")).toBe("one\n");
  await cluster.untilEmpty();
});

test("a pod is not root, has nothing of the user's but its work, and gets the Secrets that are named", async () => {
  const world = new World();
  world.write(
    `${world.home}/pod.yaml`,
    "\uFEFF# Mine\r\nspec:\r\n  nodeSelector: { kubernetes.io/hostname: node2 }\r\n",
  );
  fs.chmodSync(world.home, 0o700);
  const settings =
    'secrets = ["keys"]\nenv = { OWN = "hush-own" }\ncpus = 0.5\nmemory = "300m"\npod_template = "pod.yaml"';
  const cluster = await useCluster(world, { settings });
  const kubectl = meterKubectl(world);
  await cluster.kubectl("create", "secret", "generic", "keys", "--from-literal=NAMED=hush-named");
  world.git("remote", "add", "origin", "https://me:hush-remote@git.invalid/shop");
  world.env.UNRELATED = "hush-unrelated";
  world.agent(
    "looker",
    `{ id -u; ls /var/run/secrets; env | grep hush; git config -l | grep hush; cat /proc/*/cmdline | grep -c 'hush-[on]'
    coppice approve "$COPPICE_TASK"; } >seen 2>&1
    ln -s ${world.env.HOME}/.kube/config link; coppice report; ${LISTEN}`,
    "interactive",
  );
  const task = await world.task("Look", "looker", ...IN_CLUSTER, "--follow");

  const seen = world.read(`${task.worktree}/seen`);
  expect(seen).toMatch(/^1000\n.*No such file.*\n.*\n.*\n0\n.*From a sandbox, only a task's own tools/);
  expect(seen.match(/\w+=hush-\w+/g).sort()).toEqual(["NAMED=hush-named", "OWN=hush-own"]);
  expect(await world.text("diff", task.id)).not.toContain("developer-token");
  const pod = await cluster.podOf(task);
  expect(JSON.stringify(pod) + kubectl.arguments()).not.toContain("hush");
  expect([pod.spec.nodeName, pod.spec.containers[0].resources.limits]).toEqual([
    "node2",
    { cpu: "500m", memory: "314572800" },
  ]);
});

test("the terminal, messages, live diffs, the shell, Try it, stop and resume work as in any sandbox", async () => {
  await takePorts();
  const world = new World();
  const cluster = await useCluster(world);
  world.agent(
    "obeyer",
    `${status("idle")}; while IFS= read -r line; do ${status("working")}; eval "\${line#*Run: }"; ${status("done")}; done`,
    "interactive",
  );
  await world.text("config", "project.run", "httpd -f -p $PORT");
  const task = await world.task("Obey", "obeyer", ...IN_CLUSTER);
  const { worktree } = await world.untilTask(task, { activity: "idle" });
  const terminal = await world.attach(task);
  terminal.type("echo typed-$((6 * 7))\r");
  await terminal.shows("typed-42");

  const before = await world.api("changes", { task: task.id, live: true });
  const changed = world.api("await_changes", { task: task.id, head: before.head });
  await world.text("send", task.id, "Run: echo hello >index.html; echo wip >>README.md; git stash -q");
  expect((await changed).files.map(({ path }) => path)).toContain("index.html");
  world.write(`${worktree}/mine.txt`, "from-my-editor\n");
  await world.text("send", task.id, "Run: cat mine.txt");
  await terminal.shows("from-my-editor");

  const shell = await world.attach(task, "shell");
  shell.type("cat index.html mine.txt >both.txt; exit\r");
  await shell.ended();
  expect(await world.text("diff", task.id)).toMatch(/both.txt\n.*\n\+hello\n\+from-my-editor/);
  const { url } = await world.api("start_server", { task: task.id });
  expect(await (await fetch(url.replace("localhost", "127.0.0.1"))).text()).toBe("hello\n");

  await world.text("send", task.id, "Run: echo last >last.txt; echo written-$((1 + 1))");
  await terminal.shows("written-2");
  await world.text("stop", task.id);
  expect(world.read(`${worktree}/last.txt`)).toBe("last\n");
  await cluster.untilEmpty();
  await world.text("resume", task.id);
  await world.untilTask(task, { activity: "idle", run: 2 });
  await world.text("send", task.id, "Run: git stash pop -q; rm both.txt; coppice report");
  await world.untilTask(task, { state: "review" });
  await world.text("approve", task.id, "--follow");
  expect(world.git("ls-files").split("\n")).toEqual(["README.md", "index.html", "last.txt", "mine.txt"]);
  expect(world.read("README.md")).toBe("# Shop\nwip\n");
});

test("a conflict is resolved in a new pod, though it breaks the setup command there", async () => {
  const world = new World();
  await useCluster(world);
  await world.text("config", "project.setup", "! grep '<<<<' README.md");
  world.agent(
    "editor",
    `if git rev-parse -q --verify MERGE_HEAD; then grep -q 'setup command' "$1" && grep '^#' README.md >both && mv both README.md
    else echo '# Theirs' >README.md; fi`,
  );
  const task = await world.task("Edit", "editor", ...IN_CLUSTER, "--follow");
  world.commit({ "README.md": "# Mine\n" });
  await world.run(["approve", task.id]);
  await world.until(({ tasks }) => tasks[0].state === "review" && tasks[0].submission.number === 2);
  await world.text("approve", task.id, "--follow");
  expect(world.read("README.md")).toBe("# Theirs\n# Mine\n");
});

test("a large repository, its LFS files and its submodule enter the cluster once for a whole batch", async () => {
  const MB = 1024 * 1024;
  const world = new World();
  const cluster = await useCluster(world);
  const kubectl = meterKubectl(world);
  world.lend("git-lfs");
  world.git("lfs", "install", "--local");
  const library = new World();
  library.commit({ "library.bin": randomBytes(MB) });
  world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "vendor");
  world.commit({
    ".gitattributes": "*.lfs filter=lfs -text\n",
    "large.bin": randomBytes(4 * MB),
    "model.lfs": randomBytes(MB),
  });
  world.plans(4);
  world.agent(
    "sizer",
    `${PLAN_NUMBER}; cat large.bin model.lfs vendor/library.bin | wc -c >size-$n; git add -A; git commit -qm Size`,
  );
  await world.text(
    "run",
    "plans",
    "--agent",
    "sizer",
    "--max-parallel",
    "2",
    "--check",
    "test -s model.lfs",
    ...IN_CLUSTER,
    "--follow",
  );

  const tasks = await world.json("list");
  expect(tasks.map(({ branch }, index) => world.git("show", `${branch}:size-${index + 1}`))).toEqual(
    Array(4).fill(`${6 * MB}`),
  );
  expect(world.git("log", "--format=", "--name-only", `main..${tasks[0].branch}`)).toBe("size-1");
  // Eight pods have had all 6 MB.
  expect(kubectl.sent()).toBeGreaterThan(6 * MB);
  expect(kubectl.sent()).toBeLessThan(7 * MB);
  await cluster.untilEmpty();
});
