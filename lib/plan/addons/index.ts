/** The add-ons that options ask for. Each of ours is one file here and its manifest in `assets/manifests`. */
import type { Feature } from '../node-builder';
import { calico } from './calico';
import { charts } from './charts';
import { cilium } from './cilium';
import { clusterAutoscaler } from './cluster-autoscaler';
import { coreDns } from './core-dns';
import { ebsCsi } from './ebs-csi';
import { flannel } from './flannel';
import { kubeProxy } from './kube-proxy';
import { loadBalancerController } from './load-balancer-controller';
import { metricsServer } from './metrics-server';
import { ownNetwork } from './own-network';
import { usersAccounts } from './users-accounts';
import { usersManifests } from './users-manifests';

/** Several of our pods use the host, which a cluster's default PodSecurity level may forbid. */
const PRIVILEGED_SYSTEM_NAMESPACE = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'kube-system', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
};

const ADDONS = [
  kubeProxy,
  flannel,
  cilium,
  calico,
  ownNetwork,
  coreDns,
  ebsCsi,
  metricsServer,
  clusterAutoscaler,
  loadBalancerController,
  usersAccounts,
  usersManifests,
  charts,
];

export const addons: Feature = (node) => {
  if (!node.isMaster) return;
  node.objects.push(PRIVILEGED_SYSTEM_NAMESPACE);
  for (const addon of ADDONS) addon(node);
};
