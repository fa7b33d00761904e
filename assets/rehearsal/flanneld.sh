#!/usr/bin/bash
# Stands in for flanneld, in the pod of our own manifest. It gives the node its Node's podCIDR, and carries traffic to
# the other nodes' pods as Flannel's VXLAN backend does: network 1, on UDP 8472.
set -euo pipefail

ACCOUNT=/var/run/secrets/kubernetes.io/serviceaccount
DEVICE=flannel.1
MTU=1450

api() {
  curl --silent --show-error --fail --no-buffer --connect-timeout 5 --cacert $ACCOUNT/ca.crt \
    --header "Authorization: Bearer $(<$ACCOUNT/token)" \
    "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1/$1"
}

# Prints a line for each change of a Node that has its pods' range and its address.
watch_nodes() {
  api "nodes?watch=1" | jq --raw-output --unbuffered '
    .type as $change | .object | select(.spec.podCIDR)
    | "\($change) \(.spec.podCIDR) \(.status.addresses[]? | select(.type == "InternalIP").address)"'
}

# Flannel announces its device's MAC on the Node. Here it follows from the node's address.
mac_of() {
  local octets
  IFS=. read -ra octets <<<"$1"
  printf '02:01:%02x:%02x:%02x:%02x' "${octets[@]}"
}

own_node() {
  local name
  name=$(api "namespaces/$POD_NAMESPACE/pods/$POD_NAME" | jq --raw-output .spec.nodeName) &&
    api "nodes/$name" | jq --raw-output --exit-status '
      select(.spec.podCIDR) | "\(.spec.podCIDR) \(.status.addresses[] | select(.type == "InternalIP").address)"'
}

until own=$(own_node); do sleep 1; done
read -r own_range own_address <<<"$own"
network=$(jq --raw-output .Network /etc/kube-flannel/net-conf.json)

[[ -e /sys/class/net/$DEVICE ]] ||
  ip link add $DEVICE address "$(mac_of "$own_address")" mtu $MTU type vxlan id 1 dstport 8472 local "$own_address" nolearning
ip address replace "${own_range%/*}/32" dev $DEVICE
ip link set $DEVICE up

masquerade=(POSTROUTING --table nat --source "$network" ! --destination "$network" --jump MASQUERADE)
iptables --check "${masquerade[@]}" 2>/dev/null || iptables --append "${masquerade[@]}"

# What flannel-plugin.sh hands to the bridge plugin.
jq --arg range "$own_range" --argjson mtu $MTU '
  { name, cniVersion, type: "bridge", bridge: "cni0", mtu: $mtu, ipam: { type: "host-local", subnet: $range } }
  + .plugins[0].delegate' /etc/kube-flannel/cni-conf.json >/run/flannel/bridge.json

while true; do
  while read -r change range address; do
    if [[ $address == "$own_address" ]]; then
      continue
    elif [[ $change == DELETED ]]; then
      ip route flush "$range" dev $DEVICE
    else
      ip neighbour replace "${range%/*}" lladdr "$(mac_of "$address")" dev $DEVICE
      bridge fdb replace "$(mac_of "$address")" dev $DEVICE dst "$address"
      ip route replace "$range" via "${range%/*}" dev $DEVICE onlink
    fi
  done < <(watch_nodes)
  sleep 1
done
