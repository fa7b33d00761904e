/**
 * The roles of worker groups that have their own. Such a group may be in any stack, so it registers its role in the store,
 * and whoever writes the authenticator's mappings adds the roles that are registered then.
 */
import { bytes, bytesOf, documentOf } from '../protocol/content';
import { MAPPINGS_SET, NODE_IDENTITY } from '../protocol/iam-login';
import type { WorkerRoleProperties } from '../protocol/resources';
import { withoutRolePath } from '../spec/values';
import { sha256 } from '../store/digest';
import { formatLiveSet, type LiveFile, parseLiveSet } from '../store/index-format';
import { folders, keys } from '../store/keys';
import { getJson, putJson, type Store } from '../store/store';
import type { Request } from './custom-resource';
import { holderOf } from './holders';

interface Configuration {
  readonly server: { readonly mapRoles: readonly { readonly roleARN: string; readonly username: string }[] };
}

/**
 * This comment starts a file to which roles were added. It tells those roles from the ones of the control plane's
 * stack.
 */
const HEADING = /^# The last (\d+) of mapRoles are the roles of worker groups\.\n/;
const headingFor = (count: number) => `# The last ${count} of mapRoles are the roles of worker groups.\n`;

/** The groups of a stack register side by side, and one that loses a race mostly finds its work done. */
const ATTEMPTS = 10;

/**
 * Registers a role, and gives back the resource's physical ID. A new role has another ID, so CloudFormation deletes the
 * old one only after its nodes have gone.
 */
export async function admitWorkerRole(store: Store, request: Request): Promise<string> {
  const { Group, RoleArn } = request.ResourceProperties as unknown as WorkerRoleProperties;
  const id = sha256(`${holderOf(request)} ${RoleArn}`);
  await putJson(store, keys.workerRole(id), { Group, RoleArn: withoutRolePath(RoleArn) });
  try {
    await refreshMappings(store);
  } catch (error) {
    // CloudFormation will not know this ID, and a role that clashes would fail the control plane's next deploy too.
    if (id !== request.PhysicalResourceId) await dismissWorkerRole(store, id);
    throw error;
  }
  return id;
}

export async function dismissWorkerRole(store: Store, id: string): Promise<void> {
  await store.delete(keys.workerRole(id));
  await refreshMappings(store);
}

/** The files of a set of mappings, with exactly the roles that are registered now. */
export async function withWorkerRoles(files: LiveFile[], store: Store): Promise<LiveFile[]> {
  const entries = (await store.list(folders.workerRoles)).map((key) => getJson<WorkerRoleProperties>(store, key));
  const roles = (await Promise.all(entries)).filter((role) => role !== undefined);
  return files.map((file) => ({ ...file, bytes: withRoles(file.bytes, roles) }));
}

async function refreshMappings(store: Store): Promise<void> {
  const live = await Promise.all(['masters', 'apiServers'].map((kind) => store.list(`${folders.nodes}${kind}/live/`)));
  for (const key of live.flat().filter((one) => one.endsWith(`/${MAPPINGS_SET}`))) await refreshSet(store, key);
}

async function refreshSet(store: Store, key: string): Promise<void> {
  const refreshed = async (stored: Buffer) => {
    const body = Buffer.from(formatLiveSet(await withWorkerRoles(parseLiveSet(stored.toString()), store)));
    return body.equals(stored) ? undefined : body;
  };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const stored = await store.get(key);
    if (!stored || !(await refreshed(stored)) || (await store.update(key, refreshed))) return;
  }
  throw new Error(`Something else keeps writing ${key}. Stop it, and deploy again.`);
}

function withRoles(file: Buffer, roles: WorkerRoleProperties[]): Buffer {
  const addedBefore = Number(HEADING.exec(file.toString())?.[1] ?? 0);
  if (addedBefore === 0 && roles.length === 0) return file;
  const configuration = documentOf(bytes(file)) as Configuration;
  const { mapRoles: all } = configuration.server;
  const own = all.slice(0, all.length - addedBefore);

  const added = new Set<string>();
  for (const { Group, RoleArn } of roles) {
    const mapped = own.find(({ roleARN }) => roleARN.toLowerCase() === RoleArn.toLowerCase());
    if (!mapped) added.add(RoleArn);
    else if (mapped.username !== NODE_IDENTITY.username)
      throw new Error(
        `${RoleArn} is the role of the workers ${Group}, but is mapped to ${mapped.username} too. Keep one.`,
      );
  }
  const mapRoles = [...own, ...[...added].sort().map((roleARN) => ({ roleARN, ...structuredClone(NODE_IDENTITY) }))];
  const body = bytesOf({
    kind: 'yaml',
    documents: [{ ...configuration, server: { ...configuration.server, mapRoles } }],
  });
  return added.size > 0 ? Buffer.concat([Buffer.from(headingFor(added.size)), body]) : body;
}
