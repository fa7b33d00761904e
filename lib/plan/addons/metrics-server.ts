import { PORTS } from '../../protocol/conventions';
import { placeholder } from '../../spec/placeholders';
import { Flags, formatFlag } from '../flags';
import type { Feature } from '../node-builder';
import { imageForMinor } from '../pins';
import { manifest } from './manifest';
import { replicasFor } from './node-facts';

const NAME = 'metrics-server';
const KEY = ['addons', 'metricsServer'];
const HOST = 'metrics-server.kube-system.svc';

/** Every node admits kubelet's port, so the API servers reach the pod even on a pod network without a tunnel. */
const PORT = PORTS.kubelet;

export const metricsServer: Feature = (node) => {
  const { addons, version } = node.spec;
  if (!addons.metricsServer?.enabled) return;

  const flags = new Flags(NAME, node)
    .accept(addons.metricsServer.flags, [...KEY, 'flags'])
    .fix(
      { 'secure-port': PORT, 'tls-cert-file': '/tls/tls.crt', 'tls-private-key-file': '/tls/tls.key' },
      'Its pod is built around it, so remove the flag.',
    )
    .fix(
      {
        'kubelet-certificate-authority': '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt',
        // The address is the only name in the certificate of a master's kubelet.
        'kubelet-preferred-address-types': 'InternalIP',
      },
      "It is how each kubelet's certificate is verified, so remove the flag.",
    )
    .forbid(
      ['kubelet-insecure-tls', 'deprecated-kubelet-completely-insecure'],
      "Every kubelet has a certificate from the cluster's authority, so remove the flag.",
    )
    .suggest({ 'metric-resolution': '15s' });
  const objects = manifest(NAME, {
    image: node.image(imageForMinor('metricsServer', version.minor)),
    args: flags.resolve().map(formatFlag),
    port: PORT,
    replicas: replicasFor(node),
    certificate: placeholder('leaf-certificate', NAME),
    key: placeholder('leaf-key', NAME),
    authority: placeholder('authority-certificate-base64', 'webhooks'),
  });
  node.addons.push({
    name: NAME,
    objects,
    leaves: { [NAME]: { authority: 'webhooks', commonName: HOST, usages: ['server'], names: [HOST] } },
  });
};
