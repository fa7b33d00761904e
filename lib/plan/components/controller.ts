import { addLocalKubeconfig } from '../kubeconfig';
import type { NodeBuilder } from '../node-builder';
import type { PodDefinition, StaticPod } from '../static-pod';

/** Adds a pod built on Kubernetes's controller library, which depends on nothing but the local API server. */
export function addController(
  node: NodeBuilder,
  identity: { kubeconfig: string; user: string },
  definition: Omit<PodDefinition, 'health'>,
): StaticPod {
  const pod = node.addPod({ ...definition, health: { live: '/healthz' } });
  const { path } = addLocalKubeconfig(node, identity.kubeconfig, { commonName: identity.user });
  pod.flags
    .fix(
      // Delegated authentication and authorization ignore --kubeconfig, and would dial the API's ClusterIP.
      { kubeconfig: path, 'authentication-kubeconfig': path, 'authorization-kubeconfig': path },
      'It must reach the local API server, which needs no pod network, so remove the flag.',
    )
    .fix({
      // A controller exits if it looks the client CA up before the API server is ready, so it gets the file instead.
      'authentication-skip-lookup': true,
      'client-ca-file': node.authority('cluster'),
      'secure-port': definition.port,
    })
    .fix({ 'leader-elect': true }, 'Only one master may run it at a time, so remove the flag.')
    .forbid(['master'], 'It must reach the local API server, so remove the flag.')
    .suggest({ 'bind-address': '127.0.0.1', profiling: false });
  node.agent.controllers = [...(node.agent.controllers ?? []), { name: pod.name, port: definition.port }];
  return pod;
}
