// Fails unless the minimum Rust version in Cargo.toml is the one that users are told, and is enough for every locked
// dependency. Cargo compares those only with the compiler in use, which may be newer, and only for its own platform.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);
const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
const minimum = read("Cargo.toml").match(/^rust-version = "(.*)"$/m)[1];
const faults = [];

for (const file of ["README.md", "scripts/setup.sh"]) {
  const stated = [...read(file).matchAll(/\bRust\s+(1\.\d+)/g)].map(([, version]) => version);
  if (!stated.length) faults.push(`${file} does not say that Rust ${minimum} is needed.`);
  for (const version of stated.filter((version) => version !== minimum))
    faults.push(`${file} says Rust ${version}, and Cargo.toml says ${minimum}.`);
}

const metadata = execFileSync("cargo", ["metadata", "--locked", "--all-features", "--format-version", "1"], {
  cwd: root,
  maxBuffer: Number.POSITIVE_INFINITY,
  stdio: ["ignore", "pipe", "inherit"],
});
const inFull = (version) => `${version}.0`.split(".").slice(0, 3).join(".");
const isNewer = (version) => inFull(version).localeCompare(inFull(minimum), "en", { numeric: true }) > 0;
for (const { name, version, rust_version: needed } of JSON.parse(metadata).packages) {
  if (needed && isNewer(needed))
    faults.push(`${name} ${version} needs Rust ${needed}. Lock an older one, or raise rust-version from ${minimum}.`);
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
