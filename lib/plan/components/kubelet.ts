import { text, yaml } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { addBinary } from '../downloads';
import type { Feature } from '../node-builder';
import { NODE } from '../service';
import { configFilesOf, kubeletConfiguration } from './kubelet-configuration';

export const kubelet: Feature = (node) => {
  const { spec, workers } = node;
  const command = addBinary(node, 'kubelet', PATHS.kubelet, spec.version.text);

  const own = workers?.options.kubelet;
  const options = { ...spec.kubelet, env: { ...spec.kubelet?.env, ...own?.env } };
  const { flags } = node.addService({ name: 'kubelet', command, options, key: ['kubelet'] });
  if (workers) flags.accept(own?.flags, [...workers.key, 'kubelet', 'flags']);
  const config = node.addFile('/var/lib/kubelet/config.yaml', yaml(kubeletConfiguration(node)), {
    key: configFilesOf(node).at(-1)?.key,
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
