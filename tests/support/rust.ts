// The Rust toolchain, for a world.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { World, which } from "./world.ts";

/** The toolchain's own programs, since rustup's stand-ins need the real HOME. */
export function rustPrograms() {
  const sysroot = execFileSync(which("rustc"), ["--print", "sysroot"], { encoding: "utf8" }).trim();
  return Object.fromEntries([
    ...["cargo", "cargo-fmt", "rustc", "rustdoc", "rustfmt"].map((name) => [name, `${sysroot}/bin/${name}`]),
    ...["cc", "ld"].map((name) => [name, which(name)]),
  ]);
}

/** A crate with one function and its test. */
export function cargoWorld(files = {}) {
  const world = new World();
  for (const [name, file] of Object.entries(rustPrograms())) fs.symlinkSync(file, `${world.bin}/${name}`);
  world.commit({
    ".gitignore": "target/\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "pub fn one() -> u8 { 1 }\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n",
    ...files,
  });
  return world;
}
