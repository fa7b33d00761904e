import type { Feature } from '../node-builder';
import { bindClusterRole } from '../rbac';

const ROLE = 'system:kubelet-api-admin';

/** The binding takes the group. Unlike the user's name it has a colon, which no IAM session's name can have. */
export const KUBELET_CLIENT = { user: 'kube-apiserver-kubelet-client', group: 'kubeseed:kubelet-clients' };
export const GROUP_BINDING = bindClusterRole('kubelet-clients', ROLE, { kind: 'Group', name: KUBELET_CLIENT.group });

/** What version 0.1.0 applies. The masters' keeper removes it once no API server depends on it. */
export const USER_BINDING = bindClusterRole('kubelet-client', ROLE, { kind: 'User', name: KUBELET_CLIENT.user });
/** On the Node of each API server that does not. */
export const GROUP_LABEL = 'kubeseed/kubelet-client=group';

/** How the API server reaches kubelets, for logs, exec and port forwarding. */
export const kubeletClient: Feature = (node) => {
  // The certificate is a live file, so masters that still depend on its path and common name get it too.
  const client = node.certificate('apiserver-kubelet-client', {
    authority: 'cluster',
    commonName: KUBELET_CLIENT.user,
    organization: KUBELET_CLIENT.group,
    usages: ['client'],
  });
  node.apiServer.flags
    .fix({ 'kubelet-client-certificate': client.certificate, 'kubelet-client-key': client.key })
    .suggest({
      'kubelet-certificate-authority': node.authority('cluster'),
      // A node's name is its instance ID, which DNS does not resolve.
      'kubelet-preferred-address-types': 'InternalIP',
    });
  node.agent.kubeletClientCertificate = client.certificate;
  node.objects.push(GROUP_BINDING);
};
