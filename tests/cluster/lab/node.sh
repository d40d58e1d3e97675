# The first process of a node, whose number is its argument.
set -euo pipefail
source "$LAB_SCRIPTS/common.sh"
number=$1
disk=$LAB/node$number

hostname "node$number"
mount --bind "$disk/lib" /var/lib
mount --bind "$disk/log" /var/log
mount --types tmpfs tmpfs /run

# The kubelet sets these for the whole kernel unless they have the values that it wants, so it is shown those.
pretend() {
  echo "$2" >"/run/${1##*/}"
  mount --bind "/run/${1##*/}" "/proc/sys/$1"
}
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend kernel/keys/root_maxbytes 25000000
pretend kernel/keys/root_maxkeys 1000000
pretend vm/overcommit_memory 1
pretend vm/panic_on_oom 0
mount --make-rshared /

touch "$disk/run/booted"
until_it_works ip link set uplink up
ip link set lo up
ip address add "10.77.$number.2/24" dev uplink
ip route add default via "10.77.$number.1"

mkdir /run/cni
cat >/run/cni/lab.conflist <<END
{ "name": "lab", "cniVersion": "1.0.0", "plugins": [{ "type": "ptp", "ipam": {
  "type": "host-local", "dataDir": "/run/addresses", "subnet": "10.78.$number.0/24", "routes": [{ "dst": "0.0.0.0/0" }]
} }] }
END
cat >/run/containerd.toml <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "/run/opt"
[plugins."io.containerd.grpc.v1.cri"]
disable_apparmor = true
restrict_oom_score_adj = true
sandbox_image = "lab.invalid/pause:1"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$LAB_PROGRAMS/debian/usr/lib/cni"
conf_dir = "/run/cni"
END
containerd --config /run/containerd.toml &
until_it_works ctr version
for archive in "$LAB"/images/*.tar; do ctr --namespace k8s.io images import "$archive"; done

# No image could be pulled again, and the disk is not the node's own, so it frees no space.
cat >/run/kubelet.json <<END
{
  "kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1",
  "authentication": { "anonymous": { "enabled": true }, "webhook": { "enabled": false } },
  "authorization": { "mode": "AlwaysAllow" },
  "evictionHard": { "memory.available": "50Mi" }, "imageGCHighThresholdPercent": 100,
  "failSwapOn": false, "makeIPTablesUtilChains": false, "nodeLeaseDurationSeconds": 20, "oomScoreAdj": 0,
  "resolvConf": "", "volumePluginDir": "/run/flex"
}
END
kubelet --config /run/kubelet.json --kubeconfig "$LAB/admin.json" --node-ip "10.77.$number.2" &
wait
