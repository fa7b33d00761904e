import { readDocuments } from '../../spec/assets';
import { PORTS, value } from '../conventions';
import type { Feature } from '../node-builder';
import { addController } from './controller';

/** For each Kubernetes minor, the newest release that is no newer and whose image is known to be published. */
const RELEASES = [
  { fromMinor: 36, tag: 'v1.36.1' },
  { fromMinor: 34, tag: 'v1.34.0' },
];
const OLDEST_RELEASE = 'v1.33.0';

export const cloudController: Feature = (node) => {
  const { spec } = node;
  if (!node.isMaster || !spec.cloudController.enabled) return;

  const tag = RELEASES.find(({ fromMinor }) => spec.version.minor >= fromMinor)?.tag ?? OLDEST_RELEASE;
  const pod = addController(
    node,
    { kubeconfig: 'cloud-controller-manager', user: 'system:cloud-controller-manager' },
    {
      name: 'cloud-controller-manager',
      image: node.image(`registry.k8s.io/provider-aws/cloud-controller-manager:${tag}`),
      options: spec.cloudController,
      key: ['cloudController'],
      cpu: '100m',
      port: PORTS.cloudController,
    },
  );
  pod.env.AWS_REGION = value('region');
  pod.flags
    .fix({ 'cloud-provider': 'aws', 'cluster-name': spec.name })
    .fix({ 'configure-cloud-routes': false }, 'The masters may not change route tables, so remove the flag.');

  node.objects.push(...readDocuments('cloud-controller'));
};
