import { Flags, formatFlag } from '../flags';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';
import { ebsCsiPolicy } from './ebs-csi-policy';
import { manifest } from './manifest';
import { hasCloudController, kubeletRootOf, replicasFor } from './node-facts';
import { addPodRole } from './pod-role';

const KEY = ['addons', 'ebsCsi'];

export const ebsCsi: Feature = (node) => {
  const { addons, name, version } = node.spec;
  if (!addons.ebsCsi?.enabled) return;
  reportConflicts(node);

  const flags = new Flags('aws-ebs-csi-driver', node)
    .accept(addons.ebsCsi.flags, [...KEY, 'flags'])
    .fix({ endpoint: 'unix:/csi/csi.sock' }, 'The other containers call it there, so remove the flag.')
    .fix({ 'k8s-tag-cluster-id': name }, 'Its role reaches only volumes with that tag, so remove the flag.')
    .suggest({ batching: true });
  const objects = manifest('ebs-csi', {
    image: node.image(IMAGES.ebsCsi),
    provisionerImage: node.image(IMAGES.csiProvisioner),
    attacherImage: node.image(IMAGES.csiAttacher),
    resizerImage: node.image(IMAGES.csiResizer),
    registrarImage: node.image(IMAGES.csiRegistrar),
    probeImage: node.image(IMAGES.csiLivenessProbe),
    args: ['controller', ...flags.resolve().map(formatFlag)],
    // The resizer would wait for an API that 1.33 lacks: kubernetes-sigs/aws-ebs-csi-driver#2813.
    featureGates: `VolumeAttributesClass=${version.minor >= 34}`,
    replicas: replicasFor(node),
    kubeletRoot: kubeletRootOf(node),
  });
  const role = { namespace: 'kube-system', name: 'ebs-csi-controller', statements: ebsCsiPolicy(name) };
  addPodRole(node, objects, role, KEY);
  node.addons.push({ name: 'ebs-csi', objects });
};

function reportConflicts(node: NodeBuilder): void {
  if (!hasCloudController(node)) {
    const cause = "addons.ebsCsi reads a node's zone and instance type from the cloud controller's labels";
    node.findings.report('keys-conflict', KEY, `${cause}. Remove cloudController.enabled: false.`);
  }
}
