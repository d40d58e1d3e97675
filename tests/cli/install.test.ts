// `cargo install --git` builds in a checkout that has no pages, and keeps that checkout for the next try.
// A whole install takes minutes, so these run the command's build script alone, against a scripted npm.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT, World } from "../support/world.ts";

/** Returns what runs the build script, and gives the Rust expression that it wrote for the command. */
function bareCheckout(world) {
  const script = `${world.root}/build-script`;
  execFileSync("rustc", ["--edition", "2024", "-o", script, `${ROOT}/crates/cli/build.rs`]);
  world.commit({ "ui/package.json": "{}", "crates/cli/Cargo.toml": "" });
  return () => {
    execFileSync(script, { cwd: `${world.repo}/crates/cli`, env: { ...world.env, OUT_DIR: world.root } });
    return world.read(`${world.root}/pages.rs`);
  };
}

/** An npm that installs `packages`, and can build the pages only if those were "all". */
function npmInstalling(world, packages) {
  const script = `#!/bin/sh
case $1 in
  ci) mkdir -p node_modules; echo ${packages} >node_modules/.package-lock.json ;;
  run) grep -qs all node_modules/.package-lock.json && mkdir ui/dist && touch ui/dist/index.html ;;
esac`;
  world.write(`${world.bin}/npm`, script, 0o755);
}

test("a build without the pages records why, and the next one with a working Node has them", () => {
  const world = new World();
  const build = bareCheckout(world);
  expect(build()).toBe('Err("npm was not on PATH")');
  npmInstalling(world, "some");
  expect(build()).toBe('Err("`npm run build --workspace ui` failed")');
  npmInstalling(world, "all");
  expect(build()).toContain('Ok(&[("index.html"');
});

test("an install of the packages that was interrupted is done again", () => {
  const world = new World();
  const build = bareCheckout(world);
  world.write("node_modules/react/package.json", "{}");
  npmInstalling(world, "all");
  expect(build()).toContain('Ok(&[("index.html"');
});

test("packages that were installed beforehand are left alone when the pages fail to build", () => {
  const world = new World();
  const build = bareCheckout(world);
  world.write("node_modules/.package-lock.json", "mine");
  npmInstalling(world, "all");
  expect(build()).toContain("Err(");
  expect(world.read("node_modules/.package-lock.json")).toBe("mine");
});
