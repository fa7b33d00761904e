import { createPublicKey, X509Certificate } from 'node:crypto';
import { placeholder } from '../../lib/spec/placeholders';
import { readableBy } from '../../lib/store/keys';
import { fileIn, liveFile, master, text } from '../support/publishing';
import { services } from '../support/services';
import { handle } from '../../lib/deploy/resources';

const SECRET = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a-AbCdEf';

const privateObjects = ({ store }) =>
  [...store.objects].filter(([key]) => /^v1.private.(?!published)/.test(key)).sort();

test('authorities and keys are created once, however often and however many at once', async () => {
  const aws = services();
  const { revision, live } = master(aws);
  const [first, second] = await Promise.all([revision(), revision(), live(), live()]);
  const created = privateObjects(aws);

  expect([second, await revision('Update')]).toEqual([first, first]);
  await live();
  expect(privateObjects(aws)).toEqual(created);
  expect(created.map(([key]) => key).filter((key) => /authorities|signing/.test(key))).toEqual([
    ...['cluster', 'etcd', 'front-proxy'].map((name) => `v1/private/authorities/${name}/1.json`),
    'v1/private/signing-keys/service-account/1.pem',
  ]);
});

test('a store that cannot be read is never taken for an empty one', async () => {
  const aws = services();
  aws.store.get = () => Promise.reject(new Error('Access Denied'));
  await expect(master(aws).revision()).rejects.toThrow();
  expect(privateObjects(aws)).toEqual([]);
});

test('each leaf comes from its own authority, and the webhook kubeconfig embeds the cluster CA', async () => {
  const aws = services();
  await master(aws).live();
  const pem = (name) => liveFile(aws, 'keys', `/etc/kubernetes/pki/${name}`);
  const signedBy = (leaf, authority) =>
    new X509Certificate(liveFile(aws, 'certificates', `/etc/kubernetes/pki/${leaf}`)).verify(
      new X509Certificate(pem(authority)).publicKey,
    );

  expect([
    signedBy('apiserver.crt', 'ca.crt'),
    signedBy('etcd/peer.crt', 'etcd/ca.crt'),
    signedBy('front-proxy-client.crt', 'front-proxy-ca.crt'),
  ]).toEqual([true, true, true]);
  expect(signedBy('apiserver-etcd-client.crt', 'ca.crt')).toBe(false);
  expect(liveFile(aws, 'webhook', '/etc/kubernetes/authn.config')).toContain(
    Buffer.from(pem('ca.crt')).toString('base64'),
  );
  expect(createPublicKey(pem('sa.key')).equals(createPublicKey(pem('sa.pub')))).toBe(true);
});

test("of the authorities' keys, only the cluster's is in anything that a node can read", async () => {
  const aws = services();
  const { revision, live } = master(aws);
  await Promise.all([revision(), live()]);
  const prefixes = readableBy('masters').map((pattern) => pattern.slice(0, -1));
  const readable = [...aws.store.objects.keys()].filter((key) => prefixes.some((prefix) => key.startsWith(prefix)));
  const decoded = readable
    .map((key) => text(aws, key).replace(/base64:(\S+)/g, (_, data) => Buffer.from(data, 'base64').toString()))
    .join();
  const isExposed = (name) => decoded.includes(JSON.parse(text(aws, `v1/private/authorities/${name}/1.json`)).key);
  expect(['cluster', 'etcd', 'front-proxy'].map(isExposed)).toEqual([true, false, false]);
});

test('every key starts with v1/ and uses only plain characters', async () => {
  const aws = services();
  const { revision, live } = master(aws, { authentication: { staticTokens: [{ user: '../ci:déploy' }] } });
  await Promise.all([revision(), live()]);
  expect([...aws.store.objects.keys()].filter((key) => !/^v1(\/(?!\.)[\w.-]+)+$/.test(key))).toEqual([]);
});

test('a source is read again only when its version changes, so a rollback gets the old bytes', async () => {
  const aws = services();
  const publish = async (version) =>
    fileIn(aws, await master(aws, { files: [{ path: '/opt/a', secretArn: SECRET, version }] }).revision(), '/opt/a');
  aws.outside.set(SECRET, 'first');
  expect(await publish('1')).toBe('first');
  aws.outside.set(SECRET, 'second');
  expect([await publish('1'), await publish('2'), await publish('1')]).toEqual(['first', 'second', 'first']);
});

test('a value cannot break the YAML that it goes into, and a role from a token loses its path', async () => {
  const aws = services();
  const mapRoles = [{ roleArn: placeholder('value', 'arn'), username: placeholder('value', 'name') }];
  await master(
    aws,
    { authentication: { mapRoles } },
    { arn: 'arn:aws:iam::111122223333:role/a/b/Ops', name: 'a: "b" <kubeseed:secret:c>' },
  ).live();
  const config = liveFile(aws, 'iam-mappings', '/srv/kubernetes/aws-iam-authenticator/config.yaml');
  expect(config).toContain(`roleARN: arn:aws:iam::111122223333:role/Ops\n      username: 'a: "b" <kubeseed:secret:c>'`);
});

test('deleting a revision removes nothing that a node boots from', async () => {
  const aws = services();
  const { revision } = master(aws);
  const digest = await revision();
  const before = await aws.store.list('v1/nodes/');
  await revision('Delete', { PhysicalResourceId: digest });
  expect(await aws.store.list('v1/nodes/')).toEqual(before);
});

test('protection is lifted while a first creation rolls back, and at no other deletion', async () => {
  const lifted = [];
  for (const status of [
    'ROLLBACK_IN_PROGRESS',
    'UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS',
    'UPDATE_COMPLETE_CLEANUP_IN_PROGRESS',
  ]) {
    const aws = services({ stackStatus: async () => status, allowDeletion: async () => lifted.push(status) });
    await handle({ RequestType: 'Delete', ResourceType: 'Custom::KubeseedSecondTry' }, aws);
  }
  expect(lifted).toEqual(['ROLLBACK_IN_PROGRESS']);
});

test('a machine image is resolved once, moves on when its option does, and must fit the instance type', async () => {
  const aws = services();
  const resolve = async (Image) =>
    (
      await handle(
        {
          RequestType: 'Update',
          ResourceType: 'Custom::KubeseedMachineImage',
          ResourceProperties: { Image, Architecture: 'amd64' },
        },
        aws,
      )
    ).PhysicalResourceId;
  aws.outside.set('/ubuntu', 'ami-1');
  expect(await resolve('/ubuntu')).toBe('ami-1');
  aws.outside.set('/ubuntu', 'ami-2');
  expect([await resolve('/ubuntu'), await resolve('ami-2'), await resolve('/ubuntu')]).toEqual([
    'ami-1',
    'ami-2',
    'ami-1',
  ]);
  await expect(resolve('ami-arm')).rejects.toThrow('ami-arm is for arm64, but the instance type is amd64');
});
