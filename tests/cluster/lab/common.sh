# What the test cluster's scripts share. The cluster and each of its nodes is a "machine": a cgroup, with namespaces of
# its own for processes, mounts and the network.

# The address of the API server, and of whatever a test serves to pods.
HUB=10.77.0.1

tool_path() {
  echo "$LAB_PROGRAMS/conda/bin:$LAB_PROGRAMS/debian/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}

admin() {
  "$LAB_PROGRAMS/conda/bin/kubectl" --kubeconfig "$LAB/admin.json" --cache-dir "$LAB/cache" "$@"
}

# Nothing announces that a daemon is ready, so this asks until it is.
until_it_works() {
  local tries said
  for ((tries = 0; tries < 900; tries++)); do
    # In a trap, a bare `return` would give the status from before the trap.
    said=$("$@" 2>&1) && return 0
    sleep 0.2
  done
  echo "The test cluster gave up on \`$*\`: $said" >&2
  tail -n 8 "$LAB"/*.log >&2
  return 1
}

# Prints the folder of this process's cgroup in each hierarchy.
own_cgroups() {
  awk -F: '{ sub("name=", "", $2); print "/sys/fs/cgroup/" ($2 == "" ? "unified" : $2) $3 }' /proc/self/cgroup |
    while read -r folder; do [[ ! -d $folder ]] || echo "${folder%/}"; done
}

# boot_machine NAME COMMAND...: call it in the background. The command is the machine's first process.
boot_machine() {
  local name=$1 parent
  shift
  for parent in $(own_cgroups); do
    mkdir -p "$parent/$name"
    [[ ! -f $parent/cpuset.cpus ]] || cp "$parent"/cpuset.{cpus,mems} "$parent/$name"
    echo "$BASHPID" >"$parent/$name/cgroup.procs"
  done
  exec unshare --cgroup --mount --net --uts --pid --fork --kill-child --mount-proc \
    bash -ec 'source "$LAB_SCRIPTS/common.sh"; mount_own_cgroups; exec "$@"' machine "$@"
}

# A hierarchy that is mounted anew has the machine's cgroup as its top.
mount_own_cgroups() {
  local mounts folder kind options
  mounts=$(findmnt --raw --noheadings --types cgroup,cgroup2 --output TARGET,FSTYPE,FS-OPTIONS)
  while read -r folder kind options; do
    umount --lazy "$folder"
    mount --types "$kind" --options "$options" cgroup "$folder"
  done <<<"$mounts"
}

remove_cgroups() {
  local parent
  for parent in $(own_cgroups); do
    [[ -d $parent/$1 ]] || continue
    # A process that is ending is listed as 0, which `kill` would take for its own group.
    grep -vx 0 "$parent/$1/cgroup.procs" | xargs --no-run-if-empty kill -KILL || true
    find "$parent/$1" -depth -type d -exec rmdir {} + || return 1
  done
}

# Ends every process of the machine that `boot_machine` started under this name.
power_off() {
  until_it_works remove_cgroups "$1"
}
