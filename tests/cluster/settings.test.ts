// Mistakes in a Kubernetes sandbox's settings, and what `coppice doctor` says of a cluster.

import fs from "node:fs";
import { expect, test } from "vitest";
import { admin, IMAGE, image, useCluster } from "../support/cluster.ts";
import { COPPICE, ROOT, World, which } from "../support/world.ts";

const sandbox = (name, settings, from = IMAGE) =>
  `[sandboxes.${name}]\nengine = "kubernetes"\n${from ? `image = "${from}"` : ""}\n${settings}`;

test("a setting that is wrong is refused at once, by its name, and no task is made", async () => {
  const world = new World();
  await useCluster(world);
  world.agent("quick", "touch made");
  const template = (text) => `pod_template = ${JSON.stringify(text)}`;
  const mistakes = [
    ['context = "lba"', /no such context.*lba/],
    ['namespace = "default"', /cannot create resource "pods".*"default"/],
    ['namespace = "My Team"', /`namespace` must be/],
    ["network = false", /cannot enforce.*`network`/],
    ['mounts = [{ host_path = "/usr" }]', /cannot enforce.*`mounts`/],
    [template("pod.yml"), /Could not read the `pod_template` .*pod.yml/],
    [template("spec:\n  nodeSelecter: { a: b }\n"), /unknown field.*nodeSelecter/],
    [template("spec:\n nodeName: a\n   b: c\n"), /cannot be merged.*line 3/],
    [template("spec: {}\n---\nspec: {}\n"), /more than one document/],
    [template("spec:\n  hostNetwork: true\n"), /shares the node's network/],
    [template("spec:\n  containers: [{ name: main, env: [] }]\n"), /container is called `agent`/],
  ];
  const refusal = (name) => world.fails("new", "A", "--prompt", "B", "--agent", "quick", "--sandbox", name);
  for (const [index, [settings, words]] of mistakes.entries()) {
    world.config(sandbox(`wrong${index}`, settings));
    expect(await refusal(`wrong${index}`)).toMatch(words);
  }
  world.config(`${sandbox("bare", "", "")}\n[sandboxes.local]\nnamespace = "agents"`);
  expect(await refusal("bare")).toContain("needs an `image`");
  expect(await refusal("local")).toContain('Set `engine = "kubernetes"`');
  world.commit({ ".coppice/sandboxes/theirs.json": JSON.stringify({ engine: "kubernetes", image: IMAGE }) });
  expect(await refusal("theirs")).toContain("coppice trust");
  fs.rmSync(`${world.bin}/kubectl`);
  expect(await refusal("cluster")).toContain("needs kubectl");
  expect(await world.json("list")).toEqual([]);
});

test("doctor names what is missing, and finds stray pods", async () => {
  const world = new World();
  const cluster = await useCluster(world);
  world.agent("sleeper", "sleep 1000");
  const task = await world.task("Sleep", "sleeper", "--sandbox", "cluster");
  await world.untilTask(task, { alive: true });
  const { metadata, spec } = await cluster.podOf(task);
  const stray = { kind: "Pod", apiVersion: "v1", metadata: { name: "left-behind", labels: metadata.labels }, spec };
  await admin(["--namespace", cluster.namespace, "create", "-f", "-"], JSON.stringify(stray));
  world.config(sandbox("role", 'namespace = "default"'));
  world.config(sandbox("secret", 'secrets = ["kyes"]'));
  world.config(sandbox("plain", "", await image("plain", [which("git")])));
  world.config(sandbox("gitless", "", await image("gitless", [COPPICE])));

  const findings = JSON.parse((await world.run(["doctor", "--json"])).stdout);
  const about = (name) => findings.filter(({ subject }) => subject === `sandbox ${name}`);
  expect(about("cluster")).toMatchObject([
    { level: "ok" },
    {
      level: "warning",
      text: "No task is using these stray pods: left-behind",
      fix: expect.stringContaining("delete pod left-behind`"),
    },
  ]);
  expect(["role", "secret", "plain", "gitless"].map((name) => about(name)[0])).toMatchObject(
    [
      /may not: create pods, .*create pods\/exec/,
      /secret "kyes" not found/,
      /cannot run `coppice pod`/,
      /has no git/,
    ].map((words) => ({ level: "problem", text: expect.stringMatching(words) })),
  );
  expect(await cluster.pods()).toHaveLength(2);
});

test("the manual's examples run", async () => {
  const world = new World();
  const cluster = await useCluster(world);
  const page = world.read(`${ROOT}/docs/kubernetes.md`);
  const block = (language) => page.match(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s"))[1];
  const settings = block("toml")
    .replace(/image = ".*"/, `image = "${IMAGE}"`)
    .replace('"agents"', `"${cluster.namespace}"`);
  world.write(`${world.home}/config.toml`, `default_agent = "quick"\n${settings}`);
  world.agent("quick", "touch made");
  world.plans(1);
  for (const line of block("sh").trim().split("\n")) await world.text(...line.split("#")[0].trim().split(" ").slice(1));
  await world.until(({ tasks }) => tasks[0].state === "review");

  world.write(`${world.home}/pod.yaml`, block("yaml"));
  world.config(sandbox("templated", 'pod_template = "pod.yaml"'));
  const templated = await world.task("Templated", "quick", "--sandbox", "templated");
  const { spec } = await world.until(() => cluster.podOf(templated));
  expect(spec.containers[0].env).toEqual([{ name: "DATABASE_URL", value: "postgres://localhost/test" }]);
  await cluster.kubectl("create", "-f", `${ROOT}/examples/kubernetes/network-policy.yaml`);
});
