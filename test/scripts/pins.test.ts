import pins from '../../assets/pins.json';
import { sha256 } from '../../lib/store/digest';
import { withRelease } from '../../scripts/pins';

/** Each download is its own address. */
const upstream = async (url) => new Response(url);

test('a Kubernetes release pins kubelet and kubectl for both architectures, in the order of the versions', async () => {
  const { kubelet, kubectl, ...rest } = await withRelease(pins, 'kubernetes', '1.34.9', upstream);
  expect(Object.keys(kubelet).join()).toContain('1.34.3,1.34.9,1.34.10');
  expect([kubelet['1.34.9'].amd64, kubectl['1.34.9'].arm64]).toEqual([
    sha256('https://dl.k8s.io/release/v1.34.9/bin/linux/amd64/kubelet'),
    sha256('https://dl.k8s.io/release/v1.34.9/bin/linux/arm64/kubectl'),
  ]);
  expect(kubelet).toMatchObject(pins.kubelet);
  expect(pins).toMatchObject(rest);
});

test('a release that no cluster file can name replaces the one before it', async () => {
  expect(Object.keys((await withRelease(pins, 'runc', '9.0.0', upstream)).runc)).toEqual(['9.0.0']);
  expect(Object.keys((await withRelease(pins, 'etcd', '9.0.0', upstream)).etcd)).toEqual([
    ...Object.keys(pins.etcd),
    '9.0.0',
  ]);
});

test.each([
  ['an unknown name', 'kubelet', '1.34.9', upstream, 'Name one of: kubernetes, etcd'],
  ['a version with a v', 'runc', 'v1.4.3', upstream, 'three numbers'],
  [
    'a release that is not there',
    'runc',
    '9.0.0',
    async () => new Response('', { status: 404 }),
    'runc.amd64 answers 404',
  ],
  ['a pinned release that has changed', 'kubernetes', '1.34.3', upstream, 'pinned with another hash'],
])('%s is refused', async (_, name, version, get, message) => {
  await expect(withRelease(pins, name, version, get)).rejects.toThrow(message);
});
