/** A revision is published before the rollout, which may yet refuse it. Running masters must not notice. */
import { handle } from '../../lib/deploy/resources';
import { writeSeed } from '../../lib/protocol/written-seed';
import { liveSetsOf, parseLiveSet } from '../../lib/store/index-format';
import { master, slotOf, text } from '../support/publishing';
import { services } from '../support/services';

const WITHOUT = { cloudController: { enabled: false } };
const MAPPING = { authentication: { mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }] } };
const liveSets = ({ store }) => new Map([...store.objects].filter(([key]) => key.includes('/live/')));

async function deployed(cluster) {
  const aws = services();
  const digest = await master(aws, cluster).revision();
  await master(aws, cluster).live();
  const publish = (next) => master(aws, next).revision('Update', { PhysicalResourceId: digest });
  return { aws, publish, before: liveSets(aws) };
}

test('publishing writes no set that the running revision reads', async () => {
  const { aws, publish, before } = await deployed(WITHOUT);
  await publish({
    ...WITHOUT,
    ...MAPPING,
    endpoint: { extraNames: ['a.example.com'] },
    apiServer: { flags: { v: '2' } },
  });
  expect(liveSets(aws)).toEqual(before);
});

test('a certificate that is new with a revision comes in a set of its own, and is kept afterwards', async () => {
  const { aws, publish, before } = await deployed(WITHOUT);
  const sets = liveSetsOf(text(aws, `v1/nodes/masters/revisions/${await publish({})}`));
  const [spare, ...others] = sets.filter((key) => !before.has(key));
  expect(others).toEqual([]);
  // The seeder takes a path from the first set that has it.
  expect(sets.filter((key) => key.endsWith('/certificates'))).toEqual([
    expect.stringMatching(/-0\/certificates$/),
    spare,
  ]);
  expect(new Map([...liveSets(aws)].filter(([key]) => key !== spare))).toEqual(before);
  expect(parseLiveSet(text(aws, spare)).map(({ path }) => path)).toContain(
    '/etc/kubernetes/pki/cloud-controller-manager/client.crt',
  );

  await master(aws).live();
  expect(text(aws, 'v1/nodes/masters/live/master-0/certificates')).toBe(text(aws, spare));
});

test('mappings that come back into use are written again, not taken as they were left', async () => {
  const { aws } = await deployed(MAPPING);
  const webhook = { authentication: { webhook: { url: 'https://login.example.com' } } };
  const PhysicalResourceId = await master(aws, webhook).revision();
  await master(aws).revision('Update', { PhysicalResourceId });
  const [{ bytes }] = parseLiveSet(text(aws, 'v1/nodes/masters/live/master-0/iam-mappings'));
  expect(String(bytes)).not.toContain('role/Ops');
});

test("a worker's base changes with every file but the agent's own", async () => {
  const aws = services();
  const baseWith = async (changed) => {
    const paths = [
      '/opt/kubeseed/agent.js',
      '/etc/systemd/system/kubeseed-lifecycle.service',
      '/var/lib/kubelet/config.yaml',
    ];
    const files = paths.map((path) => ({
      path,
      mode: '0600',
      uid: 0,
      gid: 0,
      content: { kind: 'text', text: String(changed.test(path)) },
    }));
    aws.outside.set('s3://seed', writeSeed({ kind: 'workers', files, leaves: {}, units: [] }));
    const request = { RequestType: 'Create', ResourceType: 'Custom::KubeseedRevision', LogicalResourceId: 'Revision' };
    return (await handle({ ...request, ResourceProperties: { Seed: 's3://seed', Slot: 'a', Values: {} } }, aws)).Data
      .Base;
  };
  expect(await baseWith(/kubeseed/)).toBe(await baseWith(/none/));
  expect(await baseWith(/kubelet/)).not.toBe(await baseWith(/none/));
});

test('a seed of a later protocol is refused, and so is an agent that is not the one that synth saw', async () => {
  const seed = (more) => slotOf(services(), writeSeed({ kind: 'workers', files: [], leaves: {}, units: [], ...more }));
  await expect(seed({ protocol: 2 }).revision()).rejects.toThrow('Deploy that one first');
  const files = [{ path: '/a', mode: '0644', uid: 0, gid: 0, content: { kind: 'agent', sha256: '0'.repeat(64) } }];
  await expect(seed({ files }).revision()).rejects.toMatchObject({
    cause: { message: expect.stringContaining('is not the agent') },
  });
});
