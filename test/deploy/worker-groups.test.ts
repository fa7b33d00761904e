import { parse } from 'yaml';
import { handle } from '../../lib/deploy/resources';
import { joinsInUse } from '../../lib/deploy/worker-joins';
import { liveFile, master, slotOf } from '../support/publishing';
import { services } from '../support/services';

const ROLES = 'arn:aws:iam::111122223333:role';
const mappings = (aws) => liveFile(aws, 'iam-mappings', '/srv/kubernetes/aws-iam-authenticator/config.yaml');
const nodeRoles = (aws) =>
  parse(mappings(aws)).server.mapRoles.flatMap(
    ({ roleARN, groups }) => (groups.includes('system:nodes') && /(?<=role\/).*/.exec(roleARN)?.[0]) || [],
  );
const mapping = (name, username) => ({ authentication: { mapRoles: [{ roleArn: `${ROLES}/${name}`, username }] } });

async function send(aws, RequestType, Group, role, PhysicalResourceId) {
  const request = {
    RequestType,
    ResourceType: 'Custom::KubeseedWorkerRole',
    LogicalResourceId: Group,
    PhysicalResourceId,
  };
  return (await handle({ ...request, ResourceProperties: { Group, RoleArn: `${ROLES}/${role}` } }, aws))
    .PhysicalResourceId;
}

describe("a group's own role", () => {
  let aws;
  beforeEach(() => master((aws = services())).live());

  test('is a node, without its path, until the group goes', async () => {
    const before = mappings(aws);
    const id = await send(aws, 'Create', 'gpu', 'team/Gpu');
    expect(parse(mappings(aws)).server.mapRoles.at(-1)).toEqual({
      roleARN: `${ROLES}/Gpu`,
      username: 'system:node:{{SessionName}}',
      groups: ['system:nodes'],
    });
    await send(aws, 'Delete', 'gpu', 'team/Gpu', id);
    expect(mappings(aws)).toBe(before);
  });

  test('outlasts a deploy of the control plane, also one that runs beside those of many groups', async () => {
    const names = Array.from({ length: 20 }, (_, n) => `Role${n}`).sort();
    await Promise.all([
      ...names.map((name) => send(aws, 'Create', name, name)),
      master(aws, mapping('Ops', 'ops')).live(),
    ]);
    expect(nodeRoles(aws)).toEqual(names);
    await master(aws, mapping('Other', 'other')).live();
    expect([nodeRoles(aws), mappings(aws).match(/Ops|Other/g)]).toEqual([names, ['Other']]);
  });

  test('stays beside its successor until CloudFormation cleans up, and when its construct is renamed', async () => {
    const old = await send(aws, 'Create', 'gpu', 'Old');
    const next = await send(aws, 'Update', 'gpu', 'New', old);
    await send(aws, 'Create', 'renamed', 'New');
    expect(nodeRoles(aws)).toEqual(['New', 'Old']);
    for (const id of [old, next]) await send(aws, 'Delete', 'gpu', 'Old', id);
    expect(nodeRoles(aws)).toEqual(['New']);
  });

  test('cannot be someone else too, whichever comes first', async () => {
    await master(aws, mapping('Ops', 'ops')).live();
    await expect(send(aws, 'Create', 'gpu', 'Ops')).rejects.toThrow(
      'is the role of the workers gpu, but is mapped to ops too',
    );
    await send(aws, 'Create', 'gpu', 'Gpu');
    await expect(master(aws, mapping('Gpu', 'ops')).live()).rejects.toThrow('is mapped to ops too');
    expect(nodeRoles(aws)).toEqual(['Gpu']);
  });
});

function seedWith(aws, content, { path = '/a', ...owner } = {}) {
  const files = [{ path, mode: '0600', uid: 0, gid: 0, content }];
  return slotOf(aws, JSON.stringify({ kind: 'workers', group: 'gpu', ...owner, units: [], leaves: {}, files }));
}

test("a group's files lie in its own folder, where the guard of workerJoin finds them", async () => {
  const aws = services();
  await seedWith(aws, { kind: 'text', text: 'a' }, { path: '/etc/kubernetes/kubelet-iam.conf' }).revision();
  expect(await aws.store.folders('v1/nodes/')).toEqual(['v1/nodes/workers.gpu/']);
  expect(await joinsInUse(aws.store)).toEqual(['iam']);
});

test.each([{ group: 'a/../masters' }, { kind: 'masters' }])('a seed with %j has no folder of its own', (owner) =>
  expect(seedWith(services(), { kind: 'text', text: 'a' }, owner).revision()).rejects.toThrow(
    'Only a group of workers',
  ),
);

test.each([
  [true, '{"auths": {"a": {"username": "u", "password": "hunter2"}, "b": {"auth": "dTpw"}}}'],
  [false, '{"username": "u", "password": "hunter2"}'],
  [false, '{"auths": {"a": {}}, "credsStore": "desktop"}'],
  [false, '{"auths": {"a": {"auth": "hunter2"}}}'],
  [false, 'u:hunter2'],
])('registry credentials are taken (%s) if they are %s', async (isTaken, secret) => {
  const aws = services();
  aws.outside.set('arn', secret);
  const published = seedWith(aws, { kind: 'secret', arn: 'arn', version: '', holds: 'registry-logins' }).revision();
  const outcome = await published.then(
    () => 'taken',
    ({ cause }) => cause.message,
  );
  expect(outcome).toMatch(isTaken ? /^taken$/ : /^arn is not a Docker config.json(?!.*hunter2)/);
});

test('a zone is looked up among the subnets, and one without a subnet is refused', async () => {
  const Subnets = ['a', 'b'].map((Zone) => ({ Zone, Id: `subnet-${Zone}` }));
  const ask = (...Zones) =>
    handle(
      { RequestType: 'Create', ResourceType: 'Custom::KubeseedSubnets', ResourceProperties: { Zones, Subnets } },
      services(),
    );
  expect((await ask('b')).Data).toEqual({ b: 'subnet-b' });
  await expect(ask('b', 'd')).rejects.toThrow("no private subnet in d. Choose the group's zones among a, b.");
});
