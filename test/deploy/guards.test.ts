import { handle } from '../../lib/deploy/resources';
import { sha256 } from '../../lib/store/digest';
import { formatRevision } from '../../lib/store/index-format';
import { services } from '../support/services';

const ADDRESSES = ['10.0.0.4', '10.0.32.4', '10.0.64.4'];
const keysOf = (...names) =>
  JSON.stringify({
    resources: [
      {
        resources: ['secrets'],
        providers: [{ secretbox: { keys: names.map((name) => ({ name, secret: 'hunter2' })) } }],
      },
    ],
  });

/** Sends the roll guard an update from the usual masters to changed ones, and gives back its refusal. */
async function roll({
  files = {},
  healthy = ADDRESSES,
  status = 'UPDATE_IN_PROGRESS',
  backup = 'done',
  orders = [],
  ...changes
}) {
  const aws = services({ healthyTargets: async () => healthy, stackStatus: async () => status });
  // The leader answers at once.
  aws.store.put = async (key, body) => {
    const order = JSON.parse(body);
    orders.push(order.reason);
    aws.store.objects.set(key, body);
    aws.store.objects.set(
      `v1/answers/${order.id}/leader.json`,
      Buffer.from(JSON.stringify({ state: backup, detail: 'disk full' })),
    );
  };
  const properties = (version, changed) => {
    const texts = {
      '/etc/kubernetes/encryption.yaml': keysOf('a', 'b'),
      '/usr/local/bin/etcd': '3.6',
      '/usr/local/bin/kubelet': '1.36',
      ...changed,
    };
    const stored = Object.entries(texts).map(([path, text]) => ({
      path,
      key: sha256(text),
      sha256: sha256(text),
      mode: '0600',
      uid: 0,
      gid: 0,
    }));
    for (const text of Object.values(texts)) aws.store.objects.set(sha256(text), Buffer.from(text));
    aws.store.objects.set(
      `v1/nodes/masters/revisions/${version}`,
      Buffer.from(formatRevision({ files: stored, liveSets: [], units: [] })),
    );
    return {
      LaunchTemplateVersions: [version],
      Revision: version,
      Addresses: ADDRESSES,
      Machine: 'ami-1',
      EtcdVersion: '3.6.14',
      RetiredKeys: [],
      AllowDegraded: 'false',
    };
  };
  const request = {
    RequestType: 'Update',
    ResourceType: 'Custom::KubeseedRollGuard',
    OldResourceProperties: properties('1'),
    ResourceProperties: { ...properties('2', files), ...changes },
  };
  return handle(request, aws).then(
    () => 'accepted',
    ({ message }) => message,
  );
}

test('a roll of healthy masters is accepted', async () => {
  expect(await roll({ files: { '/usr/local/bin/kubelet': '1.37' } })).toBe('accepted');
});

test('a roll while a master is down is refused, unless it is a repair, or nothing rolls', async () => {
  const healthy = ADDRESSES.slice(1);
  expect(await roll({ healthy })).toMatch(/10\.0\.0\.4 is down.*allowDegradedRoll/);
  expect(await roll({ healthy, AllowDegraded: 'true' })).toBe('accepted');
  expect(await roll({ healthy, LaunchTemplateVersions: ['1'] })).toBe('accepted');
});

test('a backup comes before a roll, and not before a rollback or a deploy that rolls nothing', async () => {
  const orders = [];
  await roll({ orders, LaunchTemplateVersions: ['1'] });
  await roll({ orders, status: 'UPDATE_ROLLBACK_IN_PROGRESS' });
  await roll({ orders });
  expect(orders).toEqual(['roll']);
});

test('a roll whose backup fails is refused, unless it is a repair', async () => {
  expect(await roll({ backup: 'failed' })).toMatch(/no master was touched.*disk full.*allowDegradedRoll/);
  expect(await roll({ backup: 'failed', AllowDegraded: 'true' })).toBe('accepted');
  expect(await roll({ backup: 'failed', Addresses: ['10.0.0.4'], healthy: [] })).toBe('accepted');
});

test('a dropped encryption key is refused without being shown, unless it is retired', async () => {
  const files = { '/etc/kubernetes/encryption.yaml': keysOf('a') };
  expect(await roll({ files })).toMatch(/^(?!.*hunter2).*key b is dropped/);
  expect(await roll({ files, RetiredKeys: ['b'] })).toBe('accepted');
});

test('an etcd upgrade is accepted only by itself', async () => {
  const upgrade = { EtcdVersion: '3.7.0', files: { '/usr/local/bin/etcd': '3.7' } };
  expect(await roll(upgrade)).toBe('accepted');
  expect(await roll({ ...upgrade, Machine: 'ami-2' })).toMatch('the machine changes too');
  expect(await roll({ ...upgrade, files: { ...upgrade.files, '/usr/local/bin/kubelet': '1.37' } })).toMatch(
    '/usr/local/bin/kubelet changes too',
  );
});

test('a rollback is never blocked', async () => {
  expect(
    await roll({
      status: 'UPDATE_ROLLBACK_IN_PROGRESS',
      healthy: [],
      files: { '/etc/kubernetes/encryption.yaml': keysOf('c') },
    }),
  ).toBe('accepted');
});

test("the shape's guard refuses an update, and passes a creation, a rollback and a deletion", async () => {
  const shape = (MasterCount) => ({ MasterCount, KubernetesVersion: '1.36.3', EtcdVersion: '3.6.14' });
  const send = (RequestType, status, OldResourceProperties) =>
    handle(
      {
        RequestType,
        ResourceType: 'Custom::KubeseedShapeGuard',
        ResourceProperties: shape('5'),
        OldResourceProperties,
      },
      services({ stackStatus: async () => status }),
    ).then(() => 'accepted', String);
  expect(await send('Update', 'UPDATE_IN_PROGRESS', shape('3'))).toMatch('masters.count cannot change from 3 to 5');
  expect([
    await send('Create'),
    await send('Update', 'UPDATE_ROLLBACK_IN_PROGRESS', shape('3')),
    await send('Delete'),
  ]).toEqual(Array(3).fill('accepted'));
});
