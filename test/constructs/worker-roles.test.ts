import { App, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { WorkerGroup } from '../../lib';
import { isAllowed } from '../../lib/rehearsal/aws/policies';
import { controlPlane, newStack, propertiesOf, resources, statementsOf } from '../support/stacks';
import { resolvedStacks } from '../support/templates';

const ARN = 'arn:aws:iam::111122223333:role/team/Nodes';
const assumedBy = new iam.ServicePrincipal('ec2.amazonaws.com');
const templateOf = (construct) => App.of(construct).synth().getStackArtifact(Stack.of(construct).artifactId).template;

function twoStacks(references = 'strong') {
  const cluster = controlPlane({}, newStack({}, { '@aws-cdk/core:defaultCrossStackReferences': references }));
  const stack = new Stack(App.of(cluster), 'Workers');
  const add = (name, props) => new WorkerGroup(stack, name, { controlPlane: cluster, name, ...props });
  return { cluster, stack, add };
}

describe.each(['strong', 'weak'])('with %s references', (references) => {
  test("the control plane's whole template is the same, whatever roles and zones its groups have", () => {
    const [first, ...others] = [[{}], [{ ownRole: true, zones: ['eu-west-1a'] }], [{}, { roleArn: ARN }]].map(
      (groups) => {
        const { cluster, add } = twoStacks(references);
        groups.forEach((props, index) => add(`group${index}`, props));
        return templateOf(cluster);
      },
    );
    expect(others).toEqual([first, first]);
  });

  test.each([
    ['the shared role', {}],
    ['its own role', { ownRole: true }],
  ])('a group with %s takes grants from its own stack and from a later one, with no cycle', (_, props) => {
    const { cluster, stack, add } = twoStacks(references);
    const group = add('general', props);
    const later = new Stack(App.of(stack), 'Later');
    later.addDependency(stack);
    for (const scope of [stack, later]) new s3.Bucket(scope, 'Data').grantRead(group);

    const granting = [cluster, stack, later].map((one) =>
      /"Fn::GetAtt":\["Data/.test(JSON.stringify(statementsOf(one, ''))),
    );
    expect(granting).toEqual([false, true, true]);
  });
});

test("a grant on a stack that needs no other stays in the role's stack, and so do the masters' until one does", () => {
  const { cluster, stack, add } = twoStacks();
  const data = new Stack(App.of(stack), 'Data');
  new s3.Bucket(data, 'Bucket').grantRead(add('general'));
  new s3.Bucket(stack, 'Bucket').grantRead(cluster);
  expect(propertiesOf(data, 'AWS::IAM::Policy')).toEqual([]);
  expect(JSON.stringify(statementsOf(cluster, 'ClusterWorkersRole'))).toContain('Data:ExportsOutputFnGetAttBucket');
  expect(JSON.stringify(statementsOf(stack, 'MastersIdentityRole'))).toContain('"Bucket');
});

test("a role of the user's may be in an earlier stack, which only gets a tag", () => {
  const { stack, add } = twoStacks();
  const role = new iam.Role(new Stack(App.of(stack), 'Roles'), 'Nodes', { assumedBy });
  expect(add('general', { role }).role).toBe(role);
  expect(Object.values(resources(role))).toMatchObject([
    { Properties: { Tags: [{ Key: 'kubeseed/worker-group', Value: 'general' }] } },
  ]);
  expect(propertiesOf(stack, 'Custom::KubeseedWorkerRole')).toMatchObject([{ Group: 'general' }]);
});

test('an imported role that is granted all of S3 still reads no key, and changes nothing that boots', () => {
  const { stack, add } = twoStacks();
  add('general', { roleArn: ARN });
  const statements = Object.values(resolvedStacks(stack)[1])
    .filter(({ Type, Properties }) => Type === 'AWS::IAM::Policy' && Properties.Roles.includes('Nodes'))
    .flatMap(({ Properties }) => Properties.PolicyDocument.Statement);
  const bucket = /"([^"]*)\/v1\/artifacts/.exec(JSON.stringify(statements))[1];
  const can = ([action, key]) =>
    isAllowed([...statements, { Effect: 'Allow', Action: 's3:*', Resource: '*' }], {
      principal: ARN,
      action,
      resource: bucket + key,
    });

  const needed = [
    ['s3:GetObject', '/v1/nodes/workers.general/objects/a'],
    ['s3:PutObject', '/v1/boots/workers.general/a'],
  ];
  const closed = [
    ...['private/secrets/a', 'nodes/masters/objects/a', 'backups/a'].map((key) => ['s3:GetObject', `/v1/${key}`]),
    ...['artifacts/a', 'nodes/workers.general/a', 'orders/restore.json'].map((key) => ['s3:PutObject', `/v1/${key}`]),
    ['s3:DeleteObject', '/v1/boots/masters/a'],
    ['s3:PutBucketPolicy', ''],
  ];
  expect([...needed, ...closed].filter(can)).toEqual(needed);
});

test('another role gets another instance profile, so that the group rolls', () => {
  const profileOf = (props) =>
    Object.keys(resources(twoStacks().add('general', props), 'AWS::IAM::InstanceProfile'))[0];
  const profiles = [{ ownRole: true }, { roleArn: ARN }, { roleArn: `${ARN}2` }].map(profileOf);
  expect(new Set(profiles).size).toBe(3);
});

test('a group that joins by token has its role mapped to nothing', () => {
  const cluster = controlPlane({ authentication: { workerJoin: 'token' } });
  new WorkerGroup(Stack.of(cluster), 'General', { controlPlane: cluster, name: 'general', ownRole: true });
  expect(propertiesOf(cluster, 'Custom::KubeseedWorkerRole')).toEqual([]);
});

test('two groups cannot have one role, nor one group two', () => {
  const { stack, add } = twoStacks();
  const role = new iam.Role(stack, 'Nodes', { assumedBy });
  add('first', { role });
  expect(() => add('second', { role })).toThrow('The workers first and second of Test/Cluster have one role');
  expect(() => add('third', { role, roleArn: ARN })).toThrow(
    'Workers/third: The group has role and roleArn. Keep one.',
  );
});
