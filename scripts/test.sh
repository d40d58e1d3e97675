#!/usr/bin/env bash
# Runs the tests.
#   npm test                             all but the end-to-end tests that are tagged as long
#   npm test -- --all                    all of them
#   npm test -- --exclude 'cluster/**'   all but those that need a Kubernetes cluster
#   npm test -- cli/review               only the end-to-end tests whose path has this in it
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "") parts="units local cluster" choice=(--tags-filter '!long') ;;
  --all) parts="units local cluster" choice=("${@:2}") ;;
  --exclude) parts="units local" choice=("$@") ;;
  cluster*) parts="cluster" choice=("$@") ;;
  *) parts="local" choice=("$@") ;;
esac

bash scripts/setup.sh test
bash scripts/build-ui.sh
cargo build --locked --workspace
bash scripts/build-released.sh
if [[ $parts == *units* ]]; then
  cargo test --locked --workspace --quiet
  npm test --silent --workspace ui
fi
cd tests
vitest=(../node_modules/.bin/vitest run "${choice[@]}")
if [[ $parts == *local* ]]; then
  bash ../scripts/isolate.sh "${vitest[@]}"
fi
if [[ $parts == *cluster* ]]; then
  bash ../scripts/cluster.sh "${vitest[@]}"
fi
if (($# == 0)); then
  echo "The tests that are counted as skipped are the long ones. \`npm test -- --all\` runs them too."
fi
