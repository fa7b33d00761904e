import { text } from '../../protocol/content';
import { PATHS, PORTS } from '../../protocol/conventions';
import { placeholder } from '../../spec/placeholders';
import { SERVICE_ACCOUNT_KEY } from '../features/service-accounts';
import type { Feature } from '../node-builder';
import { coreComponent } from './api-server';
import { addController } from './controller';

export const controllerManager: Feature = (node) => {
  if (!node.isMaster) return;
  const { spec } = node;
  const { flags } = addController(
    node,
    { kubeconfig: 'controller-manager', user: 'system:kube-controller-manager' },
    {
      ...coreComponent(node, 'kube-controller-manager'),
      options: spec.controllerManager,
      key: ['controllerManager'],
      cpu: '200m',
      port: PORTS.controllerManager,
    },
  );

  flags
    .fix({
      'cluster-name': spec.name,
      'cluster-signing-cert-file': node.authority('cluster'),
      'cluster-signing-key-file': node.addFile(`${PATHS.pki}/ca.key`, text(placeholder('authority-key', 'cluster'))),
      'service-account-private-key-file': SERVICE_ACCOUNT_KEY,
      'use-service-account-credentials': true,
    })
    .fix(
      { 'cluster-cidr': spec.network.podCidr, 'service-cluster-ip-range': spec.network.serviceCidr },
      'Set network.podCidr and network.serviceCidr instead.',
    )
    .list({ controllers: ['*'] })
    .suggest({
      'allocate-node-cidrs': true,
      'root-ca-file': node.authority('cluster'),
      'terminated-pod-gc-threshold': 1000,
    });
};
