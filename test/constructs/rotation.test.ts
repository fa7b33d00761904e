import { Stack } from 'aws-cdk-lib';
import { WorkerGroup } from '../../lib';
import { NodeContents } from '../../lib/testing';
import { controlPlane, propertiesOf, resources } from '../support/stacks';
import { prerequisitesOf } from '../support/templates';

const ROTATION = 'Custom::KubeseedRotation';
const SECOND = { generation: 2 };
const idsOf = (construct, type) => Object.keys(resources(construct, type));

test('a cluster has no resource for a rotation until it asks for one of a key', () => {
  const rotation = { clusterCa: { generation: 1 }, staticTokens: SECOND };
  expect(idsOf(controlPlane({ rotation }), ROTATION)).toEqual([]);
});

test('a rotation follows every API server and the issuer, and precedes all that hands the cluster CA out', () => {
  const cluster = controlPlane({
    rotation: { clusterCa: SECOND },
    apiServers: {},
    serviceAccounts: { iamRoles: true },
  });
  new WorkerGroup(Stack.of(cluster), 'General', { controlPlane: cluster, name: 'general' });
  const [all, parts] = [resources(cluster), idsOf(cluster, ROTATION)];
  const matching = (pattern) => Object.keys(all).filter((id) => pattern.test(id));

  const earlier = matching(/(Slot\d|ApiServers)(Group|LiveFiles)|MastersReady|IssuerDocuments/);
  expect([earlier.length, earlier.filter((id) => !prerequisitesOf(all, parts[0]).has(id))]).toEqual([12, []]);
  const later = matching(/^(ClusterAuthority|ClusterRecord|GeneralRevision|GeneralGroup)/);
  expect([later.length, later.filter((id) => !prerequisitesOf(all, id).has(parts.at(-1)))]).toEqual([4, []]);

  const properties = propertiesOf(cluster, ROTATION);
  expect(properties.map(({ IsLast }) => IsLast)).toEqual([...Array(8).fill('false'), 'true']);
  expect(properties[0].Servers.map(({ Seed }) => Seed.Slot)).toEqual([
    'master-0',
    'master-1',
    'master-2',
    'api-server',
  ]);
});

test.each([
  [undefined, ['static-tokens'], { worker: 'true' }],
  [{ generation: 2 }, ['static-tokens.2', 'static-tokens'], { worker: 'true', wkr002: 'true' }],
  [{ generation: 3, dropOld: true }, ['static-tokens.3'], { worker: 'false', wkr002: 'false', wkr003: 'true' }],
])('with the tokens at %j, the masters take those of %j and %j', (wanted, files, secrets) => {
  const authentication = { workerJoin: 'token', staticTokens: [{ user: 'ci' }] };
  const masters = NodeContents.of(
    controlPlane({ authentication, rotation: { bootstrapToken: wanted, staticTokens: wanted } }),
  );
  expect(masters.file('/etc/kubernetes/known_tokens.csv').content.match(/static-tokens[.\d]*/g)).toEqual(files);
  const objects = masters.file('/etc/kubeseed/objects.yaml').content;
  const found = [...objects.matchAll(/token-id: (\w+)\n.*\n.*authentication: ['"](\w+)/g)];
  expect(Object.fromEntries(found.map(([, id, isValid]) => [id, isValid]))).toEqual(secrets);
});

test("the encryption key cannot be rotated in a configuration of the user's", () => {
  const encryption = { secretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:keys-AbCdEf' };
  expect(() => controlPlane({ encryption, rotation: { encryptionKey: SECOND } })).toThrow('is for the generated key');
});

test('the number of masters is in nothing that the first one is launched from', () => {
  const firstOf = (count) => {
    const all = Object.entries(resources(controlPlane({ masters: { count } })));
    return all.filter(([id]) => /Slot0(LaunchTemplate|Interface|EtcdVolume)|Ready0/.test(id));
  };
  expect(firstOf(1)).toHaveLength(4);
  expect(firstOf(5)).toEqual(firstOf(1));
});
