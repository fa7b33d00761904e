import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pins from '../../assets/pins.json';
import { containerOf, fileOf, planOf } from '../support/projects';

test.each([
  ['1.33.13', 'v1.33.4'],
  ['1.34.10', 'v1.34.3'],
  ['1.35.7', 'v1.35.2'],
  ['1.36.3', 'v1.36.1'],
  ['1.37.1', 'v1.36.1'],
])('Kubernetes %s gets the cloud controller %s', (kubernetesVersion, tag) => {
  expect(containerOf(planOf({ kubernetesVersion }).masters, 'cloud-controller-manager').image).toBe(
    `registry.k8s.io/provider-aws/cloud-controller-manager:${tag}`,
  );
});

test.each([
  ['m7i.large', '/usr/local/bin/containerd', 'v2.3.4/containerd-2.3.4-linux-amd64.tar.gz', '9d68969855fb'],
  ['m7g.large', '/usr/local/bin/containerd', 'v2.3.4/containerd-2.3.4-linux-arm64.tar.gz', 'a985fbb7e18f'],
  ['m7i.large', '/usr/local/sbin/runc', 'v1.4.3/runc.amd64', 'f6ae8efc0fa4'],
  ['m7g.large', '/usr/local/sbin/runc', 'v1.4.3/runc.arm64', '633301e2e32f'],
])('%s gets %s from %s', (instanceType, path, download, hash) => {
  const { url, sha256 } = fileOf(planOf({ masters: { instanceType } }).masters, path).content;
  expect([url.replace(/.*\/download\//, ''), sha256.slice(0, 12)]).toEqual([download, hash]);
});

test('no version, tag or hash of a program stands in the plan or the manifests', () => {
  const sources = ['lib/plan', 'assets/manifests', 'assets/host', 'assets/units'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name)),
  );
  const pinned = /['":]v?\d+\.\d+\.\d+(-[\w-]+)?['"`]|\b[0-9a-f]{64}\b/;
  const withoutCniVersion = (path) => readFileSync(path, 'utf8').replace(/"cniVersion".*/, '');
  expect(sources.filter((path) => pinned.test(withoutCniVersion(path)))).toEqual([]);
});

test('kubectl is pinned for every version that kubelet is', () => {
  expect(Object.keys(pins.kubectl)).toEqual(Object.keys(pins.kubelet));
});
