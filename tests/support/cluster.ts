// A namespace in the cluster that scripts/cluster.sh has started, and a world whose kubectl leads there.
// The world's user has only the Role in examples/kubernetes, and the namespace takes only restricted pods.

import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { COPPICE, ROOT, which } from "./world.ts";

const run = promisify(execFile);
const LAB = process.env.LAB;
if (!LAB) throw new Error("Run this through scripts/cluster.sh, as `npm test -- cluster` does.");

/** Where pods reach the servers of a test. */
export const HUB = "10.77.0.1";
export const IMAGE = "lab.invalid/agent:1";
export const KUBECTL = `${process.env.LAB_PROGRAMS}/conda/bin/kubectl`;
export const CLAUDE = `${ROOT}/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`;

const script = (name, ...args) => run("bash", [`${process.env.LAB_SCRIPTS}/${name}.sh`, ...args]);

/** Switches "api", "node1" or "node2" "on" or "off". */
export const power = (part, state) => script("power", part, state);

/** Makes lab.invalid/NAME:1, unless an earlier file has. */
export async function image(name = "agent", programs = [which("bash"), which("git"), COPPICE]) {
  if (!fs.existsSync(`${LAB}/images/${name}.tar`)) await script("image", name, ...programs);
  return `lab.invalid/${name}:1`;
}

export async function admin(args, input = "") {
  const started = run(KUBECTL, ["--kubeconfig", `${LAB}/admin.json`, "--cache-dir", `${LAB}/cache`, ...args], {
    maxBuffer: 1 << 28,
  });
  started.child.stdin.on("error", () => {}).end(input);
  return (await started).stdout.trim();
}

/** Defines the sandbox `cluster`, with `settings` added to it. */
export async function useCluster(world, { settings = "", name = IMAGE, cleanUp = onTestFinished } = {}) {
  await image();
  const namespace = path.basename(world.root).toLowerCase();
  const kubectl = (...args) => admin(["--namespace", namespace, ...args]);
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const binding = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "RoleBinding",
    metadata: { name: "coppice", namespace },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "coppice" },
    subjects: [{ kind: "User", name: "developer" }],
  };
  const items = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } }, binding];
  await admin(["create", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await kubectl("create", "-f", `${ROOT}/examples/kubernetes/role.yaml`);
  await kubectl("wait", "--for=create", "serviceaccount/default");
  cleanUp(() => kubectl("delete", "pods", "--all", "--force", "--wait=false").then(() => {}));

  const signIn = (token = "developer-token", current = "lab") => {
    const config = {
      "current-context": current,
      contexts: [
        { name: "lab", context: { cluster: "lab", user: "developer", namespace } },
        { name: "other", context: { cluster: "lab", user: "developer", namespace: "default" } },
      ],
      clusters: [{ name: "lab", cluster: { server: `https://${HUB}:6443`, "insecure-skip-tls-verify": true } }],
      users: [{ name: "developer", user: { token } }],
    };
    const file = `${world.env.HOME}/.kube/config`;
    fs.renameSync(world.write(`${file}.new`, JSON.stringify(config)), file);
  };
  signIn();
  fs.symlinkSync(KUBECTL, `${world.bin}/kubectl`);
  world.config(`[sandboxes.cluster]\nengine = "kubernetes"\nimage = "${name}"\n${settings}`);

  const pods = async (...selector) => JSON.parse(await kubectl("get", "pods", "-o", "json", ...selector)).items;
  return {
    namespace,
    kubectl,
    signIn,
    pods,
    podOf: async (task) =>
      (await pods("-l", `coppice/task=${task.id}`)).find(({ metadata }) => /-agent-/.test(metadata.name)),
    /** As `kubectl drain` does. */
    evict({ metadata: { name } }) {
      const eviction = JSON.stringify({ apiVersion: "policy/v1", kind: "Eviction", metadata: { name } });
      return admin(["create", "--raw", `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, "-f", "-"], eviction);
    },
    /** Waits until Coppice has deleted every pod. */
    untilEmpty: () => kubectl("wait", "--for=delete", "pods", "--all", "--timeout=60s"),
    /** Changes the text of config.toml. */
    correct(from, to) {
      const file = `${world.home}/config.toml`;
      fs.renameSync(world.write(`${file}.new`, world.read(file).replace(from, to)), file);
    },
  };
}

/** A server through which a script in a pod says where it has got to, and waits for the test. */
export async function startDesk(cleanUp = onTestFinished) {
  const [heard, opened] = [[], new Set()];
  let waiting = [];
  const wake = () => {
    for (const resolve of waiting.splice(0)) resolve();
  };
  const until = async (holds) => {
    while (!holds()) await new Promise((resolve) => waiting.push(resolve));
  };
  const server = http.createServer(async (request, response) => {
    const [, verb, word] = request.url.split("/");
    heard.push(word);
    wake();
    if (verb === "wait") await until(() => opened.has(word));
    response.end();
  });
  await once(server.listen(0, HUB), "listening");
  cleanUp(() => {
    waiting = [];
    server.close().closeAllConnections();
  });
  const call = (verb) => (word) => `wget -qO- http://${HUB}:${server.address().port}/${verb}/${word}`;
  const count = (word) => heard.filter((one) => one === word).length;
  return {
    heard,
    count,
    /** Each of these is a line of shell. */
    say: call("say"),
    wait: call("wait"),
    hears: (word, times = 1) => until(() => count(word) >= times),
    open(word) {
      opened.add(word);
      wake();
    },
  };
}

/** Puts a kubectl on the world's PATH that logs its arguments, and counts the bytes that it is given. */
export function meterKubectl(world) {
  world.lend("tee");
  fs.rmSync(`${world.bin}/kubectl`);
  const log = `${world.root}/kubectl`;
  const wrapper = `#!/usr/bin/env bash\necho "$*" >>${log}.arguments\nexec ${KUBECTL} "$@" < <(tee -a ${log}.input)\n`;
  world.write(`${world.bin}/kubectl`, wrapper, 0o755);
  return { sent: () => fs.statSync(`${log}.input`).size, arguments: () => world.read(`${log}.arguments`) };
}
