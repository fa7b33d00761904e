import { App, Stack, Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { AwsSolutionsChecks } from 'cdk-nag';
import { readFileSync } from 'node:fs';
import { WorkerGroup } from '../../lib';
import { addCluster } from '../../lib/constructs/app';
import { app as production } from '../../examples/production/app';
import { clusterFile, project } from '../support/projects';
import { controlPlane, newStack } from '../support/stacks';

const findingsIn = (app) =>
  new AwsSolutionsChecks(app)
    .validateScope(app)
    .violations.flatMap(({ ruleName, violatingResources }) =>
      violatingResources.map((one) => `${ruleName} ${one.constructPath}`),
    );

const EVERYTHING = {
  workers: [{ name: 'general' }, { name: 'own', ownRole: true, surgePercent: 25 }],
  apiServers: {},
  addons: Object.fromEntries(
    ['ebsCsi', 'clusterAutoscaler', 'loadBalancerController'].map((name) => [name, { enabled: true }]),
  ),
  logging: { types: ['audit', 'journal', 'workerJournal'] },
  endpoint: { public: true, allowedCidrs: ['203.0.113.0/24'] },
  alarmTopicArn: 'arn:aws:sns:eu-west-1:111122223333:pager',
  restoreFrom: { bucket: 'old-store' },
  files: [{ path: '/opt/a', secretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a-AbCdEf' }],
};

test("the app passes cdk-nag's AwsSolutions pack, with no blanket acknowledgement", () => {
  const app = new App({ outdir: project(), context: { config: clusterFile(EVERYTHING) } });
  addCluster(app);
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  app.synth();
  expect(findingsIn(app)).toEqual([]);

  const acknowledged = app.node
    .findAll()
    .flatMap((construct) =>
      construct.node.metadata
        .filter(({ type }) => type === Validations.ACKNOWLEDGED_RULES_METADATA_KEY)
        .flatMap(({ data }) =>
          Object.keys(data).map(
            (id) =>
              `${construct.constructor.name.replace(/\d$/, '')} ${id.replace(/^\w+::|\[.+/g, '')}${id.endsWith(']') ? '[…]' : ''}`,
          ),
        ),
    );
  expect([...new Set(acknowledged)].sort()).toEqual([
    'Bucket AwsSolutions-S1',
    'CfnAutoScalingGroup AwsSolutions-AS3',
    'CfnVPC AwsSolutions-VPC7',
    ...[1, 2, 3, 4].map((rule) => `Distribution AwsSolutions-CFR${rule}`),
    'Function AwsSolutions-L1',
    'InstanceRole AwsSolutions-IAM5[…]',
    'ManagedPolicy AwsSolutions-IAM5[…]',
    'NetworkLoadBalancer AwsSolutions-ELB2',
    'Policy AwsSolutions-IAM5[…]',
    'Role AwsSolutions-IAM5[…]',
  ]);
});

test.each(['strong', 'weak'])('so do workers that send their journal from another stack, by %s references', (kind) => {
  const stack = newStack({}, { '@aws-cdk/core:defaultCrossStackReferences': kind });
  const cluster = controlPlane({ logging: { types: ['workerJournal'] } }, stack);
  new WorkerGroup(new Stack(App.of(stack), 'Workers'), 'General', { controlPlane: cluster, name: 'general' });
  App.of(stack).synth();
  expect(findingsIn(App.of(stack))).toEqual([]);
});

test('so does a stack with env, and a wildcard that the user grants is still reported', () => {
  const cluster = controlPlane({}, newStack({ env: { account: '111122223333', region: 'eu-west-1' } }));
  iam.Grant.addToPrincipal({ grantee: cluster, actions: ['s3:GetObject'], resourceArns: ['arn:aws:s3:::team/*'] });
  App.of(cluster).synth();
  expect(findingsIn(Stack.of(cluster))).toEqual([expect.stringContaining('IAM5[Resource::arn:aws:s3:::team/*]')]);
});

test('so does the production example, which reaches into no construct', () => {
  production.synth();
  expect(findingsIn(production)).toEqual([]);
  expect(readFileSync('examples/production/app.ts', 'utf8')).not.toMatch(/\.node\b|Override|Cfn/);
});
