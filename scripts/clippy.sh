#!/usr/bin/env bash
# Stands in for rustc on the workspace's own crates, so that a build of them is also their lint.
exec clippy-driver "$@" --deny warnings
