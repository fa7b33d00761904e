import { LOCAL_API, PATHS } from '../../protocol/conventions';
import { GROUP_LABEL } from '../../protocol/kubelet-client';
import { bindClusterRole, CSR_ROLES } from '../../protocol/rbac';
import { addBinary } from '../downloads';
import { addLocalKubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';
import { labelItems } from '../node-labels';

const BOOTSTRAP_GROUP = 'kubeseed:bootstrappers';

/** Who a node with an API server is: its kubelet and its agent log in with seeded certificates, and need no STS. */
export const controlPlaneNode: Feature = (node) => {
  const bootstrap = addLocalKubeconfig(node, 'bootstrap-kubelet', {
    commonName: 'kubeseed:bootstrap',
    organization: BOOTSTRAP_GROUP,
  });
  const own = labelItems(node.isMaster ? node.spec.masters.labels : undefined);
  const labels = ['node.kubernetes.io/exclude-from-external-load-balancers=', ...own, GROUP_LABEL];
  node.kubelet.flags
    .fix({ 'bootstrap-kubeconfig': bootstrap.path, kubeconfig: PATHS.kubeletKubeconfig })
    .list({ 'register-with-taints': ['node-role.kubernetes.io/control-plane:NoSchedule'] })
    .list({ 'node-labels': labels }, own.length > 0 ? ['masters', 'labels'] : undefined);
  const bootstrappers = { kind: 'Group', name: BOOTSTRAP_GROUP } as const;
  node.objects.push(
    bindClusterRole('request-node-certificates', CSR_ROLES.request, bootstrappers),
    bindClusterRole('approve-node-certificates', CSR_ROLES.approveFirst, bootstrappers),
    bindClusterRole('renew-node-certificates', CSR_ROLES.approveRenewal, { kind: 'Group', name: 'system:nodes' }),
  );

  // The agent's certificate is an admin's. It creates the RBAC bindings, so it cannot depend on one.
  const { client } = addLocalKubeconfig(node, 'admin', {
    commonName: 'kubeseed:agent',
    organization: 'system:masters',
  });
  addBinary(node, 'kubectl', PATHS.kubectl, node.spec.version.text);
  node.agent.api = { server: LOCAL_API, authority: node.authority('cluster'), ...client };
  node.agent.roleLabel = `node-role.kubernetes.io/${node.isMaster ? 'control-plane' : 'api-server'}`;
};
