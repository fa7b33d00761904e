import { App } from 'aws-cdk-lib';
import { existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { iamToken } from '../../lib/agent/iam-token';
import { addCluster } from '../../lib/constructs/app';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run, until } from '../../lib/rehearsal/processes';
import { Rehearsal } from '../../lib/rehearsal/rehearsal';
import { REGION, STS_URL } from '../../lib/rehearsal/site';
import { Stack } from '../../lib/rehearsal/stack/stack';
import { installTools } from '../../lib/rehearsal/tools';

export { until };

export async function startRehearsal() {
  return Rehearsal.start(await installTools());
}

/** Synthesizes the app from a cluster.yaml that is set to the programs that can be had here. */
export function synthesize(rehearsal, options = {}, files = {}) {
  const folder = mkdtempSync(join(rehearsal.folder, 'project-'));
  const cluster = { name: 'demo', masters: { count: 1 }, bootTimeout: '4m', ...rehearsal.tools.options, ...options };
  writeTree(folder, { ...files, 'cluster.yaml': stringify(cluster) });
  const app = new App({ outdir: join(folder, 'cdk.out'), context: { config: join(folder, 'cluster.yaml') } });
  addCluster(app);
  const assembly = app.synth().directory;
  return Object.assign(new Stack(rehearsal, assembly), { directory: assembly });
}

/** Waits for a deploy. If it fails, the error carries what the nodes logged. */
export async function created(stack, creation = stack.create()) {
  try {
    await Promise.race([
      creation,
      sleep(200_000, undefined, { ref: false }).then(() => Promise.reject(new Error('The deploy hangs'))),
    ]);
    return stack;
  } catch (error) {
    const logs = await Promise.all(stack.rehearsal.ec2.instances.map(({ guest }) => journal(guest, '--lines=40')));
    const consoles = stack.rehearsal.ec2.instances.map(({ guest }) => guest.console);
    throw new Error([error.message, ...consoles, ...logs].join('\n'), { cause: error });
  }
}

export function firstInstance(rehearsal) {
  return until('an instance', () => {
    const [instance] = rehearsal.ec2.instances;
    return instance && existsSync(instance.guest.path('/run/systemd/private')) ? instance : undefined;
  });
}

export function journal(guest, ...filters) {
  return guest.run('journalctl', '--boot', '--no-pager', '--output=short-monotonic', ...filters);
}

export function consoleSays(guest, pattern, seconds = 120) {
  return until(`the console to say ${pattern}`, () => guest.console.match(pattern)?.[0], seconds).catch((cause) => {
    throw new Error(`${cause.message}. It says:\n${guest.console}`, { cause });
  });
}

export async function unitProperty(guest, unit, property) {
  return (await guest.run('systemctl', 'show', unit, '--value', `--property=${property}`)).trim();
}

/** How often each static pod's container has been restarted. It asks the disk, so it works with the API down. */
export function restarts(guest) {
  const logs = guest.path('/var/log/pods');
  return Object.fromEntries(
    readdirSync(logs).flatMap((pod) =>
      readdirSync(join(logs, pod)).map((container) => [
        container,
        Math.max(...readdirSync(join(logs, pod, container)).map((file) => parseInt(file))),
      ]),
    ),
  );
}

export function tokenFor(rehearsal, roleArn, clusterId = 'demo') {
  return iamToken(clusterId, { endpoint: STS_URL, region: REGION }, rehearsal.iam.assumeRole(roleArn, 'laptop'));
}

/** The real kubectl, from outside the nodes and through the load balancer. */
export function kubectl(stack, token, ...args) {
  const { tools, folder } = stack.rehearsal;
  const authority = join(folder, 'cluster-ca.crt');
  writeFileSync(
    authority,
    Buffer.from(/certificate-authority-data (\S+)/.exec(stack.output('ConfigureKubectl'))[1], 'base64'),
  );
  const connection = [`--server=${stack.output('Server')}`, `--certificate-authority=${authority}`, `--token=${token}`];
  return run([join(tools.kubernetes, 'kubectl'), ...connection, '--request-timeout=20s', ...args], {
    env: { HOME: folder },
  });
}

export async function whoami(stack, token, ...args) {
  return JSON.parse(await kubectl(stack, token, 'auth', 'whoami', '--output=json', ...args)).status.userInfo;
}

/** kubectl as the admin role, once the load balancer has a healthy target. */
export async function admin(stack, ...args) {
  const { loadBalancers } = stack.rehearsal;
  const [group] = loadBalancers.groups.keys();
  await until('a healthy target', async () => Object.values(await loadBalancers.health(group)).includes(true));
  return kubectl(stack, await tokenFor(stack.rehearsal, stack.output('AdminRoleArn')), ...args);
}

/** The key of the object that the masters' revision has for a path. */
export async function objectOf(stack, path) {
  const { s3 } = stack.rehearsal;
  const bucket = [...stack.resources.values()].find(({ type }) => type === 'AWS::S3::Bucket').ref;
  const [revision] = await s3.list(bucket, 'v1/nodes/masters/revisions/');
  const rows = (await s3.get(bucket, revision)).toString().split('\n');
  return rows.find((row) => row.endsWith(` ${path}`)).split(' ')[4];
}
