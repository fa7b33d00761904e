import type { Feature } from '../node-builder';
import { bindClusterRole } from '../rbac';

const USER = 'kube-apiserver-kubelet-client';

/** How the API server reaches kubelets, for logs, exec and port forwarding. */
export const kubeletClient: Feature = (node) => {
  const client = node.certificate('apiserver-kubelet-client', {
    authority: 'cluster',
    commonName: USER,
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
  node.objects.push(bindClusterRole('kubelet-client', 'system:kubelet-api-admin', { kind: 'User', name: USER }));
};
