import type { RestoreProperties, Shape } from '../protocol/resources';
import type { ClusterSpec } from '../spec/cluster-spec';
import { PodNetwork } from '../spec/options';
import { etcdVersion } from './components/etcd';
import { rotationWishOf } from './rotation';

/** `placement` says where the masters are, if the caller knows better than the options do. */
export function shapeOf(spec: ClusterSpec, placement?: string): Shape {
  const { name, masters, network, version, etcd, addons, encryptionKeyArn } = spec;
  const subnets = network.subnets?.filter(({ zone }) => masters.zones?.includes(zone) ?? true).map(({ id }) => id);
  return {
    Name: name,
    MasterCount: String(masters.count),
    Placement:
      placement ??
      subnets?.slice(0, masters.count).join(', ') ??
      `${network.vpcCidr} in ${masters.zones?.join(', ') ?? 'the first three zones'}`,
    ServiceCidr: network.serviceCidr,
    PodCidr: network.podCidr,
    ...([PodNetwork.CILIUM, PodNetwork.CALICO].includes(addons.podNetwork) && { PodNetwork: addons.podNetwork }),
    ...(encryptionKeyArn && { KeyArn: encryptionKeyArn }),
    Rotation: rotationWishOf(spec),
    KubernetesVersion: version.text,
    EtcdVersion: etcdVersion(etcd?.version),
    EtcdVolumeGiB: String(masters.etcdVolumeGiB),
  };
}

/** The settings that a backup must be compatible with before this cluster can be restored from it. */
export function restorableShapeOf({ version, etcd, network }: ClusterSpec): RestoreProperties['Shape'] {
  const { serviceCidr, podCidr } = network;
  return { kubernetesVersion: version.text, etcdVersion: etcdVersion(etcd?.version), serviceCidr, podCidr };
}
