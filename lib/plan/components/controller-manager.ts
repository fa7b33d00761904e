import { PORTS } from '../../protocol/conventions';
import { KEY_FILES } from '../../protocol/key-files';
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
      // The controller manager exits if this file holds two certificates, as the file of trusted ones does in a
      // rotation.
      'cluster-signing-cert-file': node.addKey(KEY_FILES.clusterCa.signer, 'authority-signer', 'cluster'),
      'cluster-signing-key-file': node.addKey(KEY_FILES.clusterCa.key, 'authority-key', 'cluster'),
      'service-account-private-key-file': KEY_FILES.serviceAccountKey.key,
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
