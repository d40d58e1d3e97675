#!/usr/bin/env bash
# Checks the GitHub workflows with actionlint, and the shell in them and in scripts/ with ShellCheck.
set -euo pipefail
cd "$(dirname "$0")/.."

packages="actionlint=1.7.12 shellcheck=0.11.0"
tools=$PWD/node_modules/.cache/coppice-lint

if ! command -v micromamba >/dev/null; then
  if ! command -v actionlint >/dev/null || ! command -v shellcheck >/dev/null; then
    echo "The lint needs actionlint and shellcheck. Install them, or micromamba to have them fetched, then run this again." >&2
    exit 1
  fi
else
  if [[ ! -f $tools/stamp || $(<"$tools/stamp") != "$packages" ]]; then
    echo "Installing $packages from conda-forge"
    rm -rf "$tools"
    # shellcheck disable=SC2086 # Each word is a package.
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge $packages >/dev/null
    echo "$packages" >"$tools/stamp"
  fi
  PATH=$tools/bin:$PATH
fi

actionlint .github/workflows/*.yml
shellcheck --severity warning .ci/run scripts/*.sh
