/** How the deployed workers join, and how the masters admit them. */
import { PATHS, TOKEN_SECRET_NAME, WORKER_KUBECONFIGS } from '../protocol/conventions';
import type { RollGuardProperties } from '../protocol/resources';
import { selectStrings } from '../spec/data';
import { WorkerJoin } from '../spec/options';
import type { Store } from '../store/store';
import { StoredRevision } from './stored-revision';
import { heldWorkerRevisions } from './worker-revisions';

export async function joinsInUse(store: Store): Promise<WorkerJoin[]> {
  const revisions = await heldWorkerRevisions(store);
  return revisions.map((revision) => (revision.has(WORKER_KUBECONFIGS.iam) ? WorkerJoin.IAM : WorkerJoin.TOKEN));
}

/** The IDs of the bootstrap tokens that new workers would join with. */
export async function tokensInUse(store: Store): Promise<string[]> {
  const revisions = await heldWorkerRevisions(store);
  const kubeconfigs = await Promise.all(revisions.map((revision) => revision.document(WORKER_KUBECONFIGS.token)));
  return selectStrings(kubeconfigs, '*.users.*.user.token').map((token) => token.replace(/\..*/, ''));
}

export async function joinsAdmitted(properties: RollGuardProperties, store: Store): Promise<readonly WorkerJoin[]> {
  if (properties.WorkerJoins) return properties.WorkerJoins;
  // Version 0.1.0 has no such property. Its masters admit one way, and hold the token's Secret if that is `token`.
  const revision = await StoredRevision.open(store, properties.Revision);
  const objects = await revision.read(PATHS.objects);
  return [objects?.includes(TOKEN_SECRET_NAME) ? WorkerJoin.TOKEN : WorkerJoin.IAM];
}
