// The real npm, with packages that are tarballs in the repository, so that it needs no network.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { counter } from "./train.ts";
import { which } from "./world.ts";

/** Writes vendor/NAME.tgz, and returns that path. */
export function packTarball(world, name, files = {}) {
  const folder = `${world.root}/packs/${name}`;
  world.write(`${folder}/package/package.json`, JSON.stringify({ name, version: "1.0.0", ...files.manifest }));
  world.write(`${folder}/package/index.js`, `module.exports = ${JSON.stringify(name)};\n`);
  for (const [file, text] of Object.entries(files.more ?? {})) world.write(`${folder}/package/${file}`, text, 0o755);
  fs.mkdirSync(`${world.repo}/vendor`, { recursive: true });
  execFileSync(which("tar"), ["-czf", `${world.repo}/vendor/${name}.tgz`, "-C", folder, "package"]);
  return `vendor/${name}.tgz`;
}

/** Puts the real npm on the world's PATH, offline, and counts its installs. */
export function lendNpm(world) {
  const installs = counter(world, "npm");
  const real = fs.realpathSync(which("npm"));
  world.write(`${world.bin}/npm`, `#!/bin/sh\n[ "$1" != ci ] || ${installs.tick}\nexec ${real} "$@"\n`, 0o755);
  world.write(`${world.env.HOME}/.npmrc`, "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n");
  return installs;
}
