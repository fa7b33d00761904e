/** kubeadm in a guest, for the test of NodeSeed and as the benchmark's yardstick. */
import type { KubeadmSettings } from '../lib';
import { REGISTRY_HOST } from '../lib/rehearsal/site';
import { KUBERNETES_VERSIONS } from '../lib/rehearsal/tools';
import { stringifyYaml } from '../lib/spec/yaml';

/** As kubeadm's own packages have it. */
export function kubeletUnit(program: string): string {
  return `[Unit]
Wants=network-online.target
After=network-online.target
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=${program} --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS
Restart=always
StartLimitInterval=0
RestartSec=2
`;
}

/** The lines of a shell script that create a cluster with no add-ons. */
export function kubeadmInit(apiServer: KubeadmSettings): string {
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const config = stringifyYaml([
    {
      apiVersion,
      kind: 'InitConfiguration',
      skipPhases: ['preflight', 'addon'],
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: KUBERNETES_VERSIONS[0],
      imageRepository: REGISTRY_HOST,
      etcd: { local: { imageTag: 'rehearsal' } },
      apiServer,
    },
  ]);
  return [`cat >/kubeadm.yaml <<'EOF'\n${config}EOF`, 'kubeadm init --config /kubeadm.yaml'].join('\n');
}
