# power.sh api|node1|node2 on|off
# Pods run on while the API server is off. A node that is off loses its pods' processes and keeps its disk.
set -euo pipefail
source "$LAB_SCRIPTS/common.sh"
PATH=$(tool_path)
part=$1
number=${part#node}

start_api() {
  kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$HUB" --cert-dir "$LAB/certificates" \
    --token-auth-file "$LAB/tokens.csv" --authorization-mode RBAC --kubelet-preferred-address-types InternalIP \
    --service-cluster-ip-range 10.79.0.0/24 --service-account-issuer https://lab \
    --service-account-key-file "$LAB/accounts.key" --service-account-signing-key-file "$LAB/accounts.key" \
    </dev/null >>"$LAB/api.log" 2>&1 &
  echo $! >"$LAB/api.pid"
  until_it_works admin get --raw /readyz
}

port_is_free() {
  [[ -z $(ss --no-header --listening --tcp 'sport = :6443') ]]
}

takes_pods() {
  admin get --raw "/api/v1/nodes/$part/proxy/healthz" &&
    [[ $(admin get node "$part" --output 'jsonpath={.spec.taints}{.status.conditions[?(@.type=="Ready")].status}') == True ]]
}

start_node() {
  mkdir -p "$LAB/$part"/{lib,log,run}
  rm -f "$LAB/$part/run/booted"
  boot_machine "$part" bash "$LAB_SCRIPTS/node.sh" "$number" </dev/null >>"$LAB/$part.log" 2>&1 &
  echo $! >"$LAB/$part.pid"
  until_it_works test -e "$LAB/$part/run/booted"
  ip link add "$part" type veth peer name uplink netns "$!"
  ip address add "10.77.$number.1/24" dev "$part"
  ip link set "$part" up
  ip route add "10.78.$number.0/24" via "10.77.$number.2"
  until_it_works takes_pods
}

case "$part $2" in
  "api on") start_api ;;
  "api off")
    kill -KILL "$(<"$LAB/api.pid")"
    until_it_works port_is_free
    ;;
  node[12]" on") start_node ;;
  node[12]" off")
    # The cable goes first, so that the node says no goodbye.
    ip link delete "$part"
    rm "$LAB/$part.pid"
    power_off "$part"
    ;;
  *) echo "Usage: power.sh api|node1|node2 on|off" >&2 && exit 2 ;;
esac
