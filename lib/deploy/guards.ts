import { companionRefusals, isEtcdUpgrade, JUDGED_FILES, shapeChanges } from '../checks/changes';
import { encryptionRefusals } from '../checks/encryption-changes';
import { issuerRefusals, workerJoinRefusals } from '../checks/login-changes';
import { RESOURCE_TYPES, type RollGuardProperties, type Shape } from '../protocol/resources';
import type { Store } from '../store/store';
import type { Request } from './custom-resource';
import type { Services } from './services';
import { StoredRevision } from './stored-revision';
import { joinsAdmitted, joinsInUse, tokensInUse } from './worker-joins';

/** Fails an update that would lose data or logins, before it reaches a master. */
export async function guard(request: Request, services: Services): Promise<void> {
  const [before, after]: unknown[] = [request.OldResourceProperties, request.ResourceProperties];
  if (!before) return;
  // A rollback arrives as an update, and looks like a downgrade.
  if ((await services.fleet.stackStatus(request.StackId)).includes('ROLLBACK')) return;

  if (request.ResourceType === RESOURCE_TYPES.shapeGuard) refuse(shapeChanges(before as Shape, after as Shape).refused);
  else await guardRoll(before as RollGuardProperties, after as RollGuardProperties, services);
}

function refuse(refusals: string[]): void {
  if (refusals.length > 0) throw new Error(`Refused; no master was touched. ${refusals.join(' ')}`);
}

async function guardRoll(before: RollGuardProperties, after: RollGuardProperties, { store }: Services) {
  refuse(await joinRefusals(before, after, store));
  refuse(await tokenRefusals(before, after, store));
  if (before.Revision !== after.Revision) refuse(await revisionRefusals(before, after, store));
}

/**
 * Refuses to lock out the workers that run. This is judged even if the revision stays, because the IAM workers' mapping
 * is a live file.
 */
async function joinRefusals(before: RollGuardProperties, after: RollGuardProperties, store: Store) {
  const [old, next] = await Promise.all([joinsAdmitted(before, store), joinsAdmitted(after, store)]);
  if (old.every((join) => next.includes(join))) return [];
  // Workers that are locked out already lose nothing.
  const working = (await joinsInUse(store)).filter((join) => old.includes(join));
  return workerJoinRefusals(working, next);
}

async function tokenRefusals(before: RollGuardProperties, after: RollGuardProperties, store: Store) {
  const dropped = before.JoinTokens?.filter((id) => !after.JoinTokens?.includes(id)) ?? [];
  if (dropped.length === 0 || !(await tokensInUse(store)).some((id) => dropped.includes(id))) return [];
  return ['A group of workers still joins with the old bootstrap token. Deploy its stack before dropOld.'];
}

async function revisionRefusals(before: RollGuardProperties, after: RollGuardProperties, store: Store) {
  const open = ({ Revision }: RollGuardProperties) => StoredRevision.open(store, Revision);
  const [old, next] = await Promise.all([open(before), open(after)]);
  const both = (path: string) => Promise.all([old.document(path), next.document(path)]);
  const refusals = [
    ...encryptionRefusals(...(await both(JUDGED_FILES.encryption)), after.RetiredKeys),
    ...issuerRefusals(...(await both(JUDGED_FILES.apiServer))),
  ];

  if (isEtcdUpgrade(before.EtcdVersion, after.EtcdVersion)) {
    const changed = old.pathsThatDifferFrom(next);
    refusals.push(...companionRefusals(before.Machine === after.Machine ? changed : ['the machine', ...changed]));
  }
  return refusals;
}
