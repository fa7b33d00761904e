import { App, CfnParameter, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../../lib';
import { run, until } from '../../../lib/rehearsal/processes';
import { installTools } from '../../../lib/rehearsal/tools';
import { builtPath } from '../../../lib/spec/assets';
import { clusterFile, project } from '../../support/projects';

let cleanUp;
afterEach(async () => {
  await cleanUp();
});

/** In a process group of its own, as a shell would start it. */
function rehearse(...args) {
  const scratch = project();
  const env = { ...process.env, TMPDIR: scratch };
  const child = spawn(process.execPath, [builtPath('kubeseed.js'), 'rehearse', ...args], { detached: true, env });
  const result = { output: '', scratch, pressCtrlC: () => process.kill(-child.pid, 'SIGINT') };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (result.output += chunk));
  const status = once(child, 'close').then(([code]) => code);
  cleanUp = () => child.exitCode ?? (result.pressCtrlC(), status);
  return Object.assign(result, { status });
}

beforeAll(() => run(['ip', 'link', 'set', 'lo', 'up']));

test('a cluster boots, is kept for kubectl, and leaves nothing behind after Ctrl-C', async () => {
  const rehearsal = rehearse(
    clusterFile({ kubernetesVersion: '1.36.3', masters: { count: 1 }, workers: [{ name: 'general', min: 3 }] }),
    '--keep',
  );
  await Promise.race([rehearsal.status, until('the verdict', () => rehearsal.output.includes('--kubeconfig'), 280)]);
  expect(rehearsal.output).toMatch(/Kubernetes 1.34.3 in place of 1.36.3[^]*No static pod cloud-controller-manager/);
  expect(rehearsal.output).toMatch(
    /\d+s demo-general: the node is ready[^]*demo-master-0 i-\w+: seed [\d.]+s, .*login [^]*\nPASSED/,
  );

  expect(rehearsal.output).toMatch(/Pods can use only these images[^]*registry.rehearsal.test\/toolbox:rehearsal/);
  expect(rehearsal.output).not.toContain('unfinished');

  const kubectl = [
    join((await installTools()).kubernetes, 'kubectl'),
    /--kubeconfig \S+/.exec(rehearsal.output)[0].replace(' ', '='),
  ];
  const asked = (...args) => run([...kubectl, ...args], { env: { HOME: project() } });
  // A master's boot does not wait for its pod network.
  await asked('wait', '--for=condition=Ready', '--timeout=90s', 'nodes', '--all');
  const nodes = (await asked('get', 'nodes')).match(/^i-\w+(?= +Ready)/gm);
  expect(nodes).toHaveLength(2);
  const workspace = readdirSync('/var/tmp').find((name) => name.startsWith('kubeseed-') && holds(name, nodes[0]));

  rehearsal.pressCtrlC();
  expect(await rehearsal.status).toBe(0);
  expect(readdirSync(rehearsal.scratch).filter((name) => name.startsWith('kubeseed'))).toEqual([]);
  expect(workspace).toBeDefined();
  expect(readdirSync('/var/tmp')).not.toContain(workspace);
  expect(await run(['losetup', '--list'])).not.toContain(workspace);
  expect(
    await run([
      'find',
      '/sys/fs/cgroup',
      '-ignore_readdir_race',
      '-name',
      workspace,
      '-print',
      '-o',
      '-name',
      'kubeseed-*',
      '-prune',
    ]),
  ).toBe('');
});

function holds(workspace, instance) {
  const rehearsals = readdirSync(join('/var/tmp', workspace)).filter((name) => name.startsWith('r-'));
  return rehearsals.some((name) => readdirSync(join('/var/tmp', workspace, name)).includes(instance));
}

test("an assembly whose API server crashes exits 1 with the server's own error", async () => {
  const app = new App({ outdir: project(), context: { '@aws-cdk/core:defaultCrossStackReferences': 'weak' } });
  const env = { account: '444455556666', region: 'eu-west-1' };
  const stack = new Stack(app, 'Platform', { env });
  const role = new iam.Role(new Stack(app, 'Roles', { env }), 'Ops', { assumedBy: new iam.AccountRootPrincipal() });
  const queue = new sqs.Queue(stack, 'Queue');
  const cluster = new ControlPlane(stack, 'Kubernetes', {
    name: 'prod',
    kubernetesVersion: '1.33.13',
    vpc: ec2.Vpc.fromVpcAttributes(stack, 'Vpc', {
      vpcId: 'vpc-1',
      vpcCidrBlock: '10.9.0.0/16',
      availabilityZones: ['eu-west-1b'],
      privateSubnetIds: ['subnet-1'],
    }),
    masters: { count: 1, instanceType: 'm7g.large', image: 'ami-0123456789' },
    proxy: { url: 'http://proxy.example.com:3128' },
    authentication: { mapRoles: [{ role, username: 'ops' }] },
    files: [
      { path: '/etc/queue', content: queue.queueUrl },
      { path: '/etc/token', secretArn: 'arn:aws:secretsmanager:eu-west-1:444455556666:secret:a-AbCdEf' },
    ],
    // Synth cannot check a value that only the deploy knows.
    apiServer: { flags: { 'event-ttl': new CfnParameter(stack, 'Ttl', { default: 'soon' }).valueAsString } },
  });
  queue.grantSendMessages(cluster);

  const rehearsal = rehearse(app.synth().directory, '--timeout=50s');
  expect(await rehearsal.status).toBe(1);
  expect(rehearsal.output).toContain('No proxy, and so a way out of every subnet');
  expect(rehearsal.output).toMatch(/Kubernetes 1.33.4 in place of 1.33.13[^]*An empty file in place of \/etc\/token/);
  expect(rehearsal.output).toMatch(
    /failed at step api-server: kube-apiserver: .*"soon" for "--event-ttl"[^]*\nFAILED: prod/,
  );
});

test('the example with a pod role, a claim, a chart and logs boots, and what was left out is named', async () => {
  const rehearsal = rehearse('examples/workloads/cluster.yaml', '--timeout=8m');
  expect([await rehearsal.status, rehearsal.output]).toEqual([0, expect.stringContaining('PASSED: apps boots')]);
  for (const note of [
    'No issuer that STS knows',
    'No add-on ebs-csi-controller',
    'No volume for the claim cache',
    'The chart reports without hooks',
  ])
    expect(rehearsal.output).toContain(note);
}, 900_000);
