import { App, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed, WorkerGroup } from '../../lib';
import { handle } from '../../lib/deploy/resources';
import { DURATIONS, secondsOf } from '../../lib/spec/durations';
import { services } from '../support/services';
import { controlPlane, newStack, propertiesOf, resources } from '../support/stacks';
import { prerequisitesOf } from '../support/templates';

const WAIT = 'AWS::CloudFormation::WaitCondition';
const GROUP = 'AWS::AutoScaling::AutoScalingGroup';
const idsOf = (construct, type) => Object.keys(resources(construct, type));

describe("the wait for a master's first boot", () => {
  const cluster = controlPlane();
  const [[id, wait]] = Object.entries(resources(cluster, WAIT));

  test('is edited by no option', () => {
    const changed = controlPlane({
      bootTimeout: Duration.minutes(50),
      apiServers: {},
      removalPolicy: RemovalPolicy.DESTROY,
      files: [{ path: '/opt/a', s3Uri: 's3://shared/a' }],
    });
    expect(resources(changed, WAIT)).toEqual(resources(cluster, WAIT));
  });

  test("has another ID than 0.1.0's", () => {
    expect(idsOf(cluster, WAIT)).not.toContain('ClusterMastersReady4917988E');
  });

  // Clusters have this very definition. Another needs another ID.
  test('stays as it is, and outlasts the longest boot', () => {
    const { Timeout } = wait.CreationPolicy.ResourceSignal;
    expect([id, wait.CreationPolicy]).toEqual([
      'ClusterMastersReady0C0F1F37F',
      { ResourceSignal: { Count: 1, Timeout: 'PT90M' } },
    ]);
    expect(Duration.parse(Timeout).toSeconds()).toBeGreaterThan(
      secondsOf('bootTimeout', DURATIONS.bootTimeout.most) + 1800,
    );
  });

  test('begins once both guards have passed, beside its closer, which every group and the record follow', () => {
    const all = resources(cluster);
    const [closer] = idsOf(cluster, 'Custom::KubeseedWaitCloser');
    const guards = Object.keys(all).filter((one) => one.includes('Guard'));
    expect(all[closer].Properties).toMatchObject({ Waits: { 'master-0': id } });
    for (const [one, other] of [
      [id, closer],
      [closer, id],
    ]) {
      expect(guards.map((guard) => prerequisitesOf(all, one).has(guard))).toEqual([true, true]);
      expect(prerequisitesOf(all, one)).not.toContain(other);
    }
    for (const later of [...idsOf(cluster, GROUP), ...idsOf(cluster, 'Custom::KubeseedRecord')])
      expect(prerequisitesOf(all, later)).toContain(closer);
  });
});

test('CloudFormation rolls API servers and workers one instance at a time, and never a master', () => {
  const cluster = controlPlane({ apiServers: { min: 2, max: 4 } });
  new WorkerGroup(Stack.of(cluster), 'Workers', { controlPlane: cluster, name: 'general', min: 3, max: 60 });
  const policies = Object.values(resources(cluster, GROUP)).map((one) => one.UpdatePolicy?.AutoScalingRollingUpdate);
  expect(policies).toMatchObject([...Array(3), ...Array(2).fill({ MaxBatchSize: 1, WaitOnResourceSignals: true })]);
});

describe('with removalPolicy DESTROY, the bucket is emptied only after all that can write to it has gone', () => {
  const removalPolicy = RemovalPolicy.DESTROY;
  const EMPTIER = 'Custom::S3AutoDeleteObjects';

  async function writesAtDelete(Type) {
    const aws = services();
    const writes = ['put', 'create', 'update', 'delete'].map((method) => jest.spyOn(aws.store, method));
    await handle({ RequestType: 'Delete', ResourceType: Type, PhysicalResourceId: 'a', ResourceProperties: {} }, aws);
    return writes.some(({ mock }) => mock.calls.length > 0);
  }

  /** Groups, schedules with their functions' rights, and the custom resources whose Delete writes. */
  async function expectWritersFirst(construct, count) {
    const all = resources(construct);
    const [emptier] = idsOf(construct, EMPTIER);
    const writers = [];
    for (const [id, { Type }] of Object.entries(all)) {
      const isWriter = Type.startsWith('Custom::Kubeseed')
        ? await writesAtDelete(Type)
        : [GROUP, 'AWS::Events::Rule'].includes(Type) || /(Upkeep|Healer|Rollout)FunctionRoleDefaultPolicy/.test(id);
      if (isWriter) writers.push(id);
    }
    expect(writers.length).toBeGreaterThanOrEqual(count);
    expect(writers.filter((id) => !prerequisitesOf(all, id).has(emptier))).toEqual([]);
    expect(Object.keys(all).filter((id) => prerequisitesOf(all, id).has(id))).toEqual([]);
  }

  function addSeed(stack, templateStack) {
    const role = new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
    const launchTemplate = new ec2.LaunchTemplate(templateStack, 'Template', { role });
    return new NodeSeed(stack, 'Seed', { launchTemplate, removalPolicy, files: [{ path: '/opt/a', content: 'a' }] });
  }

  test('for a cluster in one stack, whose bucket policy may name its VPC', async () => {
    const cluster = controlPlane({ removalPolicy, apiServers: {} });
    new WorkerGroup(Stack.of(cluster), 'Workers', { controlPlane: cluster, name: 'general' });
    cluster.bucket.addToResourcePolicy(
      new iam.PolicyStatement({
        effect: iam.Effect.DENY,
        principals: [new iam.AnyPrincipal()],
        actions: ['s3:GetObject'],
        resources: [cluster.bucket.arnForObjects('v1/artifacts/*')],
        conditions: { StringNotEquals: { 'aws:SourceVpc': cluster.vpc.vpcId } },
      }),
    );
    await expectWritersFirst(cluster, 14);
  });

  test('for a cluster whose workers have their own stack', async () => {
    const cluster = controlPlane({ removalPolicy });
    const stack = new Stack(App.of(cluster), 'Workers');
    new WorkerGroup(stack, 'Workers', { controlPlane: cluster, name: 'general' });
    await expectWritersFirst(cluster, 10);
    expect([stack.dependencies, propertiesOf(stack, EMPTIER)]).toEqual([[Stack.of(cluster)], []]);
  });

  test('for a NodeSeed', async () => {
    const stack = newStack();
    await expectWritersFirst(addSeed(stack, stack), 1);
  });

  test('for a NodeSeed whose launch template has its own stack', async () => {
    const stack = newStack();
    const nodes = new Stack(App.of(stack), 'Nodes');
    await expectWritersFirst(addSeed(stack, nodes), 1);
    expect(nodes.dependencies).toEqual([stack]);
  });
});
