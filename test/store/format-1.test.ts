import { X509Certificate } from 'node:crypto';
import { listBackups } from '../../lib/cli/operate/backup';
import { Deployment } from '../../lib/cli/operate/deployment';
import { logs } from '../../lib/cli/operate/logs';
import { status } from '../../lib/cli/operate/status';
import { issueBreakGlass } from '../../lib/deploy/break-glass';
import { pinMachineImage } from '../../lib/deploy/machine-image';
import { pruneRevisions } from '../../lib/deploy/scheduled-jobs/prune';
import { renewCertificates } from '../../lib/deploy/scheduled-jobs/renew';
import { generateKey, publicKeyOf } from '../../lib/pki/keys';
import { expectKnownFormat } from '../../lib/store/format';
import { DAY, passTime } from '../support/clock';
import { storeOfFormat1 } from '../support/format-1';
import { fileIn, liveFile, master, text } from '../support/publishing';
import { services } from '../support/services';

jest.mock('@aws-sdk/client-cloudformation', () => ({
  CloudFormationClient: Object,
  paginateDescribeStackEvents: () => [],
}));

let aws, cluster, words;

beforeEach(async () => {
  const opened = await storeOfFormat1();
  ({ cluster, words } = opened);
  aws = { ...services(), store: opened.store };
});

test('a deploy keeps its authorities, keys, secrets and first answers', async () => {
  const { revision, live } = master(aws, { files: [{ path: '/opt/note', s3Uri: 's3://team/note', version: '1' }] });
  const digest = await revision('Update');
  await live();

  expect(liveFile(aws, 'keys', '/etc/kubernetes/pki/ca.crt')).toBe(cluster.certificate);
  expect(liveFile(aws, 'keys', '/etc/kubernetes/pki/etcd/ca.crt')).toBe(JSON.parse(words.ETCD_CA));
  expect(liveFile(aws, 'keys', '/etc/kubernetes/pki/front-proxy-ca.crt')).toBe(JSON.parse(words.PROXY_CA));
  expect(liveFile(aws, 'keys', '/etc/kubernetes/pki/sa.key')).toBe(words.SIGNING_KEY);
  expect(liveFile(aws, 'encryption', '/etc/kubernetes/encryption.yaml')).toContain(`${'A'.repeat(43)}=`);
  expect(fileIn(aws, digest, '/opt/note')).toBe('new');
  expect(liveFile(aws, 'certificates', '/etc/kubernetes/pki/apiserver.key')).toBe(words.LEAF_KEY);
  expect((await pinMachineImage({ Image: '/team/ami', Architecture: 'amd64' }, aws)).imageId).toBe('ami-1');
});

test('its certificates are renewed, and only its retired revision is pruned', async () => {
  passTime(400 * DAY);
  await renewCertificates(aws.store);
  const renewed = new X509Certificate(liveFile(aws, 'certificates', '/etc/kubernetes/pki/apiserver.crt'));
  expect(Date.parse(renewed.validTo)).toBeGreaterThan(Date.now());

  await pruneRevisions(aws.store);
  const [revision, ...others] = await aws.store.list('v1/nodes/masters/revisions/');
  expect([fileIn(aws, revision.slice(-64), '/etc/team/a note'), others]).toEqual(['new', []]);
  expect(fileIn(aws, revision.slice(-64), '/usr/local/bin/kubelet')).toBe('kubelet');
});

test("break-glass signs the caller's key with its authority, for an hour", async () => {
  const publicKey = publicKeyOf(generateKey('ecdsa'));
  const certificate = new X509Certificate(await issueBreakGlass(publicKey, aws.store));
  expect(certificate.verify(new X509Certificate(cluster.certificate).publicKey)).toBe(true);
  expect(certificate.publicKey.export({ type: 'spki', format: 'pem' })).toBe(publicKey);
  expect(certificate.subject).toMatch(/^O=system:masters\nCN=kubeseed:break-glass:/);
  expect(Math.round((Date.parse(certificate.validTo) - Date.now()) / 60_000)).toBe(60);
});

test('the commands read it, past what a worker has scribbled', async () => {
  await aws.store.put('v1/boots/workers/1-i-2.json', Buffer.from('{'));
  await aws.store.put('v1/boots/workers/2-i-2.json', Buffer.from('[]'));
  const deployment = new Deployment('demo', {}, { store: aws.store, record: JSON.parse(text(aws, 'v1/cluster.json')) });
  deployment.fleet = { ...aws.fleet, healthyTargets: async () => [], instanceOf: async () => 'i-1' };
  for (const command of [status, listBackups, logs]) await command(deployment, {});

  expect(console.log.mock.calls.flat()).toEqual([
    expect.stringMatching(
      /master-0 +i-1 +unhealthy +\w{12} +2027-12-01T07:00:00Z +3% [^]*Last backup: 20261201T070000Z/,
    ),
    expect.stringMatching(/20261201T070000Z +schedule +1.34.3 +412/),
    expect.stringMatching(
      /seed 4.2s, etcd \(unfinished\)[^]*i-1 failed at step etcd: there is no quorum\n {2}\| dial tcp/,
    ),
  ]);
});

test('it is accepted, until a newer format lies beside it', async () => {
  await expect(expectKnownFormat(aws.store)).resolves.toBeUndefined();
  await aws.store.put('v10/cluster.json', Buffer.from('{}'));
  await expect(expectKnownFormat(aws.store)).rejects.toThrow('has format 10');
});
