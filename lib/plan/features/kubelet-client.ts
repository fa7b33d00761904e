import { GROUP_BINDING, KUBELET_CLIENT } from '../../protocol/kubelet-client';
import type { Feature } from '../node-builder';

/** How the API server reaches kubelets, for logs, exec and port forwarding. */
export const kubeletClient: Feature = (node) => {
  // The certificate is a live file, so it also reaches masters on an older revision, which depend on its path and
  // common name.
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
