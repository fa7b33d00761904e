/**
 * How a worker's kubelet proves who it is, on both the worker's and the masters' side. For `iam`, the masters' side is
 * a mapping in iam-login.ts.
 */
import { PATHS, PORTS, value, WORKER_KUBECONFIGS } from '../../protocol/conventions';
import { joinTokenId, numbered, validGenerations } from '../../protocol/generations';
import { bindClusterRole, CSR_ROLES } from '../../protocol/rbac';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { PodNetwork, WorkerJoin } from '../../spec/options';
import { placeholder } from '../../spec/placeholders';
import { kubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';
import { wanted } from '../rotation';

const GROUP = 'system:bootstrappers:workers';

/** The ways of joining that the masters admit. */
export function admittedJoins({ authentication: { workerJoin, previousWorkerJoin } }: ClusterSpec): WorkerJoin[] {
  return Object.values(WorkerJoin).filter((join) => join === workerJoin || join === previousWorkerJoin);
}

/** The IDs of the bootstrap tokens that the masters admit. */
export function admittedTokens(spec: ClusterSpec): string[] {
  return validGenerations(wanted(spec, 'bootstrapToken')).map(joinTokenId);
}

function secretOf(generation: number): string {
  return placeholder('token-secret', numbered('worker-join', generation));
}

/**
 * The Secrets of the bootstrap tokens. A dropped token keeps its Secret, switched off, so that restoring an old backup
 * does not revive the token.
 */
function tokenSecrets(spec: ClusterSpec): object[] {
  return Array.from({ length: wanted(spec, 'bootstrapToken').generation }, (_, index) => {
    const id = joinTokenId(index + 1);
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `bootstrap-token-${id}`, namespace: 'kube-system' },
      type: 'bootstrap.kubernetes.io/token',
      stringData: {
        'token-id': id,
        'token-secret': secretOf(index + 1),
        'usage-bootstrap-authentication': String(admittedTokens(spec).includes(id)),
        'auth-extra-groups': GROUP,
      },
    };
  });
}

export const admitWorkers: Feature = (node) => {
  if (!admittedJoins(node.spec).includes(WorkerJoin.TOKEN)) return;
  node.apiServer.flags.fix({ 'enable-bootstrap-token-auth': true });
  node.objects.push(
    ...tokenSecrets(node.spec),
    // A worker may only request a certificate. The agent approves it, since Kubernetes's own approver would accept any
    // node name.
    bindClusterRole('workers-request-certificates', CSR_ROLES.request, { kind: 'Group', name: GROUP }),
  );
};

export const joinAsWorker: Feature = (node) => {
  const { spec, kubelet } = node;
  const [server, authority] = [`https://${value('endpoint')}:${PORTS.apiServer}`, node.authority('cluster')];
  const addKubeconfig = (path: string, user: object) =>
    node.addFile(path, kubeconfig({ server, 'certificate-authority': authority }, user));

  if (spec.authentication.workerJoin === WorkerJoin.TOKEN) {
    const { generation } = wanted(spec, 'bootstrapToken');
    const token = `${joinTokenId(generation)}.${secretOf(generation)}`;
    const bootstrap = addKubeconfig(WORKER_KUBECONFIGS.token, { token });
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
