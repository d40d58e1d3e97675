#!/usr/bin/env bash
# Builds the page that the app embeds, unless it is up to date: a new page makes cargo build the app again.
set -euo pipefail
cd "$(dirname "$0")/.."

# `npm ci` removes the stamp. It dates from before the build, so an edit made meanwhile counts.
stamp=node_modules/.built-ui
edited() { find ui/* src-tauri/icons \( -path ui/dist -o -path ui/node_modules \) -prune -o -newer "$stamp" -print; }
if [[ ! -f $stamp || ! -f ui/dist/index.html || -n $(edited) ]]; then
  touch "$stamp.new"
  npm run --silent build --workspace ui
  mv "$stamp.new" "$stamp"
fi
