/** What the store tells of how workers join. Their stacks may be others than the one that is being deployed. */
import { posix } from 'node:path';
import { PATHS, TOKEN_SECRET_NAME, WORKER_KUBECONFIGS } from '../protocol/conventions';
import type { RollGuardProperties } from '../protocol/resources';
import { WorkerJoin } from '../spec/options';
import { parseRevision } from '../store/index-format';
import { folders } from '../store/keys';
import type { Store } from '../store/store';
import { StoredRevision } from './stored-revision';

/** Of the workers' revisions that a stack has. A stack lets go of one only after its workers have been replaced. */
export async function joinsInUse(store: Store): Promise<WorkerJoin[]> {
  const joins: WorkerJoin[] = [];
  const held = (await store.folders(folders.holders)).map((folder) => posix.basename(folder));
  const owners = (await store.folders(folders.nodes)).filter((folder) => /^workers(\.|$)/.test(posix.basename(folder)));
  const revisions = (await Promise.all(owners.map((folder) => store.list(`${folder}revisions/`)))).flat();
  for (const key of revisions.filter((one) => held.includes(posix.basename(one)))) {
    const index = await store.get(key);
    if (!index) continue;
    const isIam = parseRevision(index.toString()).has(WORKER_KUBECONFIGS.iam);
    joins.push(isIam ? WorkerJoin.IAM : WorkerJoin.TOKEN);
  }
  return joins;
}

export async function joinsAdmitted(properties: RollGuardProperties, store: Store): Promise<readonly WorkerJoin[]> {
  if (properties.WorkerJoins) return properties.WorkerJoins;
  // Version 0.1.0 has no such property. Its masters admit one way, and hold the token's Secret if that is `token`.
  const revision = await StoredRevision.open(store, properties.Revision);
  const objects = await revision.read(PATHS.objects);
  return [objects?.includes(TOKEN_SECRET_NAME) ? WorkerJoin.TOKEN : WorkerJoin.IAM];
}
