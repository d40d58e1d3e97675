# The first process of the test cluster: starts the control plane and two nodes, and then runs its arguments.
set -euo pipefail
source "$LAB_SCRIPTS/common.sh"
users_path=$PATH
PATH=$(tool_path)
unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY

ip link set lo up
ip address add "$HUB/32" dev lo
echo 1 >/proc/sys/net/ipv4/ip_forward

# The user "developer" may do nothing until a test gives it a Role.
printf '%s\n' 'admin-token,admin,1,system:masters' 'developer-token,developer,2' >"$LAB/tokens.csv"
openssl genrsa -out "$LAB/accounts.key" 2048 2>/dev/null
admin config set-cluster lab --server "https://$HUB:6443" --insecure-skip-tls-verify >/dev/null
admin config set-credentials admin --token admin-token >/dev/null
admin config set-context lab --cluster lab --user admin >/dev/null
admin config use-context lab >/dev/null

etcd --data-dir "$LAB/etcd" --unsafe-no-fsync >"$LAB/etcd.log" 2>&1 &
mkdir "$LAB/images"
bash "$LAB_SCRIPTS/image.sh" pause
bash "$LAB_SCRIPTS/power.sh" api on
alone=(--kubeconfig "$LAB/admin.json" --leader-elect=false --secure-port=0)
kube-scheduler "${alone[@]}" >"$LAB/scheduler.log" 2>&1 &
kube-controller-manager "${alone[@]}" --service-account-private-key-file "$LAB/accounts.key" \
  --node-monitor-grace-period=30s --flex-volume-plugin-dir "$LAB/flex" >"$LAB/controllers.log" 2>&1 &
bash "$LAB_SCRIPTS/power.sh" node1 on &
first=$!
bash "$LAB_SCRIPTS/power.sh" node2 on
wait "$first"

PATH=$users_path "$@"
