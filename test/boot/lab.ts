import { App } from 'aws-cdk-lib';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { iamToken } from '../../lib/agent/iam-token';
import { addCluster } from '../../lib/constructs/app';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run, until } from '../../lib/rehearsal/processes';
import { Rehearsal } from '../../lib/rehearsal/rehearsal';
import { REGION, STS_URL } from '../../lib/rehearsal/site';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { installTools } from '../../lib/rehearsal/tools';
import { parseRevision } from '../../lib/store/index-format';

export { until };

export async function startRehearsal() {
  return Rehearsal.start(await installTools());
}

/** The options of a cluster that is set to the rehearsal's programs. */
export function clusterOptions(rehearsal, options = {}) {
  const substitutes = rehearsal.tools.optionsFor(options.kubernetesVersion);
  // kube-proxy is only worth its time where there are pods.
  const addons = {
    ...substitutes.addons,
    ...(!options.workers && { kubeProxy: { enabled: false } }),
    ...options.addons,
  };
  // Only a test that counts failed requests has a use for a drain.
  const endpoint = { drainTime: '0s', ...options.endpoint };
  return { name: 'demo', masters: { count: 1 }, ...substitutes, ...options, addons, endpoint };
}

/** Writes such a cluster's file, and gives back its path. */
export function writeCluster(rehearsal, options = {}, files = {}) {
  const folder = mkdtempSync(join(rehearsal.folder, 'project-'));
  const cluster = { bootTimeout: '8m', ...clusterOptions(rehearsal, options) };
  writeTree(folder, { ...files, 'cluster.yaml': stringify(cluster) });
  return join(folder, 'cluster.yaml');
}

/** Synthesizes the app from such a file. */
export function synthesize(rehearsal, options = {}, files = {}) {
  const config = writeCluster(rehearsal, options, files);
  const app = new App({ outdir: join(dirname(config), 'cdk.out'), context: { config } });
  addCluster(app);
  return app.synth().directory;
}

/** The same by the app of another build, given as the folder of its bundles. */
export async function synthesizeWith(bundles, config) {
  const assembly = mkdtempSync(join(dirname(config), 'cdk.out-'));
  const env = { CDK_OUTDIR: assembly, CDK_CONTEXT_JSON: JSON.stringify({ config }), CDK_VALIDATION: 'false' };
  await run([process.execPath, join(bundles, 'app.js')], { env });
  return assembly;
}

/** Waits for a deploy, and gives back the control plane's stack. If it fails, the error carries what the nodes logged. */
export async function deployed(rehearsal, deploy) {
  try {
    await deploy;
    return rehearsal.stack('kubeseed-demo');
  } catch (error) {
    const logs = rehearsal.ec2.instances.map(async ({ id, guest }) => {
      const said = guest.console.split('\n').filter((line) => line.includes('kubeseed:'));
      return [id, ...said.slice(-8), await journal(guest, '--lines=15').catch(String)].join('\n');
    });
    throw new Error([error.message, ...(await Promise.all(logs))].join('\n'), { cause: error });
  }
}

export function deploy(rehearsal, options, files) {
  return deployed(rehearsal, rehearsal.deploy(synthesize(rehearsal, options, files)));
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

/** For each run of a container that was restarted: the container's name, and the end of that run's log. */
export function crashes(guest) {
  const logs = guest.path('/var/log/pods');
  const runs = readdirSync(logs, { recursive: true }).filter((file) => /\/\d+\.log$/.test(file));
  const next = (file) => join(dirname(file), `${parseInt(basename(file)) + 1}.log`);
  const ending = (file) => readFileSync(join(logs, file), 'utf8').split('\n').slice(-6);
  return runs
    .filter((file) => runs.includes(next(file)))
    .map((file) => [`${basename(dirname(file))}:`, ...ending(file).map((line) => line.slice(0, 300))].join('\n'));
}

export function clusterAuthority(stack) {
  return Buffer.from(/certificate-authority-data (\S+)/.exec(stack.output('ConfigureKubectl'))[1], 'base64');
}

export function tokenFor(rehearsal, roleArn, clusterId = 'demo', session = 'laptop') {
  return iamToken(clusterId, { endpoint: STS_URL, region: REGION }, rehearsal.iam.assumeRole(roleArn, session));
}

/** The real kubectl, from outside the nodes and through the load balancer. */
export function kubectl(stack, token, ...args) {
  const { tools, folder } = stack.rehearsal;
  const authority = join(folder, 'cluster-ca.crt');
  writeFileSync(authority, clusterAuthority(stack));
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
export async function objectOf(rehearsal, path) {
  const { s3 } = rehearsal;
  const stack = rehearsal.stack('kubeseed-demo');
  const bucket = [...stack.resources.values()].find(({ type }) => type === 'AWS::S3::Bucket').ref;
  const [revision] = await s3.store(bucket).list('v1/nodes/masters/revisions/');
  return parseRevision((await s3.store(bucket).get(revision)).toString()).get(path).key;
}

/** By slot. They are created in any order, since each waits for its own slot's certificates. */
export function masterGroups(rehearsal) {
  return rehearsal.autoScaling.groups
    .filter(({ name }) => name.includes('MastersSlot'))
    .toSorted((a, b) => a.name.localeCompare(b.name));
}

/** Ends a master's instance, and erases its volume. */
export async function killAndWipe(rehearsal, slot) {
  const instance = masterGroups(rehearsal)[slot].instances.shift();
  const volume = [...rehearsal.ec2.volumes.values()].find(({ attachedTo }) => attachedTo === instance.id);
  await rehearsal.ec2.terminate(instance);
  await rehearsal.ec2.wipeVolume(volume);
}

/** Waits until a master says that it will not start on its blank volume. */
export async function refusesBlankStart(guest) {
  const said = () => journal(guest, '--identifier=node');
  await until('the refusal', async () => (await said()).includes('It will not start an empty cluster')).catch(
    async (cause) => {
      throw new Error(`${cause.message}:\n${(await said()).slice(-3000)}\n${guest.console.slice(-2000)}`, { cause });
    },
  );
}

/** An assembly's stacks, of which the first fails once all of its other resources are done. */
export function failingAtTheEnd(assembly) {
  const [first, ...others] = readAssembly(assembly);
  const { Resources } = first.template;
  const { ServiceToken, Bucket } = Object.values(Resources).find(
    ({ Type }) => Type === 'Custom::KubeseedRecord',
  ).Properties;
  Resources.Last = { Type: 'Custom::Unknown', Properties: { ServiceToken, Bucket }, DependsOn: Object.keys(Resources) };
  return [first, ...others];
}
