#!/usr/bin/env bash
# Runs every test. Arguments narrow the end-to-end ones, as in `npm test -- cli/review`.
set -euo pipefail
cd "$(dirname "$0")/.."

bash scripts/setup.sh test
bash scripts/build-ui.sh
cargo build --locked --workspace
bash scripts/build-released.sh
if (($# == 0)); then
  cargo test --locked --workspace --quiet
  npm test --silent --workspace ui
fi
cd tests
exec bash ../scripts/isolate.sh ../node_modules/.bin/vitest run "$@"
