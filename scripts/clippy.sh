#!/usr/bin/env bash
# Stands in for rustc on the workspace's own crates, for lint.sh. What it builds is never run as the product.
exec clippy-driver "$@" --deny warnings -C opt-level=0
