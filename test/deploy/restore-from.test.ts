import { handle } from '../../lib/deploy/resources';
import { storeOfFormat1 } from '../support/format-1';
import { master, text } from '../support/publishing';
import { services } from '../support/services';

const SHAPE = {
  kubernetesVersion: '1.35.7',
  etcdVersion: '3.6.14',
  serviceCidr: '100.64.0.0/13',
  podCidr: '100.96.0.0/11',
};

let aws, old;

beforeEach(async () => {
  aws = services();
  ({ store: old } = await storeOfFormat1());
  aws.outside.set('old', old);
});

function open({ Backup, ...shape } = {}) {
  const RestoreFrom = { Source: 'old', Backup, Shape: { ...SHAPE, ...shape } };
  return handle(
    { RequestType: 'Create', ResourceType: 'Custom::KubeseedOrigin', ResourceProperties: { RestoreFrom } },
    aws,
  );
}

test('it copies the authorities, keys and one backup, leaves the old store alone, and does so once', async () => {
  const before = new Map(old.objects);
  await open();
  const copied = [...before].filter(([key]) => /authorities|signing-keys|secrets|backups/.test(key));
  expect(copied.map(([key]) => text(aws, key))).toEqual(copied.map(([, bytes]) => String(bytes)));
  expect(JSON.parse(text(aws, 'v1/orders/restore.json'))).toMatchObject({
    phase: 'found',
    backup: { id: '20261201T070000Z' },
  });
  expect(old.objects).toEqual(before);

  const opened = new Map(aws.store.objects);
  aws.outside.delete('old');
  await open({ kubernetesVersion: '1.37.1' });
  expect(aws.store.objects).toEqual(opened);
});

test.each([
  ['a backup that is not there', { Backup: '20200101T000000Z' }, () => {}, 'has no backup 20200101T000000Z'],
  ['an older Kubernetes', { kubernetesVersion: '1.33.4' }, () => {}, 'of Kubernetes 1.34.3, which 1.33.4 cannot'],
  ['a skipped minor', { kubernetesVersion: '1.36.3' }, () => {}, 'which 1.36.3 cannot'],
  ['another service range', { serviceCidr: '172.20.0.0/16' }, () => {}, 'Set network.serviceCidr'],
  ['a corrupt snapshot', {}, () => old.put('v1/backups/20261201T070000Z/snapshot.db.gz', 'torn'), 'is corrupt'],
  ['a newer format', {}, () => old.put('v2/a', ''), 'has format 2'],
  ['some other bucket', {}, () => old.delete('v1/cluster.json'), 'is not the store of a cluster'],
  ['a cluster that exists', {}, () => master(aws).live(), 'Use kubeseed restore'],
])('%s is refused, and nothing is written', async (_, changes, prepare, message) => {
  await prepare();
  const before = new Map(aws.store.objects);
  await expect(open(changes)).rejects.toThrow(message);
  expect(aws.store.objects).toEqual(before);
});
