#!/usr/bin/env bash
# Checks formatting, lints all code and the workflows, type-checks the window's source, and checks the minimum Rust version.
set -euo pipefail
cd "$(dirname "$0")/.."

bash scripts/setup.sh test
node_modules/.bin/biome ci --error-on-warnings
npm run --silent typecheck --workspace ui
bash scripts/lint-scripts.sh
node scripts/check-rust-version.mjs
cargo fmt --all --check
bash scripts/build-ui.sh
# `cargo clippy` would check every dependency for itself. A build shares them with `npm test`.
RUSTC_WORKSPACE_WRAPPER="$PWD/scripts/clippy.sh" cargo build --locked --workspace --all-targets
