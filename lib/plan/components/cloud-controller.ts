import { PORTS, value } from '../../protocol/conventions';
import { readDocuments } from '../../spec/assets';
import type { Feature } from '../node-builder';
import { imageForMinor } from '../pins';
import { cloudControllerPolicy } from './cloud-controller-policy';
import { addController } from './controller';

export const cloudController: Feature = (node) => {
  const { spec } = node;
  if (!node.isMaster || !spec.cloudController.enabled) return;

  const pod = addController(
    node,
    { kubeconfig: 'cloud-controller-manager', user: 'system:cloud-controller-manager' },
    {
      name: 'cloud-controller-manager',
      image: node.image(imageForMinor('cloudController', spec.version.minor)),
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
  node.aws.statements.push(...cloudControllerPolicy(spec.name));
};
