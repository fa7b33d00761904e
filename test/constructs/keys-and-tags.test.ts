import { App, CfnOutput, Stack, Tags } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import * as kms from 'aws-cdk-lib/aws-kms';
import { ControlPlane, WorkerGroup } from '../../lib';
import { addCluster } from '../../lib/constructs/app';
import { NodeContents } from '../../lib/testing';
import { clusterFile, project } from '../support/projects';
import { controlPlane, newStack, propertiesOf, statementsOf } from '../support/stacks';

const KEY = 'arn:aws:kms:eu-west-1:111122223333:key/1234abcd';
const TEMPLATE = 'AWS::EC2::LaunchTemplate';
const ONE = { masters: { count: 1 } };

const rootVolumesOf = (scope) =>
  propertiesOf(scope, TEMPLATE).map(({ LaunchTemplateData }) => LaunchTemplateData.BlockDeviceMappings[0].Ebs);

function appOf(cluster) {
  const app = new App({ outdir: project(), context: { config: clusterFile(cluster) } });
  addCluster(app);
  return app;
}

describe('tags', () => {
  const EVERYTHING = {
    ...ONE,
    apiServers: {},
    logging: { types: ['audit'] },
    addons: { ebsCsi: { enabled: true } },
    alarmTopicArn: 'arn:aws:sns:eu-west-1:111122223333:pager',
    workers: [{ name: 'general', ownRole: true }],
  };
  /** CloudFormation has no tags for these. */
  const UNTAGGABLE =
    /^Custom::|Policy$|::(InstanceProfile|Permission|Route|WaitCondition|OriginAccessControl|EventInvokeConfig)$|(Ingress|Egress|Association|Attachment)$/;
  const hasTag = ({ Tags: tags = [] }) => tags.some(({ Key, Value }) => Key === 'team' && Value === 'platform');

  test.each([
    ['in the file', () => appOf({ ...EVERYTHING, tags: { team: 'platform' } })],
    ['by Tags.of', () => ((app) => (Tags.of(app).add('team', 'platform'), app))(appOf(EVERYTHING))],
  ])('%s reach every resource, instance, interface and volume', (_, build) => {
    const all = build()
      .synth()
      .stacks.flatMap(({ template }) => Object.values(template.Resources));
    const ofType = (type) => all.filter(({ Type }) => Type === type).map(({ Properties }) => Properties);
    const untagged = all.filter(
      ({ Type, Properties = {} }) => !UNTAGGABLE.test(Type) && Type !== TEMPLATE && !hasTag(Properties),
    );
    expect(untagged.map(({ Type }) => Type)).toEqual([]);

    for (const { Tags: tags } of ofType('AWS::AutoScaling::AutoScalingGroup'))
      expect(tags).toContainEqual({ Key: 'team', Value: 'platform', PropagateAtLaunch: true });
    const tagged = ofType(TEMPLATE).map(({ TagSpecifications, LaunchTemplateData }) =>
      [...TagSpecifications, ...LaunchTemplateData.TagSpecifications]
        .filter(hasTag)
        .map(({ ResourceType }) => ResourceType),
    );
    // A master's interface is a resource of the stack.
    const ofGroups = ['launch-template', 'volume', 'network-interface'];
    expect(tagged).toEqual([['launch-template', 'volume'], ofGroups, ofGroups]);
  });

  test('with an empty value go on the resources, but not on the stacks, where CloudFormation refuses one', () => {
    const { stacks } = appOf({ ...ONE, workers: [{ name: 'general' }], tags: { team: 'platform', spare: '' } }).synth();
    expect(stacks.map(({ tags }) => tags)).toEqual([{ team: 'platform' }, { team: 'platform' }]);
    for (const { template } of stacks) {
      const group = Object.values(template.Resources).find(({ Type }) => Type === 'AWS::AutoScaling::AutoScalingGroup');
      expect(group.Properties.Tags).toContainEqual({ Key: 'spare', Value: '', PropagateAtLaunch: true });
    }
  });

  test("of the control plane's props reach a group and an account's role in another stack", () => {
    const cluster = controlPlane({ ...ONE, tags: { team: 'platform' } });
    const stack = new Stack(App.of(cluster), 'Workers');
    new WorkerGroup(stack, 'General', { controlPlane: cluster, name: 'general', ownRole: true });
    expect(propertiesOf(stack, 'AWS::IAM::Role').map(hasTag)).toEqual([true]);
  });

  test('that are kept from instances or from volumes leave the machine as it is', () => {
    const cluster = controlPlane(ONE);
    Tags.of(cluster).add('build', '7', { applyToLaunchedInstances: false });
    Tags.of(cluster).add('cost', 'a', { excludeResourceTypes: ['AWS::EC2::Volume'] });
    expect(propertiesOf(cluster, TEMPLATE)[0].LaunchTemplateData).not.toHaveProperty('TagSpecifications');
  });
});

describe('a key', () => {
  test('in the file covers the store, every volume and every log group, and its policy is said to be yours', () => {
    const app = appOf({ ...ONE, encryptionKeyArn: KEY, logging: { types: ['audit'] }, workers: [{ name: 'general' }] });
    const [main, workers] = app.node.children.filter((child) => child instanceof Stack);
    expect(propertiesOf(main, 'AWS::KMS::Key')).toEqual([]);
    expect(JSON.stringify(propertiesOf(main, 'AWS::S3::Bucket'))).toContain(KEY);
    const encrypted = [
      ...[main, workers].flatMap(rootVolumesOf),
      ...['AWS::EC2::Volume', 'AWS::Logs::LogGroup'].flatMap((type) => propertiesOf(main, type)),
    ];
    expect([...new Set(encrypted.map(({ KmsKeyId }) => KmsKeyId))]).toEqual([KEY]);
    expect(propertiesOf(main, 'Custom::KubeseedShapeGuard')[0].KeyArn).toBe(KEY);
    expect(JSON.stringify(statementsOf(main, 'UpkeepFunctionRole'))).toContain(
      '"kms:ViaService":{"Fn::Join":["",["logs."',
    );
    Annotations.fromStack(main).hasWarning('*', Match.stringLikeRegexp('AWSServiceRoleForAutoScaling'));
  });

  test('that is a prop leaves the root volumes and the log as they were, until it is to be used everywhere', () => {
    const encrypted = (props) => {
      const stack = newStack();
      controlPlane({ ...ONE, encryptionKey: new kms.Key(stack, 'Key'), ...props }, stack);
      const policy = JSON.stringify(propertiesOf(stack, 'AWS::KMS::Key'));
      const users = [...rootVolumesOf(stack), ...propertiesOf(stack, 'AWS::Logs::LogGroup')];
      return [
        ...users.map(({ KmsKeyId }) => Boolean(KmsKeyId)),
        ...['AutoScaling', ':log-group:'].map((one) => policy.includes(one)),
      ];
    };
    expect([encrypted({}), encrypted({ useKeyEverywhere: true })]).toEqual([Array(4).fill(false), Array(4).fill(true)]);
  });

  test('cannot be given twice', () => {
    const stack = newStack();
    const props = { encryptionKey: new kms.Key(stack, 'Key'), encryptionKeyArn: KEY };
    expect(() => controlPlane(props, stack)).toThrow('has encryptionKey and encryptionKeyArn. Keep one.');
  });

  test("of a group's own admits Auto Scaling once, and a fast volume gets the IOPS that it needs", () => {
    const cluster = controlPlane(ONE);
    const stack = new Stack(App.of(cluster), 'Workers');
    const rootVolumeKey = new kms.Key(stack, 'Key');
    for (const rootVolumeThroughput of [750, 1000]) {
      const name = `g${rootVolumeThroughput}`;
      new WorkerGroup(stack, name, { controlPlane: cluster, name, rootVolumeKey, rootVolumeThroughput });
    }
    const KmsKeyId = { 'Fn::GetAtt': [expect.stringMatching(/^Key/), 'Arn'] };
    expect(rootVolumesOf(stack).map((one) => [one.Throughput, one.Iops, one.KmsKeyId])).toEqual([
      [750, undefined, KmsKeyId],
      [1000, 4000, KmsKeyId],
    ]);
    expect(propertiesOf(stack, 'AWS::KMS::Key')[0].KeyPolicy.Statement).toHaveLength(3);
  });
});

describe('outputs', () => {
  const outputsOf = (scope) => App.of(scope).synth().getStackArtifact(Stack.of(scope).artifactId).template.Outputs;
  const NAMES = ['Server', 'ConfigureKubectl', 'OpenTunnel', 'AdminRoleArn', 'StoreBucket'];

  test('have their plain names, beside those with a hash', () => {
    const outputs = outputsOf(controlPlane(ONE));
    for (const name of NAMES)
      expect(outputs[name]).toEqual(Object.entries(outputs).find(([id]) => id.startsWith(`Cluster${name}`))[1]);
  });

  test("leave a name to the user's own output, and are not plain where a stack has two clusters", () => {
    const stack = Stack.of(controlPlane(ONE));
    new CfnOutput(stack, 'Server', { value: 'mine' });
    expect(outputsOf(stack)).toMatchObject({ Server: { Value: 'mine' }, StoreBucket: expect.any(Object) });

    const both = Stack.of(controlPlane(ONE));
    new ControlPlane(both, 'Other', { ...ONE, name: 'other', kubernetesVersion: '1.36.3' });
    expect(Object.keys(outputsOf(both)).filter((id) => NAMES.includes(id))).toEqual([]);
  });
});

test.each([
  ['internal', {}, 'endpoint', /^ClusterEndpointBalancer/],
  ['public', { public: true, allowedCidrs: ['192.0.2.0/24'] }, 'publicEndpoint', /^ClusterPublicEndpointBalancer/],
])('a record names the %s endpoint', (_, endpoint, url, balancer) => {
  const dnsRecord = { name: 'api.example.com.', hostedZoneId: 'Z0123' };
  const cluster = controlPlane({ ...ONE, endpoint: { ...endpoint, dnsRecord } });
  expect(cluster[url]).toBe('https://api.example.com:6443');
  expect(propertiesOf(cluster, 'AWS::Route53::RecordSet')).toMatchObject([
    {
      HostedZoneId: 'Z0123',
      Name: 'api.example.com',
      AliasTarget: { DNSName: { 'Fn::GetAtt': [expect.stringMatching(balancer), 'DNSName'] } },
    },
  ]);
});

test('masters take labels, and API-server-only nodes do not get them', () => {
  const cluster = controlPlane({ masters: { labels: { tier: 'control' } }, apiServers: {} });
  const labelled = [NodeContents.of(cluster), NodeContents.ofApiServers(cluster)].map((node) =>
    node.flags('kubelet')['node-labels'].includes('tier=control'),
  );
  expect(labelled).toEqual([true, false]);
});
