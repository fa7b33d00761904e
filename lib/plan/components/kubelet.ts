import { isDeepStrictEqual } from 'node:util';
import { text, yaml } from '../../protocol/content';
import { PATHS, PORTS, value } from '../../protocol/conventions';
import { addressAt } from '../../spec/cidr';
import { isMapping, type Mapping } from '../../spec/data';
import { WorkerJoin } from '../../spec/options';
import { addBinary } from '../downloads';
import type { Feature, NodeBuilder } from '../node-builder';
import { reservations } from '../reservations';
import { NODE } from '../service';

const CONFIG_KEY = ['kubelet', 'configFile'];

export const kubelet: Feature = (node) => {
  const { spec } = node;
  const command = addBinary(node, 'kubelet', PATHS.kubelet, spec.version.text);

  const { flags } = node.addService({ name: 'kubelet', command, options: spec.kubelet, key: ['kubelet'] });
  const config = node.addFile('/var/lib/kubelet/config.yaml', yaml(configuration(node)), {
    key: spec.kubelet?.configFile ? CONFIG_KEY : undefined,
  });
  flags
    .fix({ config }, 'Give your settings in kubelet.configFile instead.')
    .fix({
      'hostname-override': NODE.instanceId,
      'node-ip': NODE.address,
      'provider-id': `aws:///${NODE.zone}/${NODE.instanceId}`,
    })
    .forbid(
      [
        'pod-manifest-path',
        'rotate-certificates',
        'cert-dir',
        'cgroup-driver',
        'client-ca-file',
        'register-node',
        'port',
      ],
      'The boot depends on our setting, so remove the flag.',
    );
  if (spec.cloudController.enabled) flags.fix({ 'cloud-provider': 'external' });

  // On an image with kubeadm's packages, this drop-in would replace our command line.
  node.addFile(`${PATHS.units}/kubelet.service.d/10-kubeadm.conf`, text('# Masks the drop-in of that name.\n'));
  node.start('kubelet.service');
};

function configuration(node: NodeBuilder): Mapping {
  const { network } = node.spec;
  const fixed = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    staticPodPath: PATHS.manifests,
    cgroupDriver: 'systemd',
    port: PORTS.kubelet,
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: true },
      x509: { clientCAFile: node.authority('cluster') },
    },
    authorization: { mode: 'Webhook' },
    // Only then does kubelet get its certificate in the background, instead of waiting for its own static pod.
    rotateCertificates: node.kind !== 'workers' || node.spec.authentication.workerJoin === WorkerJoin.TOKEN,
    ...servingCertificate(node),
  };
  const defaults = {
    clusterDNS: [addressAt(network.serviceCidr, 10)],
    clusterDomain: network.clusterDomain,
    // The stub resolver in /etc/resolv.conf is on the host's loopback, which pods cannot reach.
    resolvConf: '/run/systemd/resolve/resolv.conf',
    readOnlyPort: 0,
  };
  const given = overrides(node, fixed);
  const usersSettings = [...Object.keys(given), ...node.kubelet.flags.given.map(({ name }) => name)];
  const reserved = reservations(node.machine.instanceType, node.isMaster, usersSettings);
  return { ...fixed, ...defaults, ...reserved, ...given };
}

/** A master's address is known at deploy, so `kubectl logs` works on it before any controller does. */
function servingCertificate(node: NodeBuilder): object {
  if (!node.isMaster) return { serverTLSBootstrap: true };
  const { certificate, key } = node.certificate('kubelet/server', {
    authority: 'cluster',
    commonName: 'kubelet',
    usages: ['server'],
    names: [value('slot-address')],
  });
  node.agent.kubeletCertificate = certificate;
  return { tlsCertFile: certificate, tlsPrivateKeyFile: key };
}

function overrides({ spec, local, findings }: NodeBuilder, fixed: Mapping): Mapping {
  const name = spec.kubelet?.configFile;
  const [given = {}] = (name && local.yaml(name, CONFIG_KEY)?.values) || [];
  if (!isMapping(given)) {
    findings.report('value-invalid', CONFIG_KEY, `${name} must hold a KubeletConfiguration.`);
    return {};
  }
  for (const field of Object.keys(given).filter((one) => one in fixed && !isDeepStrictEqual(given[one], fixed[one]))) {
    findings.report('keys-conflict', CONFIG_KEY, `${name} changes ${field}, which the boot depends on. Remove it.`);
  }
  return given;
}
