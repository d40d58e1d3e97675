#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, so that the real agent CLIs in
# the tests can reach nothing but the scripted model. Its mounts are its own too.
set -euo pipefail
PATH="$PATH:/usr/sbin:/sbin"

if unshare --net --mount true 2>/dev/null; then
  exec unshare --net --mount sh -c 'ip link set lo up && exec "$@"' sh "$@"
elif unshare --user --map-root-user --net true 2>/dev/null; then
  # Root inside is needed only to raise the interface; the command runs as the user again.
  exec unshare --user --map-root-user --net sh -c \
    'ip link set lo up && user=$1 group=$2 && shift 2 && exec unshare --map-user="$user" --map-group="$group" "$@"' \
    sh "$(id -u)" "$(id -g)" "$@"
fi
echo "This system offers no network namespaces; the agent CLIs will run with the network visible." >&2
COPPICE_TEST_UNISOLATED=1 exec "$@"
