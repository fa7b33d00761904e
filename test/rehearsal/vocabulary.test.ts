import { App, Duration, RemovalPolicy } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { readdirSync } from 'node:fs';
import { addCluster } from '../../lib/constructs/app';
import { run } from '../../lib/rehearsal/processes';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { refuseUnknown } from '../../lib/rehearsal/stack/providers';
import { standInTemplate } from '../../lib/rehearsal/stand-ins/template';
import { packagePath } from '../../lib/spec/assets';
import { project } from '../support/projects';
import { controlPlane, newStack } from '../support/stacks';
import { account } from './account';

const templatesOf = (app) => readAssembly(app.synth().directory).map(({ template }) => template);

/** The paths that the rehearsal refuses. */
function unknownIn(template) {
  try {
    refuseUnknown(template);
    return [];
  } catch ({ message }) {
    return message.match(/(?<=^ {2}\w+ \(.*\) ).*/gm) ?? [message];
  }
}

function withStandIns(template) {
  const notes = new Set();
  const adapted = standInTemplate(template, 'ami-1', (note) => notes.add(note));
  return { adapted, ignored: [...notes].filter((note) => note.startsWith('Ignored')) };
}

const examples = readdirSync(packagePath('examples'), { recursive: true }).map((file) => `examples/${file}`);
const clusterFiles = ['cluster.yaml', ...examples.filter((file) => /^examples\/([^/]+|.*\/cluster)\.yaml$/.test(file))];

test.each(clusterFiles)('all of %s is used, or known to be harmless', (file) => {
  const app = new App({ outdir: project(), analyticsReporting: true, context: { config: packagePath(file) } });
  addCluster(app);
  expect(templatesOf(app).flatMap(unknownIn)).toEqual([]);
});

test('so is all of a tagged cluster that has API-server-only nodes and is to be destroyed', () => {
  const cluster = controlPlane({ apiServers: { min: 1 }, removalPolicy: RemovalPolicy.DESTROY, tags: { team: 'a' } });
  expect(templatesOf(App.of(cluster)).flatMap(unknownIn)).toEqual([]);
});

test.each(examples.filter((file) => file.endsWith('.ts')))('%s is known once it has its stand-ins', async (file) => {
  // With these settings, the package's name stands for its sources.
  const env = { ...process.env, CDK_OUTDIR: project(), TSX_TSCONFIG_PATH: 'tsconfig.check.json' };
  await run([process.execPath, '--import=tsx', file], { env, cwd: packagePath() });
  const results = readAssembly(env.CDK_OUTDIR).map(({ template }) => withStandIns(template));
  expect(results.length).toBeGreaterThan(0);
  expect(results.flatMap(({ adapted, ignored }) => [...unknownIn(adapted), ...ignored])).toEqual([]);
});

test.each([
  ['a property', 'AWS::IAM::Role', { Properties: { PermissionsBoundary: 'a' } }, 'Properties.PermissionsBoundary'],
  ['an attribute', 'AWS::IAM::Role', { Condition: 'a' }, 'Condition'],
  ['a value', 'AWS::Events::Rule', { Properties: { State: 'DISABLED' } }, 'Properties.State: "DISABLED"'],
  [
    'a property inside a list',
    'AWS::IAM::Policy',
    { Properties: { PolicyDocument: { Statement: [{ Effect: 'Deny' }, { NotPrincipal: '*' }] } } },
    'Properties.PolicyDocument.Statement.NotPrincipal',
  ],
  [
    'a part of an attribute',
    'AWS::AutoScaling::AutoScalingGroup',
    { UpdatePolicy: { AutoScalingRollingUpdate: { MinSuccessfulInstancesPercent: 0 } } },
    'UpdatePolicy.AutoScalingRollingUpdate.MinSuccessfulInstancesPercent',
  ],
  [
    "a target group's setting",
    'AWS::ElasticLoadBalancingV2::TargetGroup',
    { Properties: { TargetGroupAttributes: [{ Key: 'proxy_protocol_v2.enabled', Value: 'true' }] } },
    'Properties.TargetGroupAttributes.proxy_protocol_v2.enabled',
  ],
])('%s that is unknown stops a deploy before it begins', async (_, Type, definition, path) => {
  const stack = account().stack('Test');
  await expect(stack.deploy({ Resources: { Odd: { Type, ...definition } } })).rejects.toThrow(
    `Odd (${Type}) ${path}\n`,
  );
  expect(stack.events).toEqual([]);
});

test("what is unknown in a user's own resources is left out, and said to be", async () => {
  const stack = newStack();
  new iam.Role(stack, 'Ops', {
    assumedBy: new iam.CompositePrincipal(...Array.from({ length: 50 }, (_, n) => new iam.AccountPrincipal(`${n}`))),
    managedPolicies: Array.from({ length: 15 }, (_, n) => iam.ManagedPolicy.fromAwsManagedPolicyName(`Policy${n}`)),
    maxSessionDuration: Duration.hours(2),
    roleName: 'Ops',
  });
  new ec2.CfnLaunchTemplate(stack, 'Own', { launchTemplateData: { metadataOptions: { httpTokens: 'optional' } } });
  const vpc = new ec2.Vpc(stack, 'Vpc');
  new ec2.SecurityGroup(stack, 'Group', { vpc }).addIngressRule(ec2.Peer.ipv4(vpc.vpcCidrBlock), ec2.Port.HTTPS);
  new ec2.CfnKeyPair(stack, 'Key', { keyName: 'key' });

  const { adapted, ignored } = withStandIns(templatesOf(App.of(stack))[0]);
  expect(ignored).toEqual([
    'Ignored: AWS::IAM::Role Properties.RoleName',
    'Ignored: AWS::EC2::LaunchTemplate Properties.LaunchTemplateData.MetadataOptions.HttpTokens: "optional"',
  ]);
  const deployed = account().stack('Test');
  await deployed.deploy(adapted);
  expect(deployed.statusOf()).toBe('CREATE_COMPLETE');
});
