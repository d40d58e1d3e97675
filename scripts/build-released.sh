#!/usr/bin/env bash
# Builds the last released `coppice` from this repository's history, for the test that upgrades from it.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=99634a4
folder=${CARGO_TARGET_DIR:-$PWD/target}/released
[[ -x $folder/coppice && $(<"$folder/commit") == "$commit" ]] && exit
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  echo "The upgrade test needs commit $commit. Run \`git fetch --unshallow\`, then run this again." >&2
  exit 1
fi
echo "Building the released version, $commit"
rm -rf "$folder"
mkdir -p "$folder/source"
git archive "$commit" | tar -x -C "$folder/source"
env -u RUSTC_WORKSPACE_WRAPPER cargo build --quiet --locked --package coppice --manifest-path "$folder/source/Cargo.toml" --target-dir "$folder/build"
mv "$folder/build/debug/coppice" "$folder/coppice"
rm -rf "$folder/source" "$folder/build"
echo "$commit" >"$folder/commit"
