#!/usr/bin/env bash
# Type-checks and lints the workspace, tests included, for a Mac with Apple silicon. Nothing is linked or run, so it
# needs no Apple SDK. Arguments go to `cargo check`.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-apple-darwin
cache=${CARGO_TARGET_DIR:-$PWD/target}/check-macos
# The oldest release on conda-forge that has the Apple standard library and can build Coppice.
conda_rust=1.96.0

has_standard_library() { compgen -G "$(rustc --print target-libdir --target $target)/libstd-*" >/dev/null; }

use_conda() {
  local prefix=$cache/rust-$conda_rust host
  host=$(rustc --print host-tuple)
  if [[ ! -f $prefix/installed ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "Rust's standard library for $target is missing. Install rustup or micromamba, then run this again." >&2
      exit 1
    fi
    echo "Installing Rust $conda_rust with its standard library for $target in $prefix"
    rm -rf "$prefix"
    micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge \
      "rust=$conda_rust" "rust-std-$host=$conda_rust" "rust-std-$target=$conda_rust" >/dev/null
    touch "$prefix/installed"
  fi
  # Another compiler cannot reuse what the usual one has built.
  export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=$cache/target
}

# Some dependencies compile C or Objective-C. A type check never reads the result, so empty files will do.
use_empty_objects() {
  mkdir -p "$cache"
  cat >"$cache/cc" <<'SCRIPT'
#!/bin/sh
while [ $# -gt 1 ]; do
  if [ "$1" = -o ]; then : >"$2"; fi
  shift
done
SCRIPT
  cat >"$cache/ar" <<'SCRIPT'
#!/bin/sh
: >"$2"
SCRIPT
  chmod +x "$cache/cc" "$cache/ar"
  export "CC_${target//-/_}=$cache/cc" "AR_${target//-/_}=$cache/ar"
}

# The usual compiler is much the cheaper: it reuses the macros and build scripts of an earlier `cargo build`.
has_standard_library || { rustup target add $target && has_standard_library; } || use_conda
[[ $(uname) == Darwin ]] || use_empty_objects

export RUSTC_WORKSPACE_WRAPPER=${RUSTC_WORKSPACE_WRAPPER:-$PWD/scripts/clippy.sh}
cargo check --locked --workspace --all-targets --target $target "$@"
