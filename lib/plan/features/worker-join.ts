/** Both ends of how a worker's kubelet proves who it is. The masters' end of `iam` is a mapping, in IAM login. */
import { PATHS, PORTS, TOKEN_ID, TOKEN_SECRET_NAME, value, WORKER_KUBECONFIGS } from '../../protocol/conventions';
import { bindClusterRole, CSR_ROLES } from '../../protocol/rbac';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { PodNetwork, WorkerJoin } from '../../spec/options';
import { placeholder } from '../../spec/placeholders';
import { kubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';

const TOKEN_SECRET = placeholder('token-secret', 'worker-join');
const GROUP = 'system:bootstrappers:workers';

/** The ways of joining that the masters admit. */
export function admittedJoins({ authentication: { workerJoin, previousWorkerJoin } }: ClusterSpec): WorkerJoin[] {
  return Object.values(WorkerJoin).filter((join) => join === workerJoin || join === previousWorkerJoin);
}

export const admitWorkers: Feature = (node) => {
  if (!admittedJoins(node.spec).includes(WorkerJoin.TOKEN)) return;
  node.apiServer.flags.fix({ 'enable-bootstrap-token-auth': true });
  node.objects.push(
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: TOKEN_SECRET_NAME, namespace: 'kube-system' },
      type: 'bootstrap.kubernetes.io/token',
      stringData: {
        'token-id': TOKEN_ID,
        'token-secret': TOKEN_SECRET,
        'usage-bootstrap-authentication': 'true',
        'auth-extra-groups': GROUP,
      },
    },
    // It may only ask. The agent approves, since Kubernetes would approve any node name at all.
    bindClusterRole('workers-request-certificates', CSR_ROLES.request, { kind: 'Group', name: GROUP }),
  );
};

export const joinAsWorker: Feature = (node) => {
  const { spec, kubelet } = node;
  const [server, authority] = [`https://${value('endpoint')}:${PORTS.apiServer}`, node.authority('cluster')];
  const addKubeconfig = (path: string, user: object) =>
    node.addFile(path, kubeconfig({ server, 'certificate-authority': authority }, user));

  if (spec.authentication.workerJoin === WorkerJoin.TOKEN) {
    const bootstrap = addKubeconfig(WORKER_KUBECONFIGS.token, { token: `${TOKEN_ID}.${TOKEN_SECRET}` });
    kubelet.flags.fix({ 'bootstrap-kubeconfig': bootstrap, kubeconfig: PATHS.kubeletKubeconfig });
    const current = '/var/lib/kubelet/pki/kubelet-client-current.pem';
    node.agent.api = { server, authority, certificate: current, key: current };
  } else {
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: PATHS.agentRuntime,
      args: [PATHS.agentScript, 'token'],
      interactiveMode: 'Never',
    };
    kubelet.flags.fix({ kubeconfig: addKubeconfig(WORKER_KUBECONFIGS.iam, { exec }) });
    node.agent.api = { server, authority, clusterId: spec.name };
  }
  // A network of the user's own may be installed only after the deploy has ended.
  node.agent.awaitsNetwork = spec.addons.podNetwork !== PodNetwork.NONE;
};
