#!/usr/bin/env bash
# Stands in for rustc on the workspace's own crates, for lint.sh. `npm test` and `npm start` build those again.
exec clippy-driver "$@" --deny warnings -C opt-level=0
