import { App, Stack } from 'aws-cdk-lib';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { WorkerGroup } from '../../lib';
import { isAllowed } from '../../lib/rehearsal/aws/policies';
import { actionsOf, controlPlane, propertiesOf, resources, seedOf, statementsOf } from '../support/stacks';
import { prerequisitesOf } from '../support/templates';

const cluster = controlPlane({ apiServers: {}, endpoint: { drainTime: '200s' } });
new WorkerGroup(Stack.of(cluster), 'Workers', { controlPlane: cluster, name: 'general' });
const all = resources(cluster);
const idsOf = (type) => Object.keys(resources(cluster, type));
const parts = idsOf('Custom::KubeseedRollout');

test('there is an hour for each master, one after another', () => {
  expect(parts.map((id) => all[id].Properties.Part)).toEqual(['0', '1', '2']);
  expect(parts.map((id) => parts.filter((one) => prerequisitesOf(all, id).has(one)).length)).toEqual([0, 1, 2]);
});

test('the rollout begins after the guards, and once a new master would have all that it needs', () => {
  const needed =
    /Guard|WaitCloser|MastersIdentity|MastersMachinesNodePolicy|StoreBucketPolicy|RolloutSchedule|RolloutFunctionRoleDefaultPolicy|NatGateway/i;
  const ids = Object.keys(all).filter((id) => needed.test(id));
  expect(ids.length).toBeGreaterThan(12);
  expect(ids.filter((id) => !prerequisitesOf(all, parts[0]).has(id))).toEqual([]);
});

test("no group, live file or worker's agent changes before the rollout has finished", () => {
  const later = [
    'AWS::AutoScaling::AutoScalingGroup',
    'Custom::KubeseedLiveFiles',
    'Custom::KubeseedAssignment',
  ].flatMap(idsOf);
  expect(later).toHaveLength(10);
  expect(later.filter((id) => !prerequisitesOf(all, id).has(parts[2]))).toEqual([]);
});

test('the rollout may tag what it launches, as Auto Scaling demands for a template with tags, and nothing else', () => {
  const action = 'ec2:CreateTags';
  const statements = statementsOf(cluster, 'RolloutFunction').filter((one) => actionsOf([one]).includes(action));
  const resource = 'arn:aws:ec2:eu-west-1:111122223333:instance/i-1';
  const mayTag = (context) => isAllowed(statements, { principal: 'rollout', action, resource, context });
  expect(mayTag({ 'ec2:CreateAction': 'RunInstances' })).toBe(true);
  expect(mayTag({})).toBe(false);
});

test("a master's user data names no revision, and a worker's only the part of it that is not the agent", () => {
  const references = propertiesOf(cluster, 'AWS::EC2::LaunchTemplate').map(({ LaunchTemplateData }) =>
    JSON.stringify(LaunchTemplateData.UserData)
      .match(/"Ref":"\w+Revision\w+"|Revision\w+","Base"/)?.[0]
      .includes('Base'),
  );
  expect(references).toEqual([undefined, undefined, undefined, false, true]);
});

test('a hook holds masters and API servers for longer than they drain, and the load balancer keeps their connections', () => {
  const hooks = propertiesOf(cluster, 'AWS::AutoScaling::AutoScalingGroup').map(
    (one) => one.LifecycleHookSpecificationList,
  );
  expect(hooks.slice(0, 4)).toMatchObject(Array(4).fill([{ HeartbeatTimeout: 260 }]));
  const [{ TargetGroupAttributes }] = propertiesOf(cluster, 'AWS::ElasticLoadBalancingV2::TargetGroup');
  expect(TargetGroupAttributes).toContainEqual({ Key: 'deregistration_delay.timeout_seconds', Value: '290' });
});

test.each(['-1s', '16m', 'soon', '130'])('a drain time of %s is refused', (drainTime) => {
  expect(() => controlPlane({ endpoint: { drainTime } })).toThrow(
    'endpoint.drainTime must be a duration from 0s to 15m',
  );
});

test('the agent is one asset for all kinds of node, and no plan holds it', () => {
  const { sha256 } = seedOf(cluster).files.find(({ path }) => path.endsWith('agent.js')).content;
  expect(sha256).toMatch(/^[0-9a-f]{64}$/);
  expect(JSON.stringify(seedOf(cluster)).length).toBeLessThan(100_000);
  const assets = propertiesOf(cluster, 'Custom::KubeseedRevision').map(
    ({ Agent }) => /[0-9a-f]{64}\.js/.exec(JSON.stringify(Agent))[0],
  );
  expect(new Set(assets).size).toBe(1);
  expect(statSync(join(App.of(cluster).outdir, `asset.${assets[0]}`)).size).toBeGreaterThan(1_000_000);
});
