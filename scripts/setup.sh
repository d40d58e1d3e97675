#!/usr/bin/env bash
# Installs whatever is missing, and says what it installs.
#   setup.sh cli    to build the `coppice` command
#   setup.sh app    ... and the window
#   setup.sh test   ... and to run the tests
#   setup.sh bench  ... and the benchmarks
set -euo pipefail
cd "$(dirname "$0")/.."
level=$1
[[ $level == bench ]] && level="test" && wants_baselines=1

if ! command -v cargo >/dev/null; then
  echo "Coppice needs Rust 1.94 or later. Install it from https://rustup.rs, then run this again." >&2
  exit 1
fi

# What is needed, and the Debian package that provides it.
missing=()
program() { PATH="$PATH:/usr/sbin:/sbin" command -v "$1" >/dev/null || missing+=("$2"); }
library() { pkg-config --exists "$1" 2>/dev/null || missing+=("$2"); }
program git git
program cc build-essential
if [[ $(uname) == Linux ]]; then
  program pkg-config pkg-config
  if [[ $level != cli ]]; then
    library webkit2gtk-4.1 libwebkit2gtk-4.1-dev
    library gtk+-3.0 libgtk-3-dev
  fi
  if [[ $level == test ]]; then
    program Xvfb xvfb
    program WebKitWebDriver webkit2gtk-driver
    program xdotool xdotool
    program dbus-daemon dbus
    program dbus-monitor dbus
    program ip iproute2
    program unshare util-linux
    program ps procps
    program git-lfs git-lfs
    program ssh-keygen openssh-client
    program gh gh
    program bwrap bubblewrap
    program podman podman
    program runc runc
    program busybox busybox-static
    program sshd openssh-server
    ((EUID == 0)) || program newuidmap uidmap
  fi
fi
[[ -z ${wants_baselines:-} ]] || program tmux tmux

if ((${#missing[@]})); then
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages, then run this again: ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing system packages: ${missing[*]}"
  root=()
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

# A stamp records that an install has been done from this lock file.
is_current() { cmp -s package-lock.json "node_modules/.installed-$1"; }
if [[ $level == test ]] && ! is_current test; then
  echo "Installing npm packages for the window and the tests, with pinned copies of the agent CLIs (about 1.5 GB)"
  npm ci --no-audit --no-fund
  cp package-lock.json node_modules/.installed-test
elif [[ $level == app ]] && ! is_current test && ! is_current app; then
  echo "Installing npm packages for the window"
  npm ci --no-audit --no-fund --workspace ui
  cp package-lock.json node_modules/.installed-app
fi
