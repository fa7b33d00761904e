import { describe } from '../aws/errors';
import { companionRefusals, encryptionRefusals, isEtcdUpgrade, shapeChanges } from '../checks/changes';
import { bytes, documentOf } from '../plan/content';
import { PATHS } from '../plan/conventions';
import { RESOURCE_TYPES, type RollGuardProperties, type Shape } from '../plan/resources';
import { takeBackup } from '../store/backups';
import { parseRevision } from '../store/index-format';
import { keys } from '../store/keys';
import type { Store } from '../store/store';
import type { Request } from './custom-resource';
import type { Services } from './services';

const BACKUP_SECONDS = 600;
const REPAIR_BACKUP_SECONDS = 60;
const WAY_OUT = 'Wait for it to heal, or set masters.allowDegradedRoll if this deploy is the repair.';

/** Fails an update that would lose data or quorum before it reaches a master, and takes a backup before a roll. */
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

async function guardRoll(before: RollGuardProperties, after: RollGuardProperties, { store, fleet }: Services) {
  if (before.LaunchTemplateVersions.join() === after.LaunchTemplateVersions.join()) return;
  const healthy = await fleet.healthyTargets(after.TargetGroupArn);
  const down = after.Addresses.filter((address) => !healthy.includes(address));
  // A single master has no quorum to lose.
  const isRepair = after.AllowDegraded === 'true' || (after.Addresses.length === 1 && down.length === 1);

  const refusals = await revisionRefusals(before, after, store);
  if (down.length > 0 && !isRepair)
    refusals.push(`The master at ${down.join(' and ')} is down, so a roll could cost quorum. ${WAY_OUT}`);
  refuse(refusals);

  // A repair goes on without one, because it may be what brings etcd back.
  await takeBackup(store, 'roll', isRepair ? REPAIR_BACKUP_SECONDS : BACKUP_SECONDS).catch((error: unknown) => {
    if (isRepair) console.warn(describe(error));
    else refuse([`${describe(error)}.`, WAY_OUT]);
  });
}

async function revisionRefusals(before: RollGuardProperties, after: RollGuardProperties, store: Store) {
  const [old, next] = await Promise.all([filesOf(store, before.Revision), filesOf(store, after.Revision)]);
  const configurations = [old, next].map(async (files) =>
    documentOf(bytes((await store.get(files.get(PATHS.encryption)?.key ?? '')) ?? '')),
  );
  const refusals = encryptionRefusals(await configurations[0], await configurations[1], after.RetiredKeys);

  if (isEtcdUpgrade(before.EtcdVersion, after.EtcdVersion)) {
    const paths = new Set([...old.keys(), ...next.keys()]);
    const changed = [...paths].filter((path) => old.get(path)?.sha256 !== next.get(path)?.sha256);
    refusals.push(...companionRefusals(before.Machine === after.Machine ? changed : ['the machine', ...changed]));
  }
  return refusals;
}

async function filesOf(store: Store, digest: string) {
  const index = await store.get(keys.revision('masters', digest));
  if (!index) throw new Error(`The store has no revision ${digest}`);
  return parseRevision(index.toString());
}
