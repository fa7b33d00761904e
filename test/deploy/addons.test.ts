/** What the handler does where no master answers. test/boot/long/addons.test.ts has it with masters. */
import { placeholder } from '../../lib/spec/placeholders';
import { AddonResource } from '../support/addon-resources';
import { skipPauses } from '../support/clock';
import { master } from '../support/publishing';
import { services } from '../support/services';

const MAP = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };

function account(status) {
  const aws = services({ stackStatus: async () => aws.status });
  return Object.assign(aws, { status, orders: () => JSON.parse(aws.store.objects.get('v1/orders/addons.json')) });
}

beforeEach(() => void skipPauses());

test('a deploy fails, and leaves no order that a master could carry out later', async () => {
  const aws = account('UPDATE_IN_PROGRESS');
  await expect(new AddonResource(aws, 'a').put(MAP)).rejects.toThrow(
    'The add-on a was not applied: no master has taken it up',
  );
  expect(aws.orders().a).toMatchObject({ holders: [], isUndo: true });
  expect(await aws.store.list('v1/private/holders/')).toEqual([]);
});

test('what the masters keep waiting for fails a deploy, and a removal, with their reason', async () => {
  const aws = account('UPDATE_ROLLBACK_IN_PROGRESS');
  const addon = new AddonResource(aws, 'a');
  await addon.put(MAP);
  aws.status = 'UPDATE_IN_PROGRESS';
  const said = { time: new Date(), state: 'applying', detail: 'no such kind' };
  aws.store.getStart = async () => Buffer.from(JSON.stringify({ ...said, order: aws.orders().a.id }));
  await expect(addon.put({ ...MAP, kind: 'Thing' })).rejects.toThrow('The add-on a was not applied: no such kind');
  await expect(addon.delete()).rejects.toThrow('What has left the add-on a is not deleted yet: no such kind');
});

test('a rollback does not fail, and twenty add-ons at once lose no order', async () => {
  const aws = account('UPDATE_ROLLBACK_IN_PROGRESS');
  const addons = Array.from({ length: 20 }, (_, index) => new AddonResource(aws, `a${index}`));
  await Promise.all(addons.map((addon) => addon.put(MAP)));
  expect(addons.map(({ name }) => aws.orders()[name].revision)).toEqual(addons.map(({ id }) => id));
});

test.each(['DELETE_IN_PROGRESS', 'ROLLBACK_IN_PROGRESS'])(
  "in %s, the cluster's own stack removes no object",
  async (status) => {
    const aws = account('UPDATE_ROLLBACK_IN_PROGRESS');
    const addon = new AddonResource(aws, 'a', { GoesWithCluster: 'true' });
    await addon.put(MAP);
    aws.status = status;
    await addon.delete();
    expect(aws.orders().a.holders).toHaveLength(1);
  },
);

test('the revision of a call that died is dropped by the deletion that follows it', async () => {
  const aws = account('UPDATE_ROLLBACK_IN_PROGRESS');
  const addon = new AddonResource(aws, 'a');
  await addon.put(MAP);
  await addon.delete('never-created');
  expect(aws.orders().a).toMatchObject({ holders: [], isUndo: true });
});

test.each([
  ['0.1.0 drops the orders that a failed try has left', 'addons', []],
  ['any later release keeps the orders', 'certificates', ['a']],
])('an upgrade from %s', async (_, set, left) => {
  const aws = account('UPDATE_ROLLBACK_IN_PROGRESS');
  await new AddonResource(aws, 'a').put(MAP);
  await aws.store.put(
    'v1/nodes/masters/revisions/running',
    Buffer.from(`live v1/nodes/masters/live/master-0/${set}\n`),
  );
  await master(aws).revision('Update', { PhysicalResourceId: 'running' });
  expect(Object.keys(aws.orders())).toEqual(left);
});

test("a revision with a webhook's certificate has the same digest each time", async () => {
  const addon = new AddonResource(account('UPDATE_ROLLBACK_IN_PROGRESS'), 'a');
  addon.addon = { leaves: { hook: { authority: 'webhooks', usages: ['server'], commonName: 'hook' } } };
  const object = { ...MAP, data: { certificate: placeholder('leaf-certificate', 'hook') } };
  await addon.put(object);
  await addon.put(object);
  expect(addon.replaced).toEqual([]);
});

test('an add-on cannot ask for a key of the cluster', async () => {
  const addon = new AddonResource(account('UPDATE_IN_PROGRESS'), 'a');
  addon.addon = { leaves: { admin: { authority: 'cluster', usages: ['client'], commonName: 'admin' } } };
  await expect(addon.put(MAP)).rejects.toThrow('The seed for addons is refused');
});
