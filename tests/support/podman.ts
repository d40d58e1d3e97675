// Real Podman with storage of its own, and an image made from this machine's programs.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect } from "vitest";
import { COPPICE, IS_ROOT, needRoot, which } from "./world.ts";

export const IMAGE = "localhost/coppice-test";

/** The lines of a sandbox's settings that choose each engine. */
export const ENGINES = {
  bubblewrap: 'engine = "bubblewrap"',
  podman: `engine = "podman"\nimage = "${IMAGE}"\nnetwork_mode = "host"`,
};

/** Call at the top of a test file. `use(world, engine)` lets that world run sandboxes on that engine. */
export function podmanForFile() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cop-pod-"));
  const env = { CONTAINERS_CONF: `${folder}/containers.conf`, CONTAINERS_STORAGE_CONF: `${folder}/storage.conf` };
  const podman = (...args) =>
    execFileSync(which("podman"), args, {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, ...env },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const containers = () => (IS_ROOT ? podman("ps", "--all", "--format", "{{.Names}}") : "");

  beforeAll(() => {
    if (!IS_ROOT) return;
    // Podman's default runtime refuses hybrid cgroups, and its default limits exceed some machines' own.
    const limits = '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]';
    fs.writeFileSync(
      env.CONTAINERS_CONF,
      `[engine]\nruntime = "runc"\nevents_logger = "none"\ncgroup_manager = "cgroupfs"\n${limits}\n`,
    );
    fs.writeFileSync(
      env.CONTAINERS_STORAGE_CONF,
      `[storage]\ndriver = "vfs"\ngraphroot = "${folder}/graph"\nrunroot = "${folder}/run"\n`,
    );
    const root = `${folder}/image`;
    const copy = (from, to) => fs.cpSync(from, root + to, { dereference: true });
    for (const name of ["busybox", "bash", "git"]) copy(which(name), `/bin/${name}`);
    const linked = execFileSync("ldd", [which("bash"), which("git"), COPPICE], { encoding: "utf8" });
    const libraries = linked.match(/\/\S+\.so\S*(?= \()/g);
    const libc = path.dirname(libraries.find((library) => library.includes("/libc.so")));
    for (const library of [
      ...libraries,
      ...["libdl.so.2", "libpthread.so.0", "librt.so.1"].map((name) => `${libc}/${name}`),
    ])
      copy(library, library);
    for (const applet of execFileSync(which("busybox"), ["--list"], { encoding: "utf8" }).trim().split("\n"))
      if (applet !== "busybox") fs.symlinkSync("busybox", `${root}/bin/${applet}`);
    fs.mkdirSync(`${root}/usr`, { recursive: true });
    fs.symlinkSync("../bin", `${root}/usr/bin`);
    execFileSync("tar", ["-C", root, "-cf", `${root}.tar`, "."]);
    podman("import", `${root}.tar`, IMAGE);
  });
  // Registered first, so that it runs after each world has been stopped.
  beforeEach(({ onTestFinished }) => onTestFinished(() => expect(containers(), "containers left").toBe("")));
  afterAll(() => {
    if (IS_ROOT) {
      podman("rm", "--all", "--force", "--time=0");
      podman("rmi", "--all", "--force");
    }
    fs.rmSync(folder, { recursive: true, force: true });
  });

  return {
    podman,
    containers,
    /** Makes an image like the usual one, less some files. Its `sh` is bash: BusyBox's has its tools built in. */
    imageWithout(name, ...files) {
      const changes = [...["/bin/sh", ...files].map((file) => `--exclude=.${file}`), "--transform=s,bin/bash$,bin/sh,"];
      execFileSync("tar", ["-C", `${folder}/image`, ...changes, "-cf", `${folder}/${name}.tar`, "."]);
      podman("import", `${folder}/${name}.tar`, `localhost/${name}`);
      return `localhost/${name}`;
    },
    use(world, engine) {
      // Rootless Podman needs a range of user ids, and the tests' namespace gives an ordinary user only one.
      if (engine === "podman") needRoot("run a container");
      Object.assign(world.env, env);
      for (const tool of ["podman", "bwrap"]) fs.symlinkSync(which(tool), `${world.bin}/${tool}`);
      return world;
    },
  };
}
