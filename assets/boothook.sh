#!/bin/bash
# cloud-init runs this at every boot, before the network is declared online and so before kubelet.
set -euo pipefail
mkdir -p /etc/kubeseed /opt/kubeseed
cat >/etc/kubeseed/seed.env <<'KUBESEED'
@SETTINGS@
KUBESEED
chmod 600 /etc/kubeseed/seed.env
base64 -d <<'KUBESEED' | gzip -d >/opt/kubeseed/seeder.new
@SEEDER@
KUBESEED
chmod 755 /opt/kubeseed/seeder.new
mv /opt/kubeseed/seeder.new /opt/kubeseed/seeder
exec /opt/kubeseed/seeder gate
