import { S3 } from '@aws-sdk/client-s3';
import { App, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane, ServiceAccount, WorkerGroup } from '../../../lib';
import { REGION } from '../../../lib/rehearsal/site';
import { clusterOptions, deployed, startRehearsal } from '../lab';
import { EVERY_RIGHT } from '../operator';

let rehearsal, app;

beforeEach(async () => {
  rehearsal = await startRehearsal();
  const context = { '@aws-cdk/core:defaultCrossStackReferences': 'strong' };
  app = new App({ outdir: mkdtempSync(join(rehearsal.folder, 'cdk.out-')), context });
});

afterEach(() => rehearsal.stop());

const bucketOf = (stack) => [...stack.resources.values()].find(({ type }) => type === 'AWS::S3::Bucket').ref;

function administrator() {
  rehearsal.iam.setPolicy('administrator', ['administrator'], EVERY_RIGHT);
  const credentials = rehearsal.iam.assumeRole('administrator', 'laptop');
  const httpsAgent = { ca: rehearsal.tools.authority.certificate };
  return new S3({ region: REGION, credentials, requestHandler: { httpsAgent } });
}

test("a delete marker keeps its bucket from being deleted, unless the CDK's handler empties it", async () => {
  const props = { versioned: true, removalPolicy: RemovalPolicy.DESTROY };
  new Bucket(new Stack(app, 'Plain'), 'Bucket', props);
  new Bucket(new Stack(app, 'Emptied'), 'Bucket', { ...props, autoDeleteObjects: true });
  await rehearsal.deploy(app.synth().directory);
  const [plain, emptied] = [rehearsal.stack('Plain'), rehearsal.stack('Emptied')];
  const store = rehearsal.s3.store(bucketOf(emptied));
  await store.put('gone', Buffer.from('former'));
  await store.delete('gone');
  expect(await store.create('gone', Buffer.from('again'))).toBe(true);
  await administrator().deleteObject({ Bucket: bucketOf(plain), Key: 'never-there' });

  await expect(plain.delete()).rejects.toThrow(/is not empty: \S*never-there$/);
  await emptied.delete();
  expect([plain.statusOf(), emptied.statusOf()]).toEqual(['DELETE_FAILED', 'DELETE_COMPLETE']);
});

test('with removalPolicy DESTROY, cdk destroy leaves nothing of a running cluster', async () => {
  const controlPlane = new ControlPlane(new Stack(app, 'kubeseed-demo'), 'Cluster', {
    ...clusterOptions(rehearsal),
    bootTimeout: Duration.minutes(4),
    removalPolicy: RemovalPolicy.DESTROY,
    serviceAccounts: { roles: [{ namespace: 'app', name: 'reader' }] },
    logging: {},
  });
  // A group that is empty has its revision and its policies all the same.
  const workers = new Stack(app, 'Workers');
  new WorkerGroup(workers, 'General', { controlPlane, name: 'general', min: 0, max: 1 });
  new ServiceAccount(workers, 'Writer', { controlPlane, namespace: 'app', name: 'writer' });
  const assembly = app.synth().directory;
  const stack = await deployed(rehearsal, rehearsal.deploy(assembly));
  const store = rehearsal.s3.store(stack.output('StoreBucket'));
  await expect(stack.delete()).rejects.toThrow('cannot be deleted as it is in use by Workers');

  await rehearsal.destroy(assembly);

  const { stacks, ec2, functions, iam } = rehearsal;
  const left = [stack.resources, stacks, ec2.volumes, functions.deployed].flatMap((all) => [...all.keys()]);
  expect([...left, ...ec2.instances, ...iam.refused]).toEqual([]);
  await expect(store.list('')).rejects.toMatchObject({ name: 'NoSuchBucket' });
});
