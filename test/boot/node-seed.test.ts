import { App, Stack } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeSeed } from '../../lib';
import { IMAGES } from '../../lib/plan/pins';
import { ec2Image, writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run } from '../../lib/rehearsal/processes';
import { REGION, REGISTRY_HOST } from '../../lib/rehearsal/site';
import { kubeadmInit, kubeletUnit } from '../../scripts/kubeadm';
import { olderSystem } from '../../scripts/programs';
import { consoleSays, restarts, startRehearsal, tokenFor, unitProperty, until } from './lab';

const OPS = 'arn:aws:iam::111122223333:role/Ops';

let rehearsal, instance;

/** An image with kubeadm, on cloud-init 22 and curl 7.88. */
async function kubeadmImage() {
  const { folder, tools } = rehearsal;
  const layer = join(folder, 'kubeadm');
  const containerd = readFileSync(join(__dirname, '../../assets/host/containerd.toml'), 'utf8');
  writeTree(layer, {
    'etc/systemd/system/kubelet.service': kubeletUnit('/usr/bin/kubelet'),
    'etc/containerd/config.toml': containerd.replace('@SANDBOX_IMAGE@', `${REGISTRY_HOST}/pause:3.10.1`),
  });
  for (const path of ['usr/bin', 'etc/systemd/system/multi-user.target.wants'])
    mkdirSync(join(layer, path), { recursive: true });
  for (const name of ['kubeadm', 'kubelet']) copyFileSync(join(tools.kubernetes, name), join(layer, 'usr/bin', name));
  symlinkSync('../kubelet.service', join(layer, 'etc/systemd/system/multi-user.target.wants/kubelet.service'));
  const base = ec2Image(join(await olderSystem(), 'root'), join(folder, 'older'), tools.authority.certificate);
  return rehearsal.ec2.registerImage([layer, ...base]);
}

async function loginAsOps() {
  const { folder, tools } = rehearsal;
  const authority = join(folder, 'kubeadm-ca.crt');
  writeFileSync(authority, readFileSync(instance.guest.path('/etc/kubernetes/pki/ca.crt')));
  const connection = [`--server=https://${instance.address}:6443`, `--certificate-authority=${authority}`];
  const token = `--token=${await tokenFor(rehearsal, OPS, 'legacy')}`;
  return run(
    [
      join(tools.kubernetes, 'kubectl'),
      ...connection,
      token,
      'auth',
      'whoami',
      '--output=jsonpath={.status.userInfo.username}',
    ],
    { env: { HOME: folder } },
  );
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const app = new App({
    outdir: join(rehearsal.folder, 'cdk.out'),
    context: { '@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig': true },
  });
  const stack = new Stack(app, 'Legacy');
  const imageId = await kubeadmImage();
  const group = new autoscaling.AutoScalingGroup(stack, 'Masters', {
    vpc: new ec2.Vpc(stack, 'Vpc'),
    instanceType: new ec2.InstanceType('m7i.large'),
    machineImage: {
      getImage: () => ({ imageId, osType: ec2.OperatingSystemType.LINUX, userData: ec2.UserData.forLinux() }),
    },
  });

  const seed = new NodeSeed(stack, 'Seed', {
    autoScalingGroup: group,
    files: [{ path: '/etc/team/where', content: `${stack.stackName} in ${stack.region}\n` }],
  });
  const apiServer = seed.addIamAuthenticator({
    clusterId: 'legacy',
    image: IMAGES.authenticator.replace(/^[^/]+/, REGISTRY_HOST),
    mapRoles: [{ roleArn: OPS, username: 'ops' }],
  });
  group.addUserData('cp /etc/team/where /seen-by-user-data', kubeadmInit(apiServer));

  // The seed is slow, so that whatever does not wait for it gets ahead of it.
  rehearsal.ec2.beforeLaunch = (request) => {
    rehearsal.s3.fault = () => 500;
    return request;
  };
  await rehearsal.deploy(app.synth().directory);
  [instance] = rehearsal.ec2.instances;
});

afterAll(() => rehearsal?.stop());

test('the image has cloud-init 22 and curl 7.88', async () => {
  expect(await instance.guest.run('cloud-init', '--version')).toMatch(/ 22\./);
  expect(await instance.guest.run('curl', '--version')).toMatch(/^curl 7\.88/);
});

test("kubelet and the group's own user data both wait for the seed", async () => {
  const { guest } = instance;
  await consoleSays(guest, /(did not download[^]*){3}/);
  expect(await unitProperty(guest, 'kubelet', 'SubState')).toBe('start-pre');
  expect(existsSync(guest.path('/kubeadm.yaml'))).toBe(false);

  rehearsal.s3.fault = undefined;
  const seen = await until('the user data to run', () => readFileSync(guest.path('/seen-by-user-data'), 'utf8'));
  expect(seen).toBe(`Legacy in ${REGION}\n`);
});

test('kubeadm init leads to an IAM login, and the API server never crashes', async () => {
  await consoleSays(instance.guest, /control-plane has initialized successfully/);
  expect(await until('the login', loginAsOps)).toBe('ops');
  expect(restarts(instance.guest)).toMatchObject({ 'kube-apiserver': 0, 'aws-iam-authenticator': 0 });
});

test('the login works again after a reboot with S3 gone', async () => {
  rehearsal.s3.fault = () => 'silence';
  await instance.guest.powerOff();
  await instance.guest.powerOn();
  expect(await until('the login', loginAsOps)).toBe('ops');
});
