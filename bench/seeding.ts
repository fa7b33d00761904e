/** The seeder and the AWS CLI in one guest, with the instance's role, against one S3. */
import { App, Stack } from 'aws-cdk-lib';
import { AutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NodeSeed } from '../lib';
import { SEED_KIND } from '../lib/plan/plan-seed';
import type { Guest } from '../lib/rehearsal/machine/guest';
import { until } from '../lib/rehearsal/processes';
import { Rehearsal } from '../lib/rehearsal/rehearsal';
import { REGION } from '../lib/rehearsal/site';
import { installTools } from '../lib/rehearsal/tools';
import { required } from '../lib/required';
import { keys } from '../lib/store/keys';
import { yardsticks } from '../scripts/programs';
import { costOf, medians, type Row } from './measure';
import { FILES_FOLDER, smallFiles } from './projects';

const ROUNDS = 7;
const ENVIRONMENT = [`AWS_REGION=${REGION}`, 'AWS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt'];

interface Seeded {
  readonly guest: Guest;
  readonly bucket: string;
  readonly count: number;
}

export async function benchSeeding(): Promise<Row[]> {
  const rehearsal = await Rehearsal.start(await installTools());
  // In the guest, the yardsticks are in /env/bin.
  const imageId = rehearsal.ec2.registerImage([join(await yardsticks(), '../..'), ...rehearsal.image]);
  const [few, more, most] = [
    await seededGuest(rehearsal, imageId, 40),
    await seededGuest(rehearsal, imageId, 100),
    await seededGuest(rehearsal, imageId, 1000),
  ];

  const seeder = ['/opt/kubeseed/seeder', 'try'];
  const objects = `s3://${few.bucket}/${keys.object(SEED_KIND, '')}`;
  const { cli, forty, hundred, thousand } = await medians(ROUNDS, {
    cli: () => fetchAll(few, ['/env/bin/python', '/env/bin/aws', 's3', 'cp', '--recursive', objects, FILES_FOLDER]),
    forty: () => fetchAll(few, seeder),
    hundred: () => fetchAll(more, seeder),
    thousand: () => fetchAll(most, seeder),
  });
  await rehearsal.stop();
  return [
    ['seeding 40 files / aws s3 cp --recursive', forty.ms, cli.ms, 0.25],
    ['seeding 1,000 files / 100', thousand.ms, hundred.ms, 10],
    ['the same, in MiB', thousand.MiB, hundred.MiB, 10],
  ];
}

async function seededGuest(rehearsal: Rehearsal, imageId: string, count: number): Promise<Seeded> {
  const context = { '@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig': true };
  const app = new App({ outdir: join(rehearsal.folder, `cdk.out-${count}`), context });
  const stack = new Stack(app, `Files${count}`);
  const ipAddresses = ec2.IpAddresses.cidr(`10.${rehearsal.stacks.size}.0.0/16`);
  const autoScalingGroup = new AutoScalingGroup(stack, 'Group', {
    vpc: new ec2.Vpc(stack, 'Vpc', { ipAddresses }),
    instanceType: new ec2.InstanceType('m7i.large'),
    machineImage: {
      getImage: () => ({ imageId, osType: ec2.OperatingSystemType.LINUX, userData: ec2.UserData.forLinux() }),
    },
  });
  new NodeSeed(stack, 'Seed', { autoScalingGroup, files: smallFiles(count) }).bucket.grantRead(autoScalingGroup);
  await rehearsal.deploy(app.synth().directory);

  const { guest } = await until('an instance', () => rehearsal.ec2.instances.at(-1));
  await until('the seed', () => existsSync(guest.path('/run/kubeseed/open')));
  const resources = [...rehearsal.stack(stack.stackName).resources.values()];
  const bucket = required(
    resources.find(({ type }) => type === 'AWS::S3::Bucket'),
    'The bucket',
  ).ref;
  // The CLI lists the bucket, which its policy denies a node.
  rehearsal.iam.setPolicy(bucket, [], []);
  return { guest, count, bucket };
}

async function fetchAll({ guest, count }: Seeded, command: string[]) {
  await guest.run('rm', '-rf', FILES_FOLDER, '/var/lib/kubeseed');
  const cost = await costOf('/env/bin/time', command, (timed) => guest.run(...ENVIRONMENT, ...timed));
  const found = (await guest.run('find', FILES_FOLDER, '-type', 'f', '-printf', '.')).length;
  if (found !== count) throw new Error(`${command.join(' ')} fetched ${found} of ${count} files`);
  return cost;
}
