#!/usr/bin/env bash
# Measures a release build against its baselines. Arguments choose workloads, as in `npm run bench -- batch pty`.
set -euo pipefail
cd "$(dirname "$0")/.."

bash scripts/setup.sh bench
npm run --silent build --workspace ui
mkdir -p bench/bare/dist
cp bench/bare/index.html node_modules/@xterm/xterm/{lib/xterm.js,css/xterm.css} bench/bare/dist/
cargo build --locked --release --workspace --features coppice-app/bench
COPPICE_BUILD=$(realpath "${CARGO_TARGET_DIR:-target}")/release exec node bench/run.mjs "$@"
