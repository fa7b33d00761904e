/** A cluster that the release deployed is taken over by the current code. The tests run in order, on one cluster. */
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PATHS } from '../../lib/protocol/conventions';
import { builtPath } from '../../lib/spec/assets';
import { sha256 } from '../../lib/store/digest';
import { releasedBundles } from '../../scripts/release';
import { admin, deployed, startRehearsal, synthesizeWith, tokenFor, until, whoami, writeCluster } from './lab';
import { EVERY_RIGHT, operator } from './operator';
import { BRIDGE, get } from './pods';

const CURRENT = { bundles: builtPath(''), agentPath: PATHS.agentScript };

let rehearsal, release, config, stack, backup;

beforeAll(async () => {
  release = { bundles: await releasedBundles(), agentPath: '/opt/kubeseed/agent.js' };
  rehearsal = await startRehearsal();
  // The release does not know this key.
  const endpoint = { drainTime: undefined };
  config = writeCluster(rehearsal, { workers: [{ name: 'general', min: 1, max: 2 }], files: [BRIDGE], endpoint });
});

afterAll(() => rehearsal?.stop());

/** `cdk deploy --all` of the one cluster.yaml, by the app of the release or of the current code. */
async function deployWith({ bundles }) {
  const assembly = await synthesizeWith(bundles, config);
  rehearsal.functions.ran.length = 0;
  return deployed(rehearsal, rehearsal.deploy(assembly));
}

const hashOf = (...path) => sha256(readFileSync(join(...path)));
const cliOf = ({ bundles }) => operator(rehearsal, EVERY_RIGHT, join(bundles, 'kubeseed.js'));
const secrets = async () => {
  const { items } = await get(stack, 'secrets');
  return Object.fromEntries(items.map(({ metadata, data }) => [metadata.name, atob(data.word)]));
};
const writeSecret = (name, word) => admin(stack, 'create', 'secret', 'generic', name, `--from-literal=word=${word}`);

const bindings = () => admin(stack, 'get', 'clusterrolebindings', '--output=name');
const oldBindingIsGone = () => until('the old binding to go', async () => !/kubelet-client$/m.test(await bindings()));

/** Whom a master's API server presents to kubelets once it has synced, and what the worker's kubelet answers. */
async function reachKubelet({ guest }) {
  await guest.run('systemctl', 'start', 'kubeseed-sync');
  const { subject } = new X509Certificate(readFileSync(guest.path(`${PATHS.pki}/apiserver-kubelet-client.crt`)));
  const [worker] = rehearsal.autoScaling.groups[1].instances;
  return [subject, await until('kubelet', () => admin(stack, 'get', `--raw=/api/v1/nodes/${worker.id}/proxy/healthz`))];
}
const KUBELET_REACHED = ['O=kubeseed:kubelet-clients\nCN=kube-apiserver-kubelet-client', 'ok'];

function expectAgentsOf({ bundles, agentPath }) {
  const agent = hashOf(bundles, 'agent.js');
  expect(rehearsal.ec2.instances.map(({ guest }) => hashOf(guest.path(agentPath)))).toEqual([agent, agent]);
}

const hashesOf = (files) => [...new Set(files.map((file) => hashOf(file)))];

describe('the release', () => {
  beforeAll(async () => {
    stack = await deployWith(release);
  });

  test('deploys a master and a worker, with its own handler and agent', () => {
    expect(hashesOf(rehearsal.functions.ran)).toEqual([hashOf(release.bundles, 'deploy/index.js')]);
    expectAgentsOf(release);
  });

  test('backs up a Secret', async () => {
    await writeSecret('early', 'kept');
    ({ backup } = await cliOf(release).json('backup', 'take'));
    await writeSecret('late', 'lost');
    expect(backup.reason).toBe('request');
  });

  test('is told by the current diff that every node will be replaced', async () => {
    const { nodes, unknown, refused } = await cliOf(CURRENT).json('diff', '--deployed', config);
    expect({ verdicts: nodes.map(({ verdict }) => verdict), unknown, refused }).toEqual({
      verdicts: ['replaced', 'replaced'],
      unknown: [expect.stringContaining('an earlier cdk-kubeseed deployed it')],
      refused: [],
    });
  });
});

describe('the current code, deployed over it', () => {
  /** The physical IDs of what holds the cluster's data and addresses. */
  const lasting = () =>
    [...stack.resources.values()]
      .filter(({ type }) => /::(Bucket|Key|Volume|NetworkInterface|LoadBalancer)$/.test(type))
      .map(({ ref }) => ref);
  let before, byOldMaster;

  beforeAll(async () => {
    before = lasting();
    // The old master's last moment. Its live files are still the release's.
    const shutDown = rehearsal.ec2.shutDown.bind(rehearsal.ec2);
    jest.spyOn(rehearsal.ec2, 'shutDown').mockImplementationOnce(async (master) => {
      byOldMaster = await reachKubelet(master);
      await shutDown(master);
    });
    await deployWith(CURRENT);
  }, 600_000);

  test('adopts the objects that the release applied', async () => {
    const { data } = await get(stack, 'configmap', 'kubeseed-addon-kube-proxy', '--namespace=kube-system');
    expect(JSON.parse(data.objects)).toContainEqual(expect.objectContaining({ kind: 'DaemonSet' }));
    expect(new Set(JSON.parse(data.objects).map(({ origin }) => origin))).toEqual(new Set(['adopted']));
  });

  test('updates both stacks, and keeps the store, the key, the volume and the addresses', () => {
    expect([...rehearsal.stacks.values()].map((one) => one.statusOf())).toEqual(['UPDATE_COMPLETE', 'UPDATE_COMPLETE']);
    expect(before).toHaveLength(5);
    expect(lasting()).toEqual(before);
  });

  test('runs in every function and on every node', async () => {
    const handler = hashOf(CURRENT.bundles, 'deploy/index.js');
    const deployedFiles = [...rehearsal.functions.deployed.values()].map(({ code }) => join(code, 'index.js'));
    expect(hashesOf(deployedFiles)).toEqual([handler]);
    await rehearsal.functions.runSchedules();
    expect(hashesOf(rehearsal.functions.ran)).toContain(handler);
    expectAgentsOf(CURRENT);
  });

  test('lets the admin role log in and read the Secrets', async () => {
    expect(await secrets()).toEqual({ early: 'kept', late: 'lost' });
    const { groups } = await whoami(stack, await tokenFor(rehearsal, stack.output('AdminRoleArn')));
    expect(groups).toContain('system:authenticated');
    expect(await admin(stack, 'auth', 'can-i', '*', '*')).toBe('yes\n');
  });

  test('has a worker that is Ready', async () => {
    const [worker] = rehearsal.autoScaling.groups[1].instances;
    await admin(stack, 'wait', '--for=condition=Ready', '--timeout=60s', `node/${worker.id}`);
    expect((await get(stack, 'node', worker.id)).metadata.labels['node.kubernetes.io/group']).toBe('general');
  });

  test('reaches kubelets throughout, and ends the binding that a session could take', async () => {
    expect(byOldMaster).toEqual(['CN=kube-apiserver-kubelet-client', 'ok']);
    await oldBindingIsGone();
    expect(await reachKubelet(rehearsal.autoScaling.groups[0].instances[0])).toEqual(KUBELET_REACHED);
  });

  test("restores the release's backup", async () => {
    expect(await cliOf(CURRENT).run('restore', backup.id, '--yes')).toMatchObject({ status: 0 });
    expect(await until('the login', secrets)).toEqual({ early: 'kept' });
    await oldBindingIsGone();
  });

  test('was refused nothing by a policy, old or new', () => {
    expect(rehearsal.iam.refused).toEqual([]);
  });
});
