#!/usr/bin/env bash
# Installs whatever is missing, and says what it installs.
#   setup.sh cli    to build the `coppice` command
#   setup.sh app    ... and the window
#   setup.sh test   ... and to run the tests
#   setup.sh bench  ... and the benchmarks
#   setup.sh cluster  to run the tests, with a Kubernetes cluster
set -euo pipefail
cd "$(dirname "$0")/.."
level=$1
[[ $level == bench ]] && level="test" && wants_baselines=1
[[ $level == cluster ]] && level="test" && wants_cluster=1

if ! command -v cargo >/dev/null; then
  echo "Coppice needs Rust 1.95 or later. Install it from https://rustup.rs, then run this again." >&2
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
    program chromium chromium
    program dbus-daemon dbus
    program dbus-monitor dbus
    program ip iproute2
    program unshare util-linux
    program ps procps
    program git-lfs git-lfs
    program git-crypt git-crypt
    program make make
    python3 -c 'import ensurepip, venv' 2>/dev/null || missing+=(python3-venv)
    program ssh-keygen openssh-client
    program gh gh
    command -v micromamba >/dev/null || program glab glab
    program bwrap bubblewrap
    program slirp4netns slirp4netns
    program podman podman
    program runc runc
    program busybox busybox-static
    program mkfs.xfs xfsprogs
    program mkfs.btrfs btrfs-progs
    program openssl openssl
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

# The tests have no network, so what the projects in tests/projects install is fetched now.
cache=$PWD/node_modules/.cache/coppice-tests

# Runs fetch_NAME in an empty folder of the cache, unless it has already run with the same input files.
fill_cache() {
  local name=$1 inputs
  shift
  inputs=$(cat "$@" | cksum)
  [[ -f $cache/$name/stamp && $(<"$cache/$name/stamp") == "$inputs" ]] && return
  echo "Fetching what the tests need for $name"
  rm -rf "${cache:?}/$name"
  mkdir -p "$cache/$name"
  "fetch_$name" "$cache/$name"
  echo "$inputs" >"$cache/$name/stamp"
}

fetch_node() {
  cp -R tests/projects/node "$1/project"
  node_modules/.bin/pnpm --dir "$1/project" install --frozen-lockfile --ignore-scripts --store-dir "$1/store" --loglevel error
  rm -rf "$1/project" "$1"/store/*/projects
}

fetch_python() {
  python3 -m venv "$1/venv"
  "$1/venv/bin/pip" download --quiet --only-binary :all: --dest "$1/wheels" --requirement tests/projects/python-wheels.txt
  "$1/venv/bin/pip" install --quiet --no-index "$1"/wheels/uv-*.whl
  rm "$1"/wheels/uv-*.whl
}

fetch_cargo() {
  cp -R tests/projects/cargo "$1/project"
  CARGO_HOME=$1/home cargo fetch --quiet --manifest-path "$1/project/Cargo.toml"
  rm -rf "$1/project"
}

# Debian 12 has no package of it.
fetch_glab() {
  micromamba create --yes --quiet --prefix "$1/env" --channel conda-forge glab >/dev/null
}

# Debian's packages are only unpacked, since installing containerd would start it as a service.
fetch_cluster() {
  if ! command -v micromamba >/dev/null; then
    echo "The test cluster needs micromamba, to fetch Kubernetes from conda-forge. Install it, then run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$1/conda" --channel conda-forge etcd \
    kubernetes-client=1.34.3 kubernetes-node=1.34.3 kubernetes-server=1.34.3 >/dev/null
  apt-get update -qq
  (cd "$1" && apt-get download -qq containerd containernetworking-plugins 2>/dev/null)
  for package in "$1"/*.deb; do dpkg --extract "$package" "$1/debian" && rm "$package"; done
}

[[ -z ${wants_cluster:-} ]] || fill_cache cluster <(declare -f fetch_cluster)
if [[ $level == test && $(uname) == Linux ]]; then
  command -v glab >/dev/null || fill_cache glab <(echo glab)
  fill_cache node tests/projects/node/pnpm-lock.yaml node_modules/pnpm/package.json
  fill_cache python tests/projects/python-wheels.txt <(python3 --version)
  fill_cache cargo tests/projects/cargo/crates/*/Cargo.toml <(cargo --version)
fi
