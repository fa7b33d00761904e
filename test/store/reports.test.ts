import fc from 'fast-check';
import { listBackups } from '../../lib/cli/operate/backup';
import { Deployment } from '../../lib/cli/operate/deployment';
import { logs } from '../../lib/cli/operate/logs';
import { status } from '../../lib/cli/operate/status';
import { publishMetrics } from '../../lib/deploy/scheduled-jobs/metrics';
import { backupIds, findBackup } from '../../lib/store/backups';
import { latestBoots } from '../../lib/store/boots';
import '../support/clock';
import { storeOfFormat1 } from '../support/format-1';

jest.mock('@aws-sdk/client-cloudformation', () => ({
  CloudFormationClient: Object,
  paginateDescribeStackEvents: () => [],
}));

const TRUE_BOOT = 'v1/boots/masters/1796100000-i-1.json';
const WORKERS_BOOT = 'v1/boots/workers/1796100001-i-2.json';
const TRUE_BACKUP = 'v1/backups/20261201T070000Z/backup.json';

let store, deployment;
const read = (key) => JSON.parse(store.objects.get(key));
const write = (key, value) => store.put(key, Buffer.from(JSON.stringify(value) ?? ''));

beforeEach(async () => {
  ({ store } = await storeOfFormat1());
  deployment = new Deployment('demo', {}, { store, record: read('v1/cluster.json') });
  deployment.fleet = { stackStatus: async () => 'OK', healthyTargets: async () => [], instanceOf: async () => 'i-1' };
});

async function printed(command) {
  console.log.mockClear();
  await command(deployment, {});
  return console.log.mock.calls.join('\n');
}

test.each([
  { steps: [null] },
  { started: 1e20 },
  { failure: { step: 'seed' } },
  { revision: 7 },
  { instance: { toString: 1 } },
  { instance: 'i'.repeat(100_000) },
])("a worker's malformed boot record hides no other (%#)", async (fault) => {
  await write(WORKERS_BOOT, { ...read(TRUE_BOOT), ...fault });
  expect(await latestBoots(store, 10)).toMatchObject([{ kind: 'masters' }]);
  expect(await printed(logs)).toContain('i-1 failed at step etcd');
});

test('a record cannot claim to be of another kind of node', async () => {
  await write(WORKERS_BOOT, { ...read(TRUE_BOOT), kind: 'masters' });
  expect((await latestBoots(store, 10)).map(({ kind }) => kind)).toEqual(['masters', 'workers']);
});

test('keys that sort last crowd no true record out', async () => {
  for (const name of ['zzz.json', '9999999999-i-9.json', 'x/1796100002-i-9.json'])
    await write(`v1/boots/masters/${name}`, { ...read(TRUE_BOOT), instance: 'i-9' });
  expect(await latestBoots(store, 1)).toMatchObject([{ instance: 'i-1' }]);
});

test('a record that cannot be opened hides no other, but a reader without rights is told', async () => {
  await write(WORKERS_BOOT, read(TRUE_BOOT));
  const denied = [WORKERS_BOOT];
  const getStart = store.getStart.bind(store);
  store.getStart = (key, bytes) => (denied.includes(key) ? Promise.reject(new Error('Denied')) : getStart(key, bytes));
  expect(await latestBoots(store, 10)).toHaveLength(1);
  denied.push(TRUE_BOOT);
  await expect(latestBoots(store, 10)).rejects.toThrow('Denied');
});

test('a backup from the future, or with a malformed record, does not pass for the newest', async () => {
  await write('v1/backups/99991231T000000Z/backup.json', { ...read(TRUE_BACKUP), id: '99991231T000000Z' });
  await write('v1/backups/20261202T000000Z/backup.json', { id: '20261202T000000Z' });
  expect(await backupIds(store)).not.toContain('99991231T000000Z');
  expect((await findBackup(store)).id).toBe('20261201T070000Z');
});

test('whatever a node puts into any field, every reader goes on and the terminal gets no control character', async () => {
  const time = new Date().toISOString();
  const objects = [
    [WORKERS_BOOT, read(TRUE_BOOT)],
    ['v1/backups/20261202T000000Z/backup.json', { ...read(TRUE_BACKUP), id: '20261202T000000Z' }],
    ['v1/status/master-0.json', { ...read('v1/status/master-0.json'), time, quotaUsedPercent: 1, etcdAlarms: [] }],
    ['v1/status/logins/masters/i-1.json', { time, instance: 'i-1', sha256: '', since: time, problem: '' }],
  ];
  const places = objects.flatMap(([key, good]) => Object.keys(good).map((field) => ({ key, good, field })));
  const nasty = fc.constantFrom('\u001b[2J', ['\u001b[2J'], '2026-13-45T00:00:00Z', 1e20, -1e20, [null], [{}]);
  const metrics = jest.spyOn(process.stdout, 'write').mockImplementation();

  const property = fc.asyncProperty(
    fc.constantFrom(...places),
    fc.oneof(nasty, fc.jsonValue()),
    async (place, value) => {
      await write(place.key, { ...place.good, [place.field]: value });
      const output = [await printed(logs), await printed(status), await printed(listBackups)];
      expect(output).toEqual(
        ['i-1 failed at step etcd', 'master-0', '20261201T070000Z'].map((words) => expect.stringContaining(words)),
      );
      expect(output.join()).not.toMatch(/[^\P{Cc}\n\t]/u);
      await publishMetrics(store, { Bucket: 'store' });
      expect(JSON.parse(metrics.mock.lastCall[0]).BackupAgeSeconds).toBeGreaterThan(0);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 250 });
});
