#!/usr/bin/env bash
# Runs a command beside a real Kubernetes cluster of two nodes, which is made for it and removed after it.
#
#   cluster.sh COMMAND...
#
# The cluster and the command share namespaces of their own, so they reach no other network, and all their processes end
# together. The command finds the cluster through $LAB, and controls it with the scripts in tests/cluster/lab.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)

if ((EUID != 0)) || [[ ! -d /sys/fs/cgroup/memory ]]; then
  echo "The test cluster needs root and cgroups v1. To run the other tests: npm test -- --exclude 'cluster/**'" >&2
  exit 1
fi
bash "$top/scripts/setup.sh" cluster

export LAB_PROGRAMS=$top/node_modules/.cache/coppice-tests/cluster LAB_SCRIPTS=$top/tests/cluster/lab
source "$LAB_SCRIPTS/common.sh"
LAB=$(mktemp -d /tmp/coppice-lab.XXXXXX)
export LAB
clean_up() {
  # A second Ctrl-C must not leave it half removed.
  trap '' INT TERM HUP
  power_off "${LAB##*/}"
  rm -rf "$LAB"
}
trap clean_up EXIT
boot_machine "${LAB##*/}" bash "$LAB_SCRIPTS/main.sh" "$@" <&0 &
wait $!
