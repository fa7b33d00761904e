/** Applies the objects of an add-on, server-side. */
import { parse } from 'yaml';
import { retry } from '../../aws/retry';
import type { ApiAccess } from '../../protocol/agent-config';
import { required } from '../../required';
import { applyObject, FIELD_MANAGER, kubernetes } from '../api';
import { unless } from '../http';
import { Discovery, identityOf, type Located, titleOf } from './discovery';
import type { Entry, Origin } from './inventory';
import { isOurs, type LiveObject, mayBeAnothers } from './managers';
import { awaited, NotYet } from './outcomes';
import { short, type Task } from './task';

/** The API server learns of a changed definition or of a namespace's new labels a moment after it has stored them. */
const SECOND_TRY_MS = [2000];

interface Served extends Located {
  readonly document: string;
}

/**
 * Applies each object that can be applied. One that has to wait does not hold up the others, since what it waits for
 * may be among them.
 */
export async function applyObjects(task: Task): Promise<void> {
  const { api, revision } = task;
  const { objects, namespace } = revision.description;
  if (namespace) await createNamespace(api, namespace);

  const [discovery, documents] = [new Discovery(api), await revision.documents()];
  const delays: unknown[] = [];
  const served: Served[] = [];
  for (const [index, head] of objects.entries()) {
    const located = await discovery.locate(head);
    if (located) served.push({ ...located, document: required(documents[index], `The YAML of ${titleOf(head)}`) });
    else delays.push(new NotYet(`${titleOf(head)}: the API has no ${head.kind} in ${head.apiVersion}`));
  }

  await enter(task, served);
  for (const { head, path, document } of served) {
    const apply = () => applyObject(api, path, document);
    await retry(SECOND_TRY_MS, (error) => !awaited(error), apply).catch((cause: unknown) => {
      const error = new Error(titleOf(head), { cause });
      if (!awaited(error) || awaited(error) === 'service') throw error;
      delays.push(error);
    });
  }
  if (delays.length > 0) throw delays[0];
}

async function createNamespace(api: ApiAccess, name: string): Promise<void> {
  const path = `/api/v1/namespaces?fieldManager=${FIELD_MANAGER}`;
  await kubernetes(api, path, 'POST', { metadata: { name } }).catch(unless(409));
}

/** The inventory is written first, so that no object is forgotten if the master dies. */
async function enter({ api, name, order, inventories }: Task, objects: readonly Served[]): Promise<void> {
  const byIdentity = (entries: readonly Entry[]) => new Map(entries.map((one) => [identityOf(one), one]));
  const entries = byIdentity((await inventories.get(name)).objects);
  const others = byIdentity(await inventories.besides(name));
  for (const object of objects) {
    const { head } = object;
    const id = identityOf(head);
    const origin = (entries.get(id) ?? others.get(id))?.origin ?? (await originOf(api, object));
    const revisions = [...new Set([...(entries.get(id)?.revisions ?? []), short(order.revision)])];
    entries.set(id, { ...head, origin, revisions });
  }
  await inventories.update(name, { objects: [...entries.values()] });
}

/**
 * Finds out whether an object exists already, and whose it is. In doubt it counts as borrowed, since a borrowed object
 * is never deleted.
 */
async function originOf(api: ApiAccess, { path, document }: Served): Promise<Origin> {
  const live = await kubernetes<LiveObject>(api, path).catch(unless(404));
  if (!live) return 'created';
  const isApplied = live.metadata.managedFields ? isOurs(live) : hasOnlyName(document);
  return isApplied && !mayBeAnothers(live) ? 'adopted' : 'borrowed';
}

/**
 * Whether a document has nothing but a name. Such an object has no field that a manager could own, and cannot be meant
 * as a change of someone else's object.
 */
function hasOnlyName(document: string): boolean {
  const { metadata, ...others } = parse(document) as { metadata: object };
  return Object.keys({ ...metadata, ...others }).every((key) =>
    ['apiVersion', 'kind', 'name', 'namespace'].includes(key),
  );
}
