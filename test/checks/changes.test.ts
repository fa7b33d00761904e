import { shapeChanges } from '../../lib/checks/changes';

const SHAPE = {
  Name: 'demo',
  MasterCount: '3',
  Placement: 'subnet-a',
  ServiceCidr: '100.64.0.0/13',
  PodCidr: '100.96.0.0/11',
  KubernetesVersion: '1.35.7',
  EtcdVersion: '3.6.14',
  EtcdVolumeGiB: '20',
};

test.each([
  [{ Name: 'other' }, 'name cannot change'],
  [{ MasterCount: '5' }, 'masters.count cannot change'],
  [{ Placement: 'subnet-b' }, 'zones cannot change'],
  [{ ServiceCidr: '100.72.0.0/13' }, 'serviceCidr cannot change'],
  [{ PodCidr: '100.128.0.0/11' }, 'podCidr cannot change'],
  [{ KeyArn: 'arn:key' }, 'encryptionKeyArn cannot change from none to arn:key'],
  [{ KubernetesVersion: '1.37.1' }, 'skips a minor'],
  [{ KubernetesVersion: '1.34.10' }, 'is a downgrade'],
  [{ EtcdVersion: '3.5.26' }, 'is a downgrade'],
  [{ EtcdVolumeGiB: '9' }, 'cannot shrink'],
])('%j is refused', (change, message) => {
  expect(shapeChanges(SHAPE, { ...SHAPE, ...change }).refused).toEqual([expect.stringContaining(message)]);
});

test('a patch may go either way', () => {
  expect(shapeChanges(SHAPE, { ...SHAPE, KubernetesVersion: '1.35.2', EtcdVersion: '3.6.15' })).toEqual({
    refused: [],
    irreversible: [],
  });
});

test('the next minor is accepted, and said to be for good', () => {
  expect(shapeChanges(SHAPE, { ...SHAPE, KubernetesVersion: '1.36.3' })).toEqual({
    refused: [],
    irreversible: [expect.stringContaining('no way back')],
  });
});

test('etcd 3.7 needs 3.6.11 first', () => {
  const to37 = (EtcdVersion) => shapeChanges({ ...SHAPE, EtcdVersion }, { ...SHAPE, EtcdVersion: '3.7.0' }).refused;
  expect([to37('3.6.10'), to37('3.6.11')]).toEqual([[expect.stringContaining('needs 3.6.11')], []]);
});
