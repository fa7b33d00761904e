import { App, Fn, PermissionsBoundary, Stack, Stage } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as pipelines from 'aws-cdk-lib/pipelines';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ControlPlane, WorkerGroup } from '../../lib';
import { project } from '../support/projects';
import { controlPlane, newStack, propertiesOf, resources } from '../support/stacks';

const ACCOUNT = '111122223333';
const ALL_FLAGS = JSON.parse(
  readFileSync(join(dirname(require.resolve('aws-cdk-lib')), 'recommended-feature-flags.json'), 'utf8'),
);

/** A control plane, and its workers in a second stack. */
function addCluster(scope, stackProps = {}, props = {}) {
  const cluster = controlPlane(props, new Stack(scope, 'Masters', stackProps));
  const workers = new WorkerGroup(new Stack(scope, 'Workers', stackProps), 'General', {
    controlPlane: cluster,
    name: 'general',
  });
  return [cluster, workers];
}

const newApp = (context = {}) => new App({ outdir: project(), context });
const templatesOf = (app) => app.synth().stacksRecursively.map(({ template }) => template);

test('two Stages of a CDK Pipeline each deploy their masters, then their workers, from assets that it publishes', () => {
  const app = newApp();
  const env = { account: ACCOUNT, region: 'eu-west-1' };
  const input = pipelines.CodePipelineSource.connection('example/platform', 'main', {
    connectionArn: 'arn:connection',
  });
  const pipeline = new pipelines.CodePipeline(new Stack(app, 'Pipeline', { env }), 'Pipeline', {
    crossAccountKeys: true,
    synth: new pipelines.ShellStep('Synth', { input, commands: ['npx cdk synth'] }),
  });
  for (const [name, target] of Object.entries({
    staging: env,
    prod: { account: '444455556666', region: 'us-east-2' },
  })) {
    const stage = new Stage(app, name, { env: target });
    addCluster(stage, {}, { name });
    pipeline.addStage(stage);
  }

  const [{ Stages }] = propertiesOf(pipeline, 'AWS::CodePipeline::Pipeline');
  for (const name of ['staging', 'prod']) {
    const deploys = Stages.find(({ Name }) => Name === name).Actions.filter(({ Name }) => Name.endsWith('Deploy'));
    expect(deploys.map(({ Name, RunOrder }) => `${RunOrder} ${Name}`)).toEqual([
      '2 Masters.Deploy',
      '4 Workers.Deploy',
    ]);
  }
  expect(Stages.find(({ Name }) => Name === 'Assets').Actions.length).toBeGreaterThanOrEqual(5);
  expect(app.synth().manifest.missing).toBeUndefined();
});

test('two clusters fit in one stack, and share nothing', () => {
  const stack = newStack();
  const clusters = ['Blue', 'Green'].map((id) => {
    const cluster = new ControlPlane(stack, id, { name: id.toLowerCase(), kubernetesVersion: '1.36.3' });
    new WorkerGroup(stack, `${id}Workers`, { controlPlane: cluster, name: 'general' });
    return cluster;
  });
  const all = Object.entries(resources(clusters[0]));
  expect(all.length).toBeLessThan(500);
  expect(all.filter(([id, one]) => id.startsWith('Blue') && /green/i.test(JSON.stringify(one)))).toEqual([]);
  expect(propertiesOf(stack, 'Custom::KubeseedRecord').map(({ Record }) => Record.name)).toEqual(['blue', 'green']);
});

test('a VPC that another stack exports is used by its tokens', () => {
  const stack = newStack();
  const each = (name) => [0, 1, 2].map((index) => Fn.importValue(`${name}${index}`));
  const vpc = ec2.Vpc.fromVpcAttributes(stack, 'Vpc', {
    vpcId: Fn.importValue('Vpc'),
    vpcCidrBlock: Fn.importValue('Range'),
    availabilityZones: each('Zone'),
    privateSubnetIds: each('Subnet'),
  });
  const cluster = controlPlane({ vpc }, stack);
  expect(propertiesOf(cluster, 'AWS::EC2::NetworkInterface').map(({ SubnetId }) => SubnetId)).toEqual(
    [0, 1, 2].map((index) => ({ 'Fn::ImportValue': `Subnet${index}` })),
  );
  expect(propertiesOf(cluster, 'AWS::EC2::Volume')[2].AvailabilityZone).toEqual({ 'Fn::ImportValue': 'Zone2' });
});

test('with and without env, with no feature flag and with all, what holds state has the same logical IDs', () => {
  const variants = [{}, { env: { account: ACCOUNT, region: 'eu-west-1' } }].flatMap((props) =>
    [{}, ALL_FLAGS].map((flags) => {
      const app = newApp(flags);
      const [cluster] = addCluster(app, props);
      expect(app.synth().manifest.missing).toBeUndefined();
      const warnings = app.synth().stacks.flatMap(({ messages }) => messages.filter(({ level }) => level !== 'info'));
      // The CDK asks every app of two stacks to choose a flag.
      expect(warnings.filter(({ entry }) => !entry.data.includes('defaultCrossStackReferences'))).toEqual([]);
      const stateful = ([, { Type }]) =>
        /::(Bucket|Key|Volume|NetworkInterface|VPC|Subnet|AutoScalingGroup)$/.test(Type);
      return Object.entries(resources(cluster))
        .filter(stateful)
        .map(([id]) => id);
    }),
  );
  expect(variants[0]).toHaveLength(18);
  expect(variants).toEqual(Array(4).fill(variants[0]));
});

test.each([
  ['us-gov-west-1', 'aws-us-gov'],
  ['cn-north-1', 'aws-cn'],
])('in %s, nothing names another partition', (region, partition) => {
  const app = newApp(ALL_FLAGS);
  const secretArn = `arn:${partition}:secretsmanager:${region}:${ACCOUNT}:secret:a-AbCdEf`;
  const options = { files: [{ path: '/opt/a', secretArn }], restoreFrom: { bucket: 'old' }, apiServers: {} };
  const [cluster] = addCluster(app, { env: { account: ACCOUNT, region } }, options);
  expect(new Set(JSON.stringify(templatesOf(app)).match(/(?<=arn:)aws[\w-]*/g))).toEqual(new Set([partition]));
  expect(propertiesOf(cluster, 'Custom::KubeseedLiveFiles')[0].Values.partition).toBe(partition);
  expect(JSON.stringify(propertiesOf(cluster, 'AWS::EC2::LaunchTemplate')[0])).toContain('{"Ref":"AWS::URLSuffix"}');
});

test('a permissions boundary is on every role', () => {
  const app = newApp();
  addCluster(app, { permissionsBoundary: PermissionsBoundary.fromName('Boundary') }, { apiServers: {} });
  const roles = templatesOf(app).flatMap(({ Resources }) =>
    Object.values(Resources).filter(({ Type }) => Type === 'AWS::IAM::Role'),
  );
  expect(roles.map(({ Properties }) => JSON.stringify(Properties.PermissionsBoundary))).toEqual(
    Array(9).fill(expect.stringContaining('policy/Boundary')),
  );
});
