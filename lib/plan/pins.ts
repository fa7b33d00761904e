/** Reads `assets/pins.json`, the one table of the versions, image tags and hashes that we ship. */
import { readAsset } from '../spec/assets';
import type { Architecture } from '../spec/values';

export type DownloadName =
  'kubelet' | 'kubectl' | 'etcd' | 'containerd' | 'runc' | 'cniPlugins' | 'ecrCredentialProvider' | 'node' | 'helm';

type ImageName =
  | ('authenticator' | 'pause' | 'coreDns' | 'flannel' | 'flannelPlugin' | 'loadBalancerController')
  | ('ebsCsi' | 'csiProvisioner' | 'csiAttacher' | 'csiResizer' | 'csiRegistrar' | 'csiLivenessProbe')
  | ('cilium' | 'ciliumOperator' | 'calicoNode' | 'calicoCni' | 'calicoControllers');

type FollowsKubernetes = 'cloudController' | 'clusterAutoscaler' | 'metricsServer';

/** Each download has its hashes by version, the oldest version first. */
interface Pins
  extends
    Record<DownloadName, Partial<Record<string, Record<Architecture, string>>>>,
    Record<`${FollowsKubernetes}ByMinor`, Record<string, string>> {
  readonly images: Record<ImageName, string>;
}

const pins = JSON.parse(readAsset('pins.json')) as Pins;

/** Upstream publishes no image of the authenticator, so that one is EKS Distro's. It suits every Kubernetes version. */
export const IMAGES = pins.images;

export function pinnedVersions(name: DownloadName): string[] {
  return Object.keys(pins[name]);
}

export function newestVersion(name: DownloadName): string {
  const version = pinnedVersions(name).at(-1);
  if (!version) throw new Error(`No version of ${name} is pinned`);
  return version;
}

export function pinnedHash(name: DownloadName, version: string, architecture: Architecture): string | undefined {
  return pins[name][version]?.[architecture];
}

/** The newest image of a program that follows Kubernetes's releases, and is no newer than this minor. */
export function imageForMinor(name: FollowsKubernetes, minor: number): string {
  const [, image] = Object.entries(pins[`${name}ByMinor`]).findLast(([from]) => Number(from) <= minor) ?? [];
  if (!image) throw new Error(`No ${name} is pinned for Kubernetes 1.${minor}`);
  return image;
}
