/** What the store tells of the workers. Their stacks may be others than the one that is being deployed. */
import { posix } from 'node:path';
import { folders } from '../store/keys';
import type { Store } from '../store/store';
import { StoredRevision } from './stored-revision';

/** The workers' revisions that a stack has. A stack lets go of one only after its workers have been replaced. */
export async function heldWorkerRevisions(store: Store): Promise<StoredRevision[]> {
  // The objects are listed, and not their folders, because a versioned bucket may go on listing a folder in which all
  // objects are deleted.
  const held = (await store.list(folders.holders)).map((key) => posix.basename(posix.dirname(key)));
  const owners = (await store.folders(folders.nodes)).filter((folder) => /^workers(\.|$)/.test(posix.basename(folder)));
  const listed = (await Promise.all(owners.map((folder) => store.list(`${folder}revisions/`)))).flat();
  const revisions: StoredRevision[] = [];
  for (const key of listed.filter((one) => held.includes(posix.basename(one)))) {
    const index = await store.get(key);
    if (index) revisions.push(new StoredRevision(store, index.toString()));
  }
  return revisions;
}
