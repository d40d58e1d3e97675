#!/usr/bin/env bash
# Runs the tests.
#   npm test                             all of them
#   npm test -- --exclude 'cluster/**'   all but those that need a Kubernetes cluster
#   npm test -- cli/review               only the end-to-end tests whose path has this in it
set -euo pipefail
cd "$(dirname "$0")/.."

bash scripts/setup.sh test
bash scripts/build-ui.sh
cargo build --locked --workspace
bash scripts/build-released.sh
if (($# == 0)) || [[ $1 == --exclude ]]; then
  cargo test --locked --workspace --quiet
  npm test --silent --workspace ui
fi
cd tests
vitest=(../node_modules/.bin/vitest run "$@")
[[ ${1:-} == cluster* ]] || bash ../scripts/isolate.sh "${vitest[@]}"
if (($# == 0)) || [[ $1 == cluster* ]]; then
  bash ../scripts/cluster.sh "${vitest[@]}"
fi
