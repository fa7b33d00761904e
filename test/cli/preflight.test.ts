import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ACCOUNT, READS, zones } from '../support/account';
import { cases, expectResults, IN_VPC, kubeseed, workers } from '../support/preflight';
import { project } from '../support/projects';
import { controlPlane, newStack, propertiesOf } from '../support/stacks';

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

cases('instance-types', [
  [
    'of a group are looked for in its own zones, where any of them will do',
    {
      offerings: { 'm6i.large': zones('b'), 'm5.large': [] },
      cluster: workers(
        { instanceTypes: ['m5.large', 'm6i.large'], zones: zones('b') },
        { instanceType: 'm6i.large', zones: zones('a') },
        { zones: zones('d') },
      ),
    },
    /^passed: masters/,
    /^passed: w0: m5.large or m6i.large is offered in eu-west-1b\.$/,
    /^refused: w1: m6i.large is not offered in eu-west-1a\./,
    /^refused: w2: the cluster has no subnet in eu-west-1d/,
  ],
]);
