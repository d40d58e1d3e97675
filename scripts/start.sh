#!/usr/bin/env bash
# Builds and opens the app. With no display, runs the sample project in the terminal instead.
set -euo pipefail
cd "$(dirname "$0")/.."
built=${CARGO_TARGET_DIR:-target}/debug
[[ $built == /* ]] || built=$PWD/$built

# Agents inherit this environment, so take out what npm added: its settings for this project, and
# its folders on PATH, where the tests' pinned agent CLIs would hide the user's own.
launch() {
  local folder folders path=
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    [[ $folder == */node_modules/.bin || $folder == */node-gyp-bin ]] || path+=${path:+:}$folder
  done
  cd "${INIT_CWD:-.}"
  unset "${!npm_@}" INIT_CWD NODE COLOR
  PATH=$path exec "$@"
}

if [[ $(uname) == Linux && -z ${DISPLAY:-} && -z ${WAYLAND_DISPLAY:-} ]]; then
  echo "There is no display, so this builds the command alone and runs the sample in the terminal."
  bash scripts/setup.sh cli
  cargo build --locked --package coppice
  launch "$built/coppice" demo
fi

bash scripts/setup.sh app
bash scripts/build-ui.sh
cargo build --locked --workspace
echo "Opening Coppice. The command is $built/coppice."
launch "$built/coppice-app" "$@"
