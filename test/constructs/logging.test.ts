import { App, NestedStack, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { WorkerGroup } from '../../lib';
import { actionsOf, controlPlane, newStack, propertiesOf, resources, statementsOf } from '../support/stacks';

const GROUP = 'AWS::Logs::LogGroup';
const groupsOf = (cluster) => Object.entries(resources(cluster, GROUP)).filter(([id]) => id.includes('Logging'));
const logRights = (construct, role) => statementsOf(construct, role).filter((one) => typesIn(one).length > 0);
const typesIn = (value) =>
  [...JSON.stringify(value).matchAll(/ClusterLogging([a-zA-Z]+?)[0-9A-F]{8}/g)].map(([, type]) => type);
const serviceStatement = (construct) =>
  propertiesOf(construct, 'AWS::KMS::Key')[0].KeyPolicy.Statement.find(({ Principal }) => Principal.Service);

test('without logging there is no group, and the key admits no service', () => {
  const cluster = controlPlane();
  expect(groupsOf(cluster)).toEqual([]);
  expect(serviceStatement(cluster)).toBeUndefined();
});

test("the groups have the retention and the cluster's key, outlive the stack, and have no name that could clash", () => {
  const cluster = controlPlane({ logging: { retention: '90d' } });
  const [key] = Object.keys(resources(cluster, 'AWS::KMS::Key'));
  expect(groupsOf(cluster).map(([, group]) => group)).toEqual(
    Array(9).fill({
      Type: GROUP,
      Properties: { RetentionInDays: 90, KmsKeyId: { 'Fn::GetAtt': [key, 'Arn'] } },
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Retain',
    }),
  );
});

test('turning types off deletes no group and closes none to the key, even where the groups go with the stack', () => {
  const [all, none] = [undefined, []].map((types) =>
    controlPlane({ logging: { types, retention: 'forever' }, removalPolicy: RemovalPolicy.DESTROY }),
  );
  expect(groupsOf(none)).toEqual(groupsOf(all));
  expect(serviceStatement(none)).toEqual(serviceStatement(all));
  expect(groupsOf(none)[0][1]).toMatchObject({ DeletionPolicy: 'Delete' });
  expect(groupsOf(none)[0][1].Properties).not.toHaveProperty('RetentionInDays');
});

test('the key admits CloudWatch Logs for these groups alone, with no cycle', () => {
  const cluster = controlPlane({ logging: {} });
  Template.fromStack(Stack.of(cluster));
  const arns = serviceStatement(cluster).Condition.ArnLike['kms:EncryptionContext:aws:logs:arn'];
  expect(arns.map((arn) => arn['Fn::Join'][1].at(-1))).toEqual(
    groupsOf(cluster).map(([id]) => `:log-group:Test-${id}-*`),
  );
});

test("a key of the user's in another stack gets the statement, and does not come to depend on the cluster", () => {
  const stack = newStack();
  const keys = new Stack(App.of(stack), 'Keys');
  controlPlane({ logging: {}, encryptionKey: new Key(keys, 'Key') }, stack);
  expect(typesIn(serviceStatement(keys))).toContain('audit');
  expect(keys.dependencies).toEqual([]);
});

test("so does a key in a nested stack's parent", () => {
  const parent = newStack();
  controlPlane({ logging: {}, encryptionKey: new Key(parent, 'Key') }, new NestedStack(parent, 'Nested'));
  Template.fromStack(parent);
  expect(JSON.stringify(serviceStatement(parent))).toContain(':log-group:*-ClusterLoggingaudit');
});

test('an imported key draws a warning that says what its policy needs', () => {
  const stack = newStack();
  const encryptionKey = Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:eu-west-1:111122223333:key/1234');
  controlPlane({ logging: {}, encryptionKey }, stack);
  Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('imported.*logs.REGION.*kms:GenerateDataKey'));
});

test('a node may only write, and only to the groups of the logs that it sends', () => {
  const cluster = controlPlane({ apiServers: {}, logging: { types: ['audit', 'etcd', 'workerJournal'] } });
  new WorkerGroup(Stack.of(cluster), 'General', { controlPlane: cluster, name: 'general' });
  const rights = ['ClusterMasters', 'ClusterApiServers', 'ClusterWorkers'].map((role) => logRights(cluster, role));
  expect(rights.map(typesIn)).toEqual([['audit', 'etcd'], ['audit'], ['workerJournal']]);
  expect(rights.map(actionsOf)).toEqual(Array(3).fill(['logs:CreateLogStream', 'logs:PutLogEvents']));
});

test("workers in another stack can stop sending: the control plane's exports stay", () => {
  const exportsWith = (types) => {
    const cluster = controlPlane({ logging: { types } });
    new WorkerGroup(new Stack(App.of(cluster), 'Workers'), 'General', { controlPlane: cluster, name: 'general' });
    const outputs = Object.values(Template.fromStack(Stack.of(cluster)).findOutputs('*'));
    return outputs.flatMap(({ Export }) => Export?.Name ?? []).sort();
  };
  expect(exportsWith([])).toEqual(exportsWith(['workerJournal']));
});
