import { PORTS } from '../../protocol/conventions';
import type { Feature } from '../node-builder';
import { coreComponent } from './api-server';
import { addController } from './controller';

export const scheduler: Feature = (node) => {
  if (!node.isMaster) return;
  addController(
    node,
    { kubeconfig: 'scheduler', user: 'system:kube-scheduler' },
    {
      ...coreComponent(node, 'kube-scheduler'),
      options: node.spec.scheduler,
      key: ['scheduler'],
      cpu: '100m',
      port: PORTS.scheduler,
    },
  );
};
