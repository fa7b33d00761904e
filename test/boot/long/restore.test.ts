import { existsSync } from 'node:fs';
import {
  admin,
  consoleSays,
  deploy,
  journal,
  killAndWipe,
  kubectl,
  masterGroups,
  refusesBlankStart,
  startRehearsal,
  synthesize,
  tokenFor,
  until,
  whoami,
} from '../lab';
import { operator } from '../operator';
import { allHealthy } from '../traffic';

let rehearsal, stack, groups, kubeseed, token, backup;

beforeAll(async () => {
  rehearsal = await startRehearsal();
  stack = await deploy(rehearsal, { masters: { count: 3 } });
  groups = masterGroups(rehearsal);
  kubeseed = operator(rehearsal);

  await admin(stack, 'create', 'secret', 'generic', 'note', '--from-literal=text=kept');
  await admin(stack, 'create', 'serviceaccount', 'robot');
  token = (await admin(stack, 'create', 'token', 'robot')).trim();
  ({ backup } = await kubeseed.json('backup', 'take'));
});

afterAll(() => rehearsal?.stop());

/** Every master has the Secret and no later one, and takes the old service-account token. */
async function expectBackedUpState(cluster, name, masters) {
  for (const { address } of masters) {
    const server = `--server=https://${address}:6443`;
    const template = '--output=go-template={{range .items}}{{.data.text | base64decode}}{{end}}';
    const secrets = async () =>
      kubectl(
        cluster,
        await tokenFor(rehearsal, cluster.output('AdminRoleArn'), name),
        server,
        'get',
        'secrets',
        template,
      );
    expect(await until('the API', secrets)).toBe('kept');
    expect((await whoami(cluster, token, server)).username).toBe('system:serviceaccount:default:robot');
  }
}

test('a running cluster of three goes back as one', async () => {
  await admin(stack, 'create', 'secret', 'generic', 'later', '--from-literal=text=undone');
  expect((await kubeseed.run('restore', backup.id, '--yes')).status).toBe(0);
  await expectBackedUpState(stack, 'demo', rehearsal.ec2.instances);
});

test('with all three volumes destroyed, a restore brings back the objects, Secrets and tokens', async () => {
  await Promise.all([0, 1, 2].map((slot) => killAndWipe(rehearsal, slot)));
  const masters = await Promise.all(groups.map((group) => group.launch()));
  // The last restore's order is still in the store, and must not bring them back unasked.
  for (const { guest } of masters) {
    await refusesBlankStart(guest);
    expect(existsSync(guest.path('/var/lib/etcd/data'))).toBe(false);
  }

  // Masters see the order to commit some seconds apart. The last must not join the others with its blank volume.
  const [{ guest: last }] = masters;
  const store = rehearsal.s3.store(stack.output('StoreBucket'));
  const answers = async () => (await store.list('v1/answers/')).filter((key) => key.endsWith('/master-0.json')).length;
  const earlier = await answers();
  const restore = kubeseed.run('restore', backup.id, '--yes');
  await until('the first master to prepare', async () => (await answers()) > earlier);
  await last.run('systemctl', 'stop', 'kubeseed-maintenance');
  await expectBackedUpState(stack, 'demo', masters.slice(1));
  expect(existsSync(last.path('/var/lib/etcd/data'))).toBe(false);
  expect(await journal(last, '--identifier=node')).toContain('a restore is about to bring its data');
  await last.run('systemctl', 'start', 'kubeseed-maintenance');

  expect(await restore).toMatchObject({ status: 0 });
  await expectBackedUpState(stack, 'demo', masters);
  for (const { guest } of masters) await consoleSays(guest, /the node is ready/);
  await allHealthy(rehearsal);
});

test('a volume that is wiped after a restore rejoins the restored cluster', async () => {
  await killAndWipe(rehearsal, 1);
  const master = await groups[1].launch();
  await consoleSays(master.guest, /the node is ready/, 200);
  await expectBackedUpState(stack, 'demo', [master]);
});

test('restoreFrom starts a new stack, of another name and network, from the old store', async () => {
  for (const group of groups) await rehearsal.ec2.terminate(group.instances.shift());
  const restoreFrom = { bucket: stack.output('StoreBucket'), backup: backup.id };
  const options = { name: 'heir', masters: { count: 3 }, network: { vpcCidr: '10.1.0.0/16' } };
  await rehearsal.deploy(synthesize(rehearsal, { ...options, restoreFrom }));
  const masters = [...rehearsal.ec2.instances];
  await expectBackedUpState(rehearsal.stack('kubeseed-heir'), 'heir', masters);

  await rehearsal.deploy(synthesize(rehearsal, options));
  expect(rehearsal.ec2.instances).toEqual(masters);
  expect(rehearsal.iam.refused).toEqual([]);
});
