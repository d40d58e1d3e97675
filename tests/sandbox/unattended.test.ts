// `--unattended`: a sandbox that needs no settings, in which the agent's prompts are off.

import fs from "node:fs";
import { expect, test } from "vitest";
import { ASKING, GUARDED, itemOf, realCli, report } from "../support/clis.ts";
import { World } from "../support/world.ts";

test.each([...Object.keys(ASKING), "qwen"])("%s shows no dialog there, and still asks on the host", async (name) => {
  const { world, model } = await realCli(name, { args: ASKING[name] });
  world.lend("bwrap", "slirp4netns");
  model.on("Do Work", { shell: GUARDED.shell }, report("Worked"));
  model.on("Do Work again", GUARDED);
  const task = await world.task("Work", name, "--unattended");
  await world.until(({ tasks, inbox }) => {
    expect(inbox).toEqual([]);
    return tasks[0].state === "review";
  });
  expect(await world.text("diff", task.id)).toContain("guarded");
  await itemOf(world, "permission", await world.task("Work again", name));
});

test("it has my tools, registries and submodules, and none of my keys, projects or branches", async () => {
  const world = new World({ parent: "/var/tmp" });
  world.lend("bwrap", "slirp4netns");
  const home = world.env.HOME;
  const secrets = [
    ".ssh/id",
    ".cargo/credentials.toml",
    ".local/share/keyrings/login",
    ".cache/browser/cookies",
    "other/lib/code",
  ];
  for (const file of [...secrets, "other/.git/HEAD"]) world.write(`${home}/${file}`, "hunter2");
  world.write(`${home}/.npmrc`, "registry=https://me:hunter2@npm.test/\n//npm.test/:_authToken=hunter2\n");
  world.write(
    `${home}/.cargo/config.toml`,
    '[registries.own]\nindex = "sparse+https://crates.test/"\ntoken = "hunter2"\n',
  );
  world.write(`${home}/.cargo/registry/crate`, "a crate\n");
  world.write(`${home}/sdk/v1/lib/data`, "a toolchain\n");
  world.write(`${home}/sdk/v1/bin/tool`, `#!/bin/sh\ncat ${home}/sdk/v1/lib/data\n`, 0o755);
  world.write(`${home}/other/bin/script`, "#!/bin/sh\necho a script\n", 0o755);
  fs.mkdirSync(`${home}/.local/bin`);
  fs.symlinkSync("../../sdk/v1/bin/tool", `${home}/.local/bin/tool`);
  fs.symlinkSync(`${home}/other/bin/script`, `${home}/.local/bin/script`);
  Object.assign(world.env, { PATH: `${home}:${home}/.local/bin:${world.bin}`, GITHUB_TOKEN: "hunter2" });
  const library = new World();
  library.commit({ "lib.txt": "a submodule\n" });
  world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "vendor/lib");
  world.git("commit", "-qm", "Add a submodule");
  const main = world.git("rev-parse", "main");

  const look = 'tool; script; cat vendor/lib/lib.txt "$CARGO_HOME/registry/crate"';
  world.agent(
    "curious",
    `{ ${look}; cat ~/.npmrc "$CARGO_HOME/config.toml"; env; cat ${secrets.map((file) => `${home}/${file}`).join(" ")}; } >seen 2>&1
echo spoiled >${home}/sdk/v1/lib/data
git add -A && git commit -qm Look && git -C ${world.repo} update-ref refs/heads/main HEAD; true`,
  );
  const task = await world.task("Look", "curious", "--unattended", "--check", look, "--follow");
  expect(task.state, task.reason).toBe("review");
  const expected = "a toolchain\na script\na submodule\na crate";
  const seen = world.read(`${task.worktree}/seen`);
  for (const text of [expected, "registry=https://npm.test/", "crates.test"]) expect(seen).toContain(text);
  expect(seen).not.toContain("hunter2");
  expect(await world.text("read", task.id, "--check")).toContain(expected);
  expect((await world.json("diff", task.id)).files.map(({ path }) => path)).toEqual(["seen"]);
  expect(world.git("rev-parse", "main")).toBe(main);
});

test("where there is no sandbox, it refuses", async () => {
  const world = new World();
  world.agent("any", "true");
  expect(await world.fails("new", "T", "--prompt", "x", "--agent", "any", "--unattended")).toContain("not installed");
  expect(await world.json("list")).toEqual([]);
});
