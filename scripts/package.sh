#!/usr/bin/env bash
# Builds a .deb on Linux, or an app and a disk image on macOS, under target/release/bundle.
set -euo pipefail
cd "$(dirname "$0")/.."

bash scripts/setup.sh app
npm run --silent build --workspace ui
cargo build --locked --release --workspace

built=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
extras=$built/extras
rm -rf "$extras" "$built/bundle"
mkdir -p "$extras"/{bin,share/{man/man1,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d,doc/coppice}}
cp "$built/coppice" "$extras/bin/"
"$built/coppice" man "$extras/share/man/man1"
gzip -9n "$extras"/share/man/man1/*
"$built/coppice" completions bash >"$extras/share/bash-completion/completions/coppice"
"$built/coppice" completions zsh >"$extras/share/zsh/vendor-completions/_coppice"
"$built/coppice" completions fish >"$extras/share/fish/vendor_completions.d/coppice.fish"
cp -R README.md LICENSE Containerfile docs examples skills "$extras/share/doc/coppice/"
cp LICENSE "$extras/share/doc/coppice/copyright"

if [[ $(uname) == Linux ]]; then
  # The programs need a C library at least as new as the one that they were built against.
  libc=$(getconf GNU_LIBC_VERSION)
  bundles=deb
  config="{\"linux\": {\"deb\": {\"files\": {\"/usr\": \"$extras\"}, \"depends\": [\"git (>= 1:2.38)\", \"libc6 (>= ${libc#* })\"], \"recommends\": [\"bubblewrap\", \"slirp4netns\"]}}}"
else
  bundles=app,dmg
  config="{\"macOS\": {\"files\": {\"MacOS/coppice\": \"$built/coppice\"}}}"
fi
node_modules/.bin/tauri bundle --ci --bundles "$bundles" --config "{\"bundle\": $config}"
