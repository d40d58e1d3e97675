#!/usr/bin/env bash
# Builds and opens the app. With no display, runs the sample project in the terminal instead.
set -euo pipefail
cd "$(dirname "$0")/.."
built=$(realpath -m "${CARGO_TARGET_DIR:-target}" 2>/dev/null || echo "$PWD/target")/debug

if [[ $(uname) == Linux && -z ${DISPLAY:-} && -z ${WAYLAND_DISPLAY:-} ]]; then
  echo "There is no display, so this builds the command alone and runs the sample in the terminal."
  bash scripts/setup.sh cli
  cargo build --locked --package coppice
  exec "$built/coppice" demo
fi

bash scripts/setup.sh app
npm run --silent build --workspace ui
cargo build --locked --workspace
echo "Opening Coppice. The command is $built/coppice."
exec "$built/coppice-app" "$@"
