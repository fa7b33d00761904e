import { createPrivateKey, X509Certificate } from 'node:crypto';
import { runScheduledJobs } from '../../lib/deploy/scheduled-jobs';
import { expireBackups, scheduleBackup } from '../../lib/deploy/scheduled-jobs/backups';
import { publishMetrics } from '../../lib/deploy/scheduled-jobs/metrics';
import { pruneRevisions } from '../../lib/deploy/scheduled-jobs/prune';
import { renewCertificates } from '../../lib/deploy/scheduled-jobs/renew';
import { backupId, backupIds } from '../../lib/store/backups';
import { putJson } from '../../lib/store/store';
import { DAY, passTime } from '../support/clock';
import { fileIn, liveFile, master, text } from '../support/publishing';
import { MemoryStore, services } from '../support/services';

const REQUEST = { Bucket: 'store', PeriodSeconds: 300, BackupSeconds: 3600, RetentionSeconds: 7 * 86_400 };
const SET = 'v1/nodes/masters/live/master-0/certificates';

async function addBackup({ store }, ageMs, fields = {}) {
  const id = backupId(new Date(Date.now() - ageMs));
  await store.put(`v1/backups/${id}/snapshot.db.gz`, Buffer.from('snapshot'));
  const record = { id, time: new Date().toISOString(), reason: 'schedule', sha256: '0'.repeat(64), bytes: 8, keys: 1 };
  const origin = { revision: 'r', kubernetesVersion: '1.36.3', etcdVersion: '3.6.0' };
  await putJson(store, `v1/backups/${id}/backup.json`, { ...record, ...origin, ...fields });
  return id;
}

describe('renewal', () => {
  const pki = (aws, name) => liveFile(aws, 'certificates', `/etc/kubernetes/pki/${name}`);
  const authenticator = (aws) => liveFile(aws, 'certificates', '/srv/kubernetes/aws-iam-authenticator/cert.pem');

  test('leaves young certificates alone', async () => {
    const aws = services();
    await master(aws).live();
    const before = text(aws, SET);
    passTime(90 * DAY);
    await renewCertificates(aws.store);
    expect(text(aws, SET)).toBe(before);
  });

  test('keeps them valid for years without a deploy, with the same keys, names and chain', async () => {
    const aws = services();
    await master(aws).live();
    const [first, lasting] = [new X509Certificate(pki(aws, 'apiserver.crt')), authenticator(aws)];
    for (let month = 0; month < 72; month++) {
      passTime(31 * DAY);
      await renewCertificates(aws.store);
      for (const name of ['apiserver', 'etcd/peer', 'admin/client'])
        expect(Date.parse(new X509Certificate(pki(aws, `${name}.crt`)).validTo) - Date.now()).toBeGreaterThan(
          270 * DAY,
        );
    }

    const [leaf, root] = pki(aws, 'apiserver.crt')
      .split(/(?=-----BEGIN)/)
      .map((pem) => new X509Certificate(pem));
    expect([leaf.verify(root.publicKey), leaf.checkPrivateKey(createPrivateKey(pki(aws, 'apiserver.key')))]).toEqual([
      true,
      true,
    ]);
    expect([leaf.subject, leaf.subjectAltName, leaf.keyUsage]).toEqual([
      first.subject,
      first.subjectAltName,
      first.keyUsage,
    ]);
    expect(Date.parse(leaf.validTo) - Date.now()).toBeLessThanOrEqual(365 * DAY);
    expect(authenticator(aws)).toBe(lasting);
  });

  test('goes on when another job fails, which is then reported', async () => {
    const aws = services();
    await master(aws).live();
    const list = aws.store.list.bind(aws.store);
    aws.store.list = (prefix) => (prefix.includes('status') ? Promise.reject(new Error('SlowDown')) : list(prefix));
    const before = text(aws, SET);
    passTime(100 * DAY);
    await expect(runScheduledJobs(REQUEST, aws.store)).rejects.toThrow('SlowDown');
    expect(text(aws, SET)).not.toBe(before);
  });
});

describe('backups', () => {
  test.each([
    [undefined, true],
    [55, false],
    [59, true],
  ])('with the newest %s minutes old, one is ordered: %s', async (minutes, isOrdered) => {
    const aws = services();
    if (minutes) await addBackup(aws, minutes * 60_000);
    await scheduleBackup(aws.store, REQUEST);
    expect(await aws.store.has('v1/orders/backup.json')).toBe(isOrdered);
  });

  test('expire after their retention, half-written ones too, but the three newest never do', async () => {
    const aws = services();
    const ids = [];
    for (const days of [9, 8, 6, 3, 2, 1]) ids.push(await addBackup(aws, days * DAY));
    await aws.store.put('v1/backups/20200101T000000Z/snapshot.db.gz', Buffer.from('no record'));
    await expireBackups(aws.store, REQUEST);
    expect(await backupIds(aws.store)).toEqual(ids.slice(2));

    passTime(365 * DAY);
    await expireBackups(aws.store, REQUEST);
    expect([await backupIds(aws.store), aws.store.objects.size]).toEqual([ids.slice(3), 6]);
  });
});

test("the metrics take each master's worst, and leave out one that is silent", async () => {
  const aws = services();
  passTime(-(Date.now() % 1000));
  const at = (ms) => new Date(Date.now() + ms).toISOString();
  const report = (slot, age, left, volumeUsedPercent) =>
    putJson(aws.store, `v1/status/${slot}.json`, {
      time: at(-age),
      instance: 'i-1',
      revision: 'r',
      certificateExpires: at(left),
      volumeUsedPercent,
    });
  await Promise.all([report('a', 0, 9000, 10), report('b', 60_000, 5000, 7), report('c', DAY, 1000, 99)]);
  const write = jest.spyOn(process.stdout, 'write').mockImplementation();
  await publishMetrics(aws.store, REQUEST);

  const Metrics = [
    { Name: 'CertificateSecondsLeft', Unit: 'Seconds' },
    { Name: 'EtcdVolumeUsedPercent', Unit: 'Percent' },
  ];
  expect(JSON.parse(write.mock.calls[0][0])).toEqual({
    _aws: { Timestamp: Date.now(), CloudWatchMetrics: [{ Namespace: 'Kubeseed', Dimensions: [['Store']], Metrics }] },
    Store: 'store',
    CertificateSecondsLeft: 5,
    EtcdVolumeUsedPercent: 10,
  });
});

describe('pruning', () => {
  /** A deploy that moves a file on to its second version, and lets go of the first revision. */
  async function twoRevisions() {
    const aws = services();
    const at = (version) => {
      aws.outside.set('s3://team/a', `version ${version}`);
      return master(aws, { files: [{ path: '/opt/a', s3Uri: 's3://team/a', version }] }).revision;
    };
    const [old, current] = [await at('1')(), await at('2')('Update')];
    await at('1')('Delete', { PhysicalResourceId: old });
    const revisionsAfter = async (days) => {
      passTime(days * DAY);
      await pruneRevisions(aws.store);
      return (await aws.store.list('v1/nodes/masters/revisions/')).length;
    };
    return { aws, at, old, current, revisionsAfter };
  }

  test('takes a revision a month after it was let go, with what only it names, and it can be deployed again', async () => {
    const { aws, at, old, current, revisionsAfter } = await twoRevisions();
    const objects = await aws.store.list('v1/nodes/masters/objects/');
    expect([await revisionsAfter(29), await revisionsAfter(2)]).toEqual([2, 1]);
    expect(await aws.store.list('v1/nodes/masters/objects/')).toHaveLength(objects.length - 1);
    expect(fileIn(aws, current, '/opt/a')).toBe('version 2');

    expect(await at('1')('Update')).toBe(old);
    expect(fileIn(aws, old, '/opt/a')).toBe('version 1');
  });

  test('leaves one that a stack has gone back to', async () => {
    const { at, revisionsAfter } = await twoRevisions();
    await at('1')('Update');
    expect(await revisionsAfter(400)).toBe(2);
  });

  test('leaves one that a renamed construct still has', async () => {
    const { at, current, revisionsAfter, aws } = await twoRevisions();
    await at('2')('Create', { LogicalResourceId: 'Renamed' });
    await at('2')('Delete', { PhysicalResourceId: current });
    await revisionsAfter(400);
    expect(fileIn(aws, current, '/opt/a')).toBe('version 2');
  });

  test('leaves one that a backup was taken on', async () => {
    const { aws, old, revisionsAfter } = await twoRevisions();
    await addBackup(aws, 0, { revision: old });
    expect(await revisionsAfter(400)).toBe(2);
  });

  test.each([
    ['while it looks for garbage', 'folders', 0],
    ['between two of its deletions', 'delete', 1],
  ])('deletes nothing more once a deploy has begun %s', async (_, step, deletions) => {
    const { aws, at, old, revisionsAfter } = await twoRevisions();
    const { store } = aws;
    const remove = jest.spyOn(store, 'delete');
    jest.spyOn(store, step).mockImplementationOnce(async (key) => {
      const result = await MemoryStore.prototype[step].call(store, key);
      await at('1')('Update');
      return result;
    });
    expect(await revisionsAfter(31)).toBe(2);
    expect(remove).toHaveBeenCalledTimes(deletions);
    expect(fileIn(aws, old, '/opt/a')).toBe('version 1');
  });

  test('reads no revision and reports nothing while all that were let go are held again', async () => {
    const { aws, at, revisionsAfter } = await twoRevisions();
    await at('1')('Update');
    const get = jest.spyOn(aws.store, 'get');
    await revisionsAfter(400);
    expect(get).not.toHaveBeenCalledWith(expect.stringContaining('/revisions/'));
    expect(console.log).not.toHaveBeenCalled();
  });

  test('lists only what was let go while none of that is old enough', async () => {
    const { aws, revisionsAfter } = await twoRevisions();
    const list = jest.spyOn(aws.store, 'list');
    await revisionsAfter(29);
    expect(list.mock.calls.flat()).toEqual(['v1/private/retired/', 'v1/nodes/masters/revisions/']);
  });

  test('waits for a day after any deploy', async () => {
    const { at, revisionsAfter } = await twoRevisions();
    passTime(40 * DAY);
    await at('2')('Update');
    expect([await revisionsAfter(0.9), await revisionsAfter(0.2)]).toEqual([2, 1]);
  });
});
