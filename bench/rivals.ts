/** User data for the masters that ours is measured against. Both are boothooks, so that they start as early. */
import { IMAGES } from '../lib/plan/pins';
import { PATHS } from '../lib/protocol/conventions';
import { METADATA_URL, REGION, REGISTRY_HOST } from '../lib/rehearsal/site';
import { stringifyYaml } from '../lib/spec/yaml';
import { kubeadmInit, kubeletUnit } from '../scripts/kubeadm';

const boothook = (...lines: string[]) => ['#cloud-boothook', '#!/bin/bash', 'set -e', ...lines, ''].join('\n');
const write = (path: string, text: string) => `cat >${path} <<'END'\n${text}\nEND`;

/** Starts the units of a disk that holds every file. Nothing is fetched or verified. */
export function withoutSeeder(units: string[]): string {
  return boothook(
    `token=$(curl -sX PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' ${METADATA_URL}/latest/api/token)`,
    `id=$(curl -sH "X-aws-ec2-metadata-token: $token" ${METADATA_URL}/latest/meta-data/instance-id)`,
    'mkdir -p /run/kubeseed && touch /run/kubeseed/open',
    'sed "s/INSTANCE_ID=.*/INSTANCE_ID=$id/" /node.env >/run/kubeseed/node.env',
    'echo baked >/run/kubeseed/revision',
    `systemctl --no-block start ${units.join(' ')}`,
  );
}

/**
 * kubeadm at its best: the webhook's kubeconfig and certificate are on the disk already, so nothing crashes. The disk
 * is the fully loaded one, less our units and pods.
 */
export function withKubeadm(): string {
  const [state, path] = ['/srv/kubernetes/aws-iam-authenticator', PATHS.webhookKubeconfig];
  const labels = { app: 'authenticator' };
  const container = {
    name: 'authenticator',
    image: IMAGES.authenticator.replace(/^[^/]+/, REGISTRY_HOST),
    args: ['server', `--config=${state}/config.yaml`, `--state-dir=${state}`, '--kubeconfig-pregenerated=true'],
    env: [{ name: 'AWS_REGION', value: REGION }],
    volumeMounts: [{ name: 'state', mountPath: state }],
  };
  const pod = {
    hostNetwork: true,
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: [{ name: 'state', hostPath: { path: state } }],
  };
  const daemonSet = {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'authenticator', namespace: 'kube-system' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
  const init = kubeadmInit({
    extraArgs: [{ name: 'authentication-token-webhook-config-file', value: path }],
    extraVolumes: [{ name: 'authn', hostPath: path, mountPath: path, readOnly: true, pathType: 'File' }],
  });
  return boothook(
    'rm -r /etc/kubernetes/{manifests,pki,*.conf} /etc/systemd/system/{etcd,kubelet,kubeseed}* /var/lib/kubelet/*',
    // It has no relay, so the authenticator takes its default port, which the webhook's kubeconfig names.
    `sed -i '/^  port:/d' ${state}/config.yaml`,
    write('/etc/systemd/system/kubelet.service', kubeletUnit('/usr/local/bin/kubelet')),
    write('/authenticator.yaml', stringifyYaml([daemonSet])),
    write('/init.sh', `${init}\nkubectl --kubeconfig=/etc/kubernetes/admin.conf apply -f /authenticator.yaml`),
    'systemctl daemon-reload',
    'systemd-run --no-block -p Wants=containerd.service -p After=containerd.service bash -e /init.sh',
  );
}
