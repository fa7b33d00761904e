import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { vcpuQuotaOf } from '../../lib/cli/preflight/quotas';
import { ACCOUNT, mockAccount, READS, zones } from '../support/account';
import { awsAt } from '../support/aws-apis';
import { clusterFile, project } from '../support/projects';
import { serve } from '../support/server';
import { controlPlane, newStack, propertiesOf } from '../support/stacks';

const CLI = resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.kubeseed);

/** Runs the bundled command beside a cluster.yaml, and fails if it does anything to the account but read. */
async function kubeseed(args, { cluster = {}, files, env, ...account } = {}) {
  const { listener, calls } = mockAccount(account);
  const options = { cwd: dirname(clusterFile(cluster, files)), env: { ...awsAt(await serve(listener)), ...env } };
  const result = await new Promise((done) =>
    execFile(process.execPath, [CLI, 'preflight', ...args], options, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
  expect(calls.filter(({ action }) => !READS.includes(action))).toEqual([]);
  return { ...result, calls };
}

/** Expects one check's results, each as `outcome: message`, and the exit code that goes with them. */
async function expectResults(check, setting, ...expected) {
  const { status, stdout } = await kubeseed(['--json'], setting);
  const { results } = JSON.parse(stdout);
  const lines = results.filter((one) => one.check === check).map(({ outcome, message }) => `${outcome}: ${message}`);
  expect(lines).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(status).toBe(results.some(({ outcome }) => ['refused', 'failed'].includes(outcome)) ? 1 : 0);
}

function cases(check, rows) {
  describe(check, () => {
    for (const [name, setting, ...expected] of rows) test(name, () => expectResults(check, setting, ...expected));
  });
}

describe('the command', () => {
  test('passes the sample in an account with room', async () => {
    const { status, stdout, stderr } = await kubeseed([resolve('cluster.yaml')]);
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout.split('\n')).toEqual([
      "passed  bootstrap       The CDK's bootstrap has version 34.",
      'passed  zones           The cluster is in eu-west-1a, eu-west-1b, eu-west-1c.',
      'passed  instance-types  masters: m7i.large is offered in eu-west-1a, eu-west-1b, eu-west-1c.',
      'passed  instance-types  general: m7i.large is offered in eu-west-1a, eu-west-1b, eu-west-1c.',
      'passed  vcpus           Standard on-demand: the cluster needs 8 vCPUs and others use 0, of 64.',
      'passed  elastic-ips     The NAT gateways need 3 and others hold 0, of 5.',
      "passed  ebs-key         Root volumes get AWS's own EBS key.",
      '',
      `The account ${ACCOUNT} in eu-west-1 refuses nothing that was checked.`,
      '',
    ]);
  });

  test('tells a new account all that it refuses at once, and exits 1', async () => {
    const { status, stdout } = await kubeseed([], { parameters: {}, quotas: {} });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^refused +bootstrap [^]*\nrefused +vcpus .* of 5\. [^]* would refuse cluster.yaml.\n$/);
  });

  test('makes every call with the profile and in the region that it is given', async () => {
    const credentials = '[other]\naws_access_key_id = other-key\naws_secret_access_key = secret\n';
    const env = { AWS_SHARED_CREDENTIALS_FILE: join(project({ credentials }), 'credentials') };
    const { stdout, calls } = await kubeseed(['--profile=other', '--region=eu-north-1', '--json'], { env });
    expect(JSON.parse(stdout)).toMatchObject({ account: ACCOUNT, region: 'eu-north-1' });
    expect([...new Set(calls.map(({ key, region }) => `${key} ${region}`))]).toEqual(['other-key eu-north-1']);
  });

  test.each([
    ['a file that check refuses', { cluster: { masters: { count: 2 } } }, 'masters-even'],
    ['no credentials', { env: { AWS_ACCESS_KEY_ID: undefined } }, 'There are no AWS credentials'],
    ['no region', { env: { AWS_REGION: undefined } }, 'Give --region'],
    ['stale credentials', { errors: { 'sts:GetCallerIdentity': ['ExpiredToken', 'Expired', 403] } }, 'Log in again'],
  ])('checks nothing with %s, and exits 1', async (_, setting, message) => {
    expect(await kubeseed([], setting)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  test('with no rights passes nothing, and says so', async () => {
    const { status, stdout } = await kubeseed([], { denied: READS.filter((action) => !action.startsWith('sts:')) });
    expect([status, stdout.match(/^not-checked .* You lack a right in AWS/gm).length]).toEqual([0, 6]);
    expect(stdout).toContain('6 of 6 checks could not be made.');
  });

  test('exits 1 if AWS fails a call, and still makes the other checks', async () => {
    const errors = { 'ec2:DescribeAddresses': ['InternalError', 'An internal error has occurred', 500] };
    const { status, stdout } = await kubeseed([], { errors, env: { AWS_MAX_ATTEMPTS: '1' } });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/\nfailed +elastic-ips +An internal .*\npassed/)]);
  });

  test('has the rights that it needs in the manual', () => {
    const manual = readFileSync('docs/preflight.md', 'utf8');
    expect(new Set(manual.match(/(?<=`)[a-z0-9]+:[A-Z]\w+(?=`)/g))).toEqual(new Set(READS));
  });
});

const QUALIFIED = { 'cdk.json': '{ "context": { "@aws-cdk/core:bootstrapQualifier": "team" } }' };

cases('bootstrap', [
  ['is refused if there is none', { parameters: {} }, /^refused: .* bootstrap aws:\/\/111122223333\/eu-west-1$/],
  ["is looked for under cdk.json's qualifier", { files: QUALIFIED }, /^refused: .*\/team\/version.* --qualifier team$/],
  ['fails on a cdk.json that is no JSON', { files: { 'cdk.json': '{' } }, /^failed: Cannot read cdk.json/],
]);

test('the bootstrap has to be just as new as the stacks ask', async () => {
  const stack = newStack();
  controlPlane({}, stack);
  const artifact = stack.node.root.synth().getStackArtifact(stack.artifactId);
  const at = (version) => ({ parameters: { [artifact.bootstrapStackVersionSsmParameter]: String(version) } });
  await expectResults('bootstrap', at(artifact.requiresBootstrapStackVersion), /^passed/);
  await expectResults('bootstrap', at(artifact.requiresBootstrapStackVersion - 1), /^refused: .* the stacks need/);
});

const defaultSubnets = (letters) => zones(letters).map((zone) => ({ id: zone, zone, isDefault: true }));
const IN_VPC = {
  network: {
    vpcId: 'vpc-1',
    vpcCidr: '10.9.0.0/16',
    subnets: zones('abc').map((zone, n) => ({ id: `subnet-${n}`, zone })),
  },
};
const vpcSubnets = (letters) => zones(letters).map((zone, n) => ({ id: `subnet-${n}`, zone, vpc: 'vpc-1' }));

cases('zones', [
  ['are the first three with a default subnet', { subnets: defaultSubnets('dca') }, /^passed: .*1a, .*1c, .*1d\.$/],
  ['are the first three of all without a default VPC', { subnets: vpcSubnets('d') }, /^passed: .*1a, .*1b, .*1c\.$/],
  [
    'are too few if only two have a default subnet, even for one master',
    { subnets: defaultSubnets('ab'), cluster: { masters: { count: 1 } } },
    /^refused: .* default subnet: eu-west-1a, eu-west-1b\. Set masters.zones to three of /,
  ],
  [
    'are too few in a region of two, whatever its Local Zones',
    { zones: zones('ab'), localZones: ['eu-west-1-dub-1a'], subnets: [] },
    /^refused: .* has 2 in eu-west-1\. Choose another region/,
  ],
  [
    'need no default subnet if the file names them',
    { subnets: defaultSubnets('a'), cluster: { masters: { zones: zones('dbc') } } },
    /^passed: .*1d, .*1b, .*1c\.$/,
  ],
  ['have to exist', { cluster: { masters: { zones: zones('abz') } } }, /^refused: masters.zones has eu-west-1z, /],
  ['of an existing VPC are those of its subnets', { cluster: IN_VPC, subnets: vpcSubnets('abc') }, /^passed/],
  [
    'of an existing VPC have to be as the file says',
    { cluster: IN_VPC, subnets: vpcSubnets('ad') },
    /^refused: subnet-1 is in eu-west-1d, not eu-west-1b\. vpc-1 has no subnet-2 in eu-west-1\./,
  ],
]);

test('a new VPC takes the zones and Elastic IPs that the checks count', () => {
  const counts = (props) =>
    ['AWS::EC2::Subnet', 'AWS::EC2::EIP'].map((type) => propertiesOf(controlPlane(props), type).length);
  expect(counts({ masters: { count: 1 }, network: { natGateways: 7 } })).toEqual([2 * 3, 3]);
});

const workers = (...groups) => ({ workers: groups.map((group, index) => ({ name: `w${index}`, ...group })) });

cases('instance-types', [
  [
    "are refused if one master's zone lacks them",
    { offerings: { 'm7i.large': zones('acd') } },
    /^refused: masters: m7i.large is not offered in eu-west-1b\. .* among eu-west-1a, eu-west-1c, eu-west-1d\.$/,
  ],
  [
    'may be lacking where no master is',
    { offerings: { 'm7i.large': zones('a') }, cluster: { masters: { count: 1 } } },
    /^passed: masters: m7i.large is offered in eu-west-1a\.$/,
  ],
  [
    'of a group are refused only if it has to launch and cannot',
    {
      offerings: { 'c7i.large': zones('d'), 'r7i.large': zones('b'), 'i9z.large': [] },
      cluster: {
        apiServers: { instanceType: 'c7i.large' },
        ...workers({ instanceType: 'r7i.large' }, { instanceType: 'i9z.large' }, { instanceType: 'i9z.large', min: 0 }),
      },
    },
    /^passed: masters/,
    /^refused: apiServers: c7i.large is not offered in eu-west-1a, eu-west-1b, eu-west-1c\./,
    /^warning: w0: r7i.large is not offered in eu-west-1a, eu-west-1c, so the group will have no nodes there/,
    /^refused: w1: .* No zone of the region offers it/,
    /^warning: w2: .* can never launch/,
  ],
  ['are not checked while the zones are refused', { subnets: defaultSubnets('a') }, /^not-checked/],
]);

const standard = (vcpus) => ({ quotas: { 'L-1216C47A': vcpus } });
const ours = (slot, tags = {}, cluster = 'demo') => ({
  type: 'm7i.large',
  tags: { Name: `${cluster}-${slot}`, [`kubernetes.io/cluster/${cluster}`]: 'owned', ...tags },
});
const MASTERS = [0, 1, 2].map((index) => ours(`master-${index}`));
const worker = (group) => ours(group, { 'kubeseed/worker-group': group });

cases('vcpus', [
  ['may fill the quota', { ...standard(10), instances: [{ type: 't3.xlarge' }] }, /^passed: .* 6 .* use 4, of 10\.$/],
  [
    'are refused one above it, with the request to make',
    { ...standard(9), instances: [{ type: 't3.large' }, { type: 'c5.large', state: 'pending' }] },
    /^refused: .* --region eu-west-1 --service-code ec2 --quota-code L-1216C47A --desired-value 10$/,
  ],
  [
    'of instances that are stopped, or that count elsewhere, are left out',
    {
      ...standard(6),
      instances: [
        { type: 'm5.large', state: 'stopped' },
        { type: 'm5.large', lifecycle: 'spot' },
        { type: 'm5.large', lifecycle: 'capacity-block' },
        { type: 'm5.large', tenancy: 'host' },
        { type: 'inf2.xlarge' },
      ],
    },
    /^passed: .* others use 0,/,
  ],
  [
    'of a cluster that is deployed count once, at the size that it has grown to',
    {
      ...standard(14),
      cluster: { apiServers: {}, ...workers({ max: 3 }) },
      instances: [...MASTERS, ours('api-server'), worker('w0'), worker('w0')],
    },
    /^passed: .* needs 12 vCPUs and others use 0,/,
  ],
  [
    'of a cluster that is deployed count at their new type',
    { ...standard(11), cluster: { masters: { instanceType: 'm7i.xlarge' } }, instances: MASTERS },
    /^refused: .* needs 12 vCPUs and others use 0,/,
  ],
  [
    'of another cluster, of an autoscaler and of a group that goes count as others',
    { instances: [ours('master-0', {}, 'prod'), ours('karpenter'), worker('gone'), worker('master-1')] },
    /^passed: .* needs 6 vCPUs and others use 8,/,
  ],
  [
    'of unused reservations count, unless the cluster can run in them',
    {
      reservations: [
        { instanceType: 'c5.xlarge', availableInstanceCount: 2 },
        { instanceType: 'm7i.large', availableInstanceCount: 3 },
        { instanceType: 'c5.large', availableInstanceCount: 1, ownerId: '444455556666' },
        { instanceType: 'c5.large', availableInstanceCount: 1, state: 'expired' },
        { instanceType: 'c5.large', availableInstanceCount: 1, reservationType: 'capacity-block' },
      ],
    },
    /^passed: .* others use 8,/,
  ],
  [
    'count towards the quota of their class and market',
    {
      instances: [{ type: 'c5.xlarge', lifecycle: 'spot' }],
      cluster: workers(
        { spot: true },
        { instanceType: 'g6.xlarge' },
        { instanceType: 'g6.xlarge', spot: true, min: 0, max: 2 },
      ),
    },
    /^passed: Standard on-demand: .* needs 6 vCPUs and others use 0,/,
    /^refused: Standard spot: .* needs 2 vCPUs and others use 4, of 5\. .* L-34B43A08/,
    /^refused: G and VT on-demand: .* needs 4 .* of 0\. .* L-DB2E81BA/,
    /^warning: G and VT spot: .* needs 0 .* At max it needs 8, .* L-3819A6DF --desired-value 8$/,
  ],
  [
    'of a type or a quota that is not known are not checked',
    { offerings: { 'm9z.large': [] }, cluster: workers({ instanceType: 'mac1.metal' }, { instanceType: 'm9z.large' }) },
    /^not-checked: w0: no vCPU quota is known for mac1.metal/,
    /^not-checked: Standard on-demand: .* m9z.large/,
  ],
  [
    "are not judged by the default if the account's own quota may not be read",
    { denied: ['servicequotas:GetServiceQuota'] },
    /^not-checked: .* servicequotas:GetServiceQuota/,
  ],
]);

test('a series counts towards its own quota, not that of its first letter', () => {
  const types = ['im4gn', 'is4gen', 'inf2', 'dl1', 'hpc7g', 'trn1', 'gr6', 'vt1', 'u-6tb1', 'u7i-12tb', 'x2idn'];
  expect(types.map((type) => vcpuQuotaOf(`${type}.large`).name.replace(' on-demand', '')).join()).toBe(
    'Standard,Standard,Inf,DL,HPC,Trn,G and VT,G and VT,High Memory,High Memory,X',
  );
});

const addresses = (count) => Array.from({ length: count }, (_, index) => ({ publicIp: `192.0.2.${index}` }));
const DEPLOYED = { 'kubeseed-demo': ['vpc-1', '192.0.2.0', '192.0.2.1', '192.0.2.2'] };

cases('elastic-ips', [
  ['are refused one above the quota', { addresses: addresses(3) }, /^refused: .* L-0263D0A3 --desired-value 6$/],
  [
    'are as many as the NAT gateways',
    { addresses: addresses(4), cluster: { network: { natGateways: 1 } } },
    /^passed: .* need 1 and others hold 4, of 5/,
  ],
  [
    'are no more than the zones',
    { cluster: { network: { natGateways: 3 }, masters: { count: 1, zones: zones('ab') } } },
    /^passed: .* need 2 /,
  ],
  [
    "count once if they are the cluster's own, which needs no more even above the quota",
    { addresses: addresses(7), stacks: DEPLOYED },
    /^passed: .* need 3 and others hold 4, of 5/,
  ],
  [
    "do not count if they are a service's, or from the account's own range",
    {
      addresses: [
        { publicIp: '192.0.2.1', serviceManaged: 'alb' },
        { publicIp: '192.0.2.2', publicIpv4Pool: 'ipv4pool-ec2-1' },
      ],
    },
    /^passed: .* others hold 0,/,
  ],
  ['are not needed in an existing VPC', { addresses: addresses(5), cluster: IN_VPC }, /^passed: .* needs no Elastic/],
  [
    "are not checked if the cluster's own cannot be told",
    { denied: ['cloudformation:ListStackResources'] },
    /^not-checked: .* cloudformation:ListStackResources/,
  ],
]);

const ROLE = `arn:aws:iam::${ACCOUNT}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling`;
const allow = (AWS, Action, Condition) => ({ Effect: 'Allow', Principal: { AWS }, Action, Resource: '*', Condition });
const USE = allow([ROLE], ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey']);
const ATTACH = allow([ROLE], 'kms:CreateGrant', { Bool: { 'kms:GrantIsForAWSResource': true } });
const GRANT = {
  GranteePrincipal: ROLE,
  Operations: ['Decrypt', 'ReEncryptFrom', 'ReEncryptTo', 'GenerateDataKeyWithoutPlaintext', 'CreateGrant'],
};
const withKey = (key, owner = ACCOUNT) => ({ key, defaultKey: `arn:aws:kms:eu-west-1:${owner}:key/1234abcd` });
const withPolicy = (...statements) => withKey({ statements });
const via = (service) =>
  allow('*', 'kms:*', {
    StringEquals: { 'kms:CallerAccount': ACCOUNT, 'kms:ViaService': `${service}.eu-west-1.amazonaws.com` },
  });
const denyIf = (Condition) => ({ ...allow('*', 'kms:Decrypt', Condition), Effect: 'Deny' });

cases('ebs-key', [
  ["passes if it is AWS's own, named by its ARN", withKey({ KeyManager: 'AWS' }), /^passed/],
  ['is refused if it is gone', withKey(undefined), /^refused: .* is missing/],
  ['is refused if it is disabled', withKey({ KeyState: 'Disabled', grants: [GRANT] }), /^refused: .* is Disabled/],
  [
    'is refused if its policy admits only the account, and another service',
    withPolicy(allow(`arn:aws:iam::${ACCOUNT}:root`, 'kms:*'), via('rds')),
    /^refused: Auto Scaling may not CreateGrant, Decrypt, .* Allow that to .*AWSServiceRoleForAutoScaling:/,
  ],
  [
    "passes with the statements of Auto Scaling's guide, without a look at the grants",
    { ...withPolicy(USE, ATTACH), denied: ['kms:ListGrants'] },
    /^passed/,
  ],
  ['is refused with only the first of them', withPolicy(USE), /^refused: Auto Scaling may not CreateGrant with /],
  ['passes if the whole account may use it through EC2', withPolicy(via('ec2')), /^passed/],
  [
    'is refused if a denial covers the role',
    withPolicy(USE, ATTACH, denyIf({ ArnNotLike: { 'aws:PrincipalArn': 'arn:aws:iam::*:role/Team*' } })),
    /^refused: Auto Scaling may not Decrypt with /,
  ],
  [
    'is not checked if an allowance or a denial depends on what only KMS knows',
    withPolicy(
      USE,
      allow(ROLE, 'kms:CreateGrant', { StringEquals: { 'aws:PrincipalOrgID': 'o-1' } }),
      denyIf({ NotIpAddress: { 'aws:SourceIp': '192.0.2.0/24' } }),
    ),
    /^not-checked: Whether Auto Scaling may CreateGrant, Decrypt with /,
  ],
  [
    'of another account passes with a grant',
    withKey({ grants: [{ ...GRANT, GranteePrincipal: 'other' }, GRANT] }, '444455556666'),
    /^passed/,
  ],
  [
    "of another account is refused with only another's grant",
    withKey({ grants: [{ ...GRANT, GranteePrincipal: 'other' }] }, '444455556666'),
    /^refused/,
  ],
  [
    'is not checked if its grant is for some volumes only',
    withKey({ grants: [{ ...GRANT, Constraints: { EncryptionContextSubset: { 'aws:ebs:id': 'vol-1' } } }] }),
    /^not-checked/,
  ],
  ['is not checked if its grants may not be read', { ...withPolicy(), denied: ['kms:ListGrants'] }, /^not-checked/],
]);
