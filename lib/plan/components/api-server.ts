import { PORTS, value } from '../../protocol/conventions';
import { addressAt } from '../../spec/cidr';
import { dnsNameOf } from '../../spec/cluster-spec';
import type { Feature, NodeBuilder } from '../node-builder';
import { HOST_ADDRESS, type PodDefinition } from '../static-pod';

/** What the images of Kubernetes's own components have in common. */
export function coreComponent(node: NodeBuilder, name: string): Pick<PodDefinition, 'name' | 'image' | 'executable'> {
  const image = node.image(`registry.k8s.io/${name}:v${node.spec.version.text}`);
  return { name, image, executable: `/usr/local/bin/${name}` };
}

export const apiServer: Feature = (node) => {
  const { spec } = node;
  const { flags } = node.addPod({
    ...coreComponent(node, 'kube-apiserver'),
    options: spec.apiServer,
    key: ['apiServer'],
    cpu: '250m',
    port: PORTS.apiServer,
    // The liveness probe leaves etcd out. A restart does not bring etcd back, and the server would crash-loop until
    // something else did.
    health: { live: '/livez?exclude=etcd', ready: '/readyz' },
  });

  const serving = node.certificate(
    'apiserver',
    {
      authority: 'cluster',
      commonName: 'kube-apiserver',
      usages: ['server'],
      names: servingNames(node),
      // Every client and load balancer check speaks RSA.
      keyType: 'rsa',
    },
    { chain: true },
  );

  flags
    .fix({
      'advertise-address': node.isMaster ? value('slot-address') : HOST_ADDRESS,
      'bind-address': '0.0.0.0',
      'secure-port': PORTS.apiServer,
      'client-ca-file': node.authority('cluster'),
    })
    .fix(
      { 'tls-cert-file': serving.certificate, 'tls-private-key-file': serving.key },
      'Add names with endpoint.extraNames, or a certificate of your own with --tls-sni-cert-key.',
    )
    .fix({ 'tls-min-version': 'VersionTLS12' }, "The load balancer's health check needs TLS 1.2, so remove the flag.")
    .fix({ 'service-cluster-ip-range': spec.network.serviceCidr }, 'Set network.serviceCidr instead.')
    .suggest({ 'allow-privileged': true, profiling: false });

  // The API server takes modes or a configuration file, never both.
  if (!flags.given.some(({ name }) => name === 'authorization-config')) {
    flags.list({ 'authorization-mode': ['Node', 'RBAC'] });
  }
};

function servingNames({ spec, isMaster }: NodeBuilder): string[] {
  const [{ network, endpoint }, recordName] = [spec, dnsNameOf(spec)];
  return [
    'kubernetes',
    'kubernetes.default',
    'kubernetes.default.svc',
    `kubernetes.default.svc.${network.clusterDomain}`,
    addressAt(network.serviceCidr, 1),
    'localhost',
    '127.0.0.1',
    ...(isMaster ? [value('slot-address')] : []),
    value('endpoint'),
    ...(endpoint.public ? [value('public-endpoint')] : []),
    ...endpoint.extraNames,
    ...(recordName && !endpoint.extraNames.includes(recordName) ? [recordName] : []),
  ];
}
