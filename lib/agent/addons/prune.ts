/** Deletes the objects that have left an add-on. */
import { staysOnRemoval } from '../../protocol/addons';
import { applyObject, kubernetes } from '../api';
import { unless } from '../http';
import { Discovery, identityOf, type Located, titleOf } from './discovery';
import type { Entry } from './inventory';
import { isOurs, type LiveObject, mayBeAnothers } from './managers';
import { NotYet } from './outcomes';
import { short, type Task } from './task';

export async function prune(task: Task): Promise<void> {
  const { api, name, order, inventories } = task;
  const held = order.holders.map(({ revision }) => short(revision));
  const entries = (await inventories.get(name)).objects.map((entry) => ({
    ...entry,
    revisions: entry.revisions.filter((revision) => held.includes(revision)),
  }));
  const isWanted = ({ revisions }: Entry) => revisions.length > 0;
  // Our inventory is written before the others are read. If two add-ons drop one object at once, at least one of them
  // then sees that nobody has it.
  await inventories.update(name, { objects: entries });
  if (entries.every(isWanted)) return;

  const wanted = new Set((await inventories.besides(name)).filter(isWanted).map(identityOf));
  const discovery = new Discovery(api);
  const lingering: Entry[] = [];
  for (const entry of entries.filter((one) => !isWanted(one) && !wanted.has(identityOf(one))).reverse()) {
    const located = await discovery.locateInAnyVersion(entry);
    const isDone = await (located && remove(task, entry, located))?.catch((cause: unknown) => {
      throw new Error(titleOf(entry), { cause });
    });
    if (isDone === false) lingering.push(entry);
  }
  await inventories.update(name, { objects: entries.filter((one) => isWanted(one) || lingering.includes(one)) });
  // The deploy waits for finalizers, because a controller may need its IAM role to finish, and CloudFormation deletes
  // that role next.
  if (lingering[0]) throw new NotYet(`${titleOf(lingering[0])} is being deleted, and waits for its finalizers`);
}

/** Deletes one object, or gives up our fields of it. Says whether the object needs nothing more. */
async function remove({ api, order }: Task, { origin }: Entry, { head, path }: Located): Promise<boolean> {
  const read = () => kubernetes<LiveObject>(api, path).catch(unless(404));
  const live = await read();
  if (!live || (order.isUndo && origin !== 'created')) return true;
  const { uid, annotations } = live.metadata;
  const isMadeAnew = !isOurs(live) && mayBeAnothers(live);
  if (isMadeAnew || staysOnRemoval(head.kind, annotations)) return true;

  if (origin === 'borrowed') {
    const { apiVersion, kind, ...metadata } = head;
    // Applying an object with no fields removes those that we own. If the object is not valid without them, they stay.
    await applyObject(api, path, JSON.stringify({ apiVersion, kind, metadata })).catch(unless(422));
    return true;
  }
  await kubernetes(api, path, 'DELETE', { propagationPolicy: 'Background', preconditions: { uid } }).catch(unless(404));
  // The UIDs are compared, because a controller may create another object of the same name.
  return (await read())?.metadata.uid !== uid;
}
