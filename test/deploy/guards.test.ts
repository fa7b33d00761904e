import { handle } from '../../lib/deploy/resources';
import { sha256 } from '../../lib/store/digest';
import { formatRevision } from '../../lib/store/index-format';
import { services } from '../support/services';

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
async function roll({ files = {}, status = 'UPDATE_IN_PROGRESS', ...changes }) {
  const aws = services({ stackStatus: async () => status });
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
      Revision: version,
      Machine: 'ami-1',
      EtcdVersion: '3.6.14',
      RetiredKeys: [],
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

test('a new kubelet is accepted', async () => {
  expect(await roll({ files: { '/usr/local/bin/kubelet': '1.37' } })).toBe('accepted');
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

test('a bootstrap token is not dropped while a stack has workers that join with it', async () => {
  const aws = services();
  const file = {
    path: '/etc/kubernetes/bootstrap-kubelet.conf',
    key: 'conf',
    sha256: 'a',
    mode: '0600',
    uid: 0,
    gid: 0,
  };
  await aws.store.put('conf', Buffer.from('users: [{ user: { token: worker.hunter2 } }]'));
  await aws.store.put('v1/nodes/workers/revisions/a', formatRevision({ files: [file], liveSets: [], units: [] }));
  await aws.store.put('v1/private/holders/a/stack', '');
  const admitting = (...JoinTokens) => ({ WorkerJoins: ['token'], JoinTokens });
  const drop = () =>
    handle(
      {
        RequestType: 'Update',
        ResourceType: 'Custom::KubeseedRollGuard',
        OldResourceProperties: admitting('wkr002', 'worker'),
        ResourceProperties: admitting('wkr002'),
      },
      aws,
    );
  await expect(drop()).rejects.toThrow(/^(?!.*hunter2).*still joins with the old bootstrap token/);
  await aws.store.delete('v1/private/holders/a/stack');
  expect(await drop()).toEqual({ PhysicalResourceId: 'guard' });
});

test('a rollback is never blocked', async () => {
  expect(
    await roll({
      status: 'UPDATE_ROLLBACK_IN_PROGRESS',
      files: { '/etc/kubernetes/encryption.yaml': keysOf('c') },
    }),
  ).toBe('accepted');
});

test("the shape's guard refuses an update, and passes a creation, a rollback and a deletion", async () => {
  const shape = (Name) => ({ Name, Placement: 'subnet-a', KubernetesVersion: '1.36.3', EtcdVersion: '3.6.14' });
  const send = (RequestType, status, OldResourceProperties) =>
    handle(
      {
        RequestType,
        ResourceType: 'Custom::KubeseedShapeGuard',
        ResourceProperties: shape('other'),
        OldResourceProperties,
      },
      services({ stackStatus: async () => status }),
    ).then(() => 'accepted', String);
  expect(await send('Update', 'UPDATE_IN_PROGRESS', shape('demo'))).toMatch('name cannot change from demo to other');
  expect([
    await send('Create'),
    await send('Update', 'UPDATE_ROLLBACK_IN_PROGRESS', shape('demo')),
    await send('Delete'),
  ]).toEqual(Array(3).fill('accepted'));
});
