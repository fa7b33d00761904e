import { App, CfnParameter, Stack } from 'aws-cdk-lib';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { WorkerGroup } from '../../lib';
import { NodeContents } from '../../lib/testing';
import { project } from '../support/projects';
import { actionsOf, controlPlane, newStack, propertiesOf, resources, seedOf, statementsOf } from '../support/stacks';

const TEMPLATE = 'AWS::EC2::LaunchTemplate';
const GROUP = 'AWS::AutoScaling::AutoScalingGroup';

describe('a worker group', () => {
  function withWorkers(...groups) {
    const cluster = controlPlane({ files: [{ path: '/opt/a', content: 'a', nodes: ['general'] }] });
    const stack = new Stack(App.of(cluster), 'Workers');
    return [cluster, ...groups.map((props) => new WorkerGroup(stack, props.name, { controlPlane: cluster, ...props }))];
  }

  test("in another stack changes no resource of the control plane's", () => {
    const [one] = withWorkers({ name: 'general' });
    const [two] = withWorkers(
      { name: 'general' },
      { name: 'arm', instanceType: 'm7g.large', image: '/team/arm64/ami' },
    );
    expect(resources(two)).toEqual(resources(one));
  });

  test('has spot capacity, a drain hook, ECR pulls and tags for cluster-autoscaler', () => {
    const [cluster, workers] = withWorkers({
      name: 'general',
      min: 0,
      max: 9,
      spot: true,
      labels: { team: 'blue' },
      taints: ['gpu=true:NoSchedule'],
    });
    const [group] = propertiesOf(workers, GROUP);
    expect(group).toMatchObject({
      MinSize: '0',
      MaxSize: '9',
      CapacityRebalance: true,
      LifecycleHookSpecificationList: [{ LifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING' }],
    });
    expect(group).not.toHaveProperty('DesiredCapacity');
    expect(
      Object.fromEntries(group.Tags.map(({ Key, Value }) => [Key.replace('k8s.io/cluster-autoscaler/', ''), Value])),
    ).toMatchObject({
      enabled: 'true',
      demo: 'owned',
      'node-template/label/team': 'blue',
      'node-template/taint/gpu': 'true:NoSchedule',
    });
    expect(group.MixedInstancesPolicy.InstancesDistribution).toMatchObject({
      OnDemandBaseCapacity: 0,
      OnDemandPercentageAboveBaseCapacity: 0,
    });
    // CloudFormation would refuse to roll it.
    expect(propertiesOf(workers, TEMPLATE)[0].LaunchTemplateData).not.toHaveProperty('InstanceMarketOptions');
    expect(actionsOf(statementsOf(cluster, 'ClusterWorkers'))).toContain('ecr:BatchGetImage');
  });

  test('takes several types, an on-demand base, and no rebalancing', () => {
    const instanceTypes = ['m7i.large', 'm6i.large'];
    const spot = { spot: true, max: 5, onDemandBase: 2, capacityRebalance: false };
    const [, workers] = withWorkers({ name: 'general', instanceTypes, ...spot }, { name: 'steady', instanceTypes });
    const [mixed, steady] = propertiesOf(workers, GROUP);
    expect(mixed).toMatchObject({
      CapacityRebalance: false,
      MixedInstancesPolicy: { InstancesDistribution: { OnDemandBaseCapacity: 2 } },
    });
    expect(steady).not.toHaveProperty('LaunchTemplate');
    expect(steady.MixedInstancesPolicy).toEqual({
      LaunchTemplate: {
        LaunchTemplateSpecification: expect.any(Object),
        Overrides: instanceTypes.map((InstanceType) => ({ InstanceType })),
      },
    });
  });

  test('with a surge is refreshed, and a new node is held until it is ready', () => {
    const [, workers] = withWorkers({ name: 'general', surgePercent: 25 });
    const [{ UpdatePolicy, Properties }] = Object.values(resources(workers, GROUP));
    expect(Object.keys(UpdatePolicy)).toEqual(['AutoScalingInstanceRefresh']);
    expect(UpdatePolicy.AutoScalingInstanceRefresh.Preferences).toMatchObject({
      MinHealthyPercentage: 100,
      MaxHealthyPercentage: 125,
    });
    expect(Properties.LifecycleHookSpecificationList).toMatchObject([
      {
        LifecycleTransition: 'autoscaling:EC2_INSTANCE_LAUNCHING',
        DefaultResult: 'ABANDON',
        HeartbeatTimeout: 25 * 60,
      },
      { LifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING' },
    ]);
  });

  test('gives its Auto Scaling group, its launch template and its role', () => {
    const [, workers] = withWorkers({ name: 'general' });
    workers.autoScalingGroup.scaleOnCpuUtilization('Cpu', { targetUtilizationPercent: 50 });
    const [[id, { Properties }]] = Object.entries(resources(workers, GROUP));
    expect(propertiesOf(workers, 'AWS::AutoScaling::ScalingPolicy')).toMatchObject([
      { AutoScalingGroupName: { Ref: id } },
    ]);
    const { launchTemplateId: LaunchTemplateId, versionNumber: Version } = workers.launchTemplate;
    expect(Stack.of(workers).resolve({ LaunchTemplateId, Version })).toEqual(Properties.LaunchTemplate);
    expect(workers.role).toBe(workers.grantPrincipal);
  });

  test("has its own CDK tokens filled in beside the control plane's", () => {
    const stack = newStack();
    const [ours, theirs] = ['Ours', 'Theirs'].map((id) => new CfnParameter(stack, id).valueAsString);
    const cluster = controlPlane({ kubelet: { env: { OURS: ours } } }, stack);
    const workers = new WorkerGroup(stack, 'General', {
      controlPlane: cluster,
      name: 'general',
      kubelet: { env: { THEIRS: theirs } },
    });
    const { content } = NodeContents.of(workers).file('/etc/systemd/system/kubelet.service');
    expect(content).toContain(`OURS=${ours}\nEnvironment=THEIRS=${theirs}`);
  });

  test('gets the files that name it, and no key', () => {
    const [cluster, workers] = withWorkers({ name: 'general' });
    const paths = (construct) => seedOf(construct).files.map(({ path }) => path);
    expect([paths(workers).includes('/opt/a'), paths(cluster).includes('/opt/a')]).toEqual([true, false]);
    expect(JSON.stringify(seedOf(workers).files.filter(({ content }) => content.kind !== 'bytes'))).not.toMatch(
      /kubeseed:[\w-]*(key|secret)/,
    );
  });

  test('plans nothing of the masters again, and nor does an account or a chart', () => {
    const baseDirectory = project({ 'masters.txt': 'a', 'chart/Chart.yaml': '' });
    const files = [{ path: '/opt/a', source: 'masters.txt' }];
    const cluster = controlPlane({ baseDirectory, files, serviceAccounts: { iamRoles: true } });
    rmSync(join(baseDirectory, 'masters.txt'));

    new WorkerGroup(Stack.of(cluster), 'General', { controlPlane: cluster, name: 'general' });
    cluster.addServiceAccount('Reader', { namespace: 'app', name: 'reader' });
    cluster.addHelmChart('Web', { name: 'web', chart: 'chart' });
    expect(propertiesOf(cluster, 'Custom::KubeseedAddon').map(({ Name }) => Name)).toEqual(
      expect.arrayContaining(['account.app.reader', 'chart.default.web']),
    );
  });

  test('that a file names has to exist', () => {
    const [cluster] = withWorkers({ name: 'other' });
    expect(() => App.of(cluster).synth()).toThrow('no WorkerGroup has that name');
  });
});
