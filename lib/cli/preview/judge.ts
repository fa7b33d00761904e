import { companionRefusals, isEtcdUpgrade, JUDGED_FILES, shapeChanges } from '../../checks/changes';
import { encryptionRefusals } from '../../checks/encryption-changes';
import { issuerCautions, issuerRefusals, workerJoinRefusals } from '../../checks/login-changes';
import { WORKER_KUBECONFIGS } from '../../protocol/conventions';
import type { RotationWish } from '../../protocol/generations';
import { WorkerJoin } from '../../spec/options';
import { documentAt } from './files';
import { revisedPaths } from './groups';
import type { Change, Configuration, Preview } from './model';

type Judgement = Pick<Preview, 'refused' | 'irreversible' | 'cautions'>;

/** What the deploy's guards would make of the change, as far as can be told without the store. */
export function judge(before: Configuration, after: Configuration, masters: readonly Change[]): Judgement {
  if (!before.guards || !after.guards) return { refused: [], irreversible: [], cautions: [] };
  const [from, to] = [before.guards.shape, after.guards.shape];
  const { refused, irreversible } = shapeChanges(from, to);
  if (isEtcdUpgrade(from.EtcdVersion, to.EtcdVersion)) {
    const isNewMachine = masters.some(({ type, name }) => type === 'machine' && /^image$|instanceType$/i.test(name));
    refused.push(...companionRefusals([...(isNewMachine ? ['the machine'] : []), ...revisedPaths(masters)]));
  }

  const [old, next] = [before.groups[0]?.plan, after.groups[0]?.plan];
  if (!old || !next || old instanceof Error || next instanceof Error) return { refused, irreversible, cautions: [] };
  const both = (path: string) => [documentAt(old, path), documentAt(next, path)] as const;
  const [oldKeys, nextKeys] = both(JUDGED_FILES.encryption);
  // A plan has only the first generation of the generated key.
  const { encryptionKey } = JSON.parse(from.Rotation ?? '{}') as RotationWish;
  if (oldKeys && nextKeys && (encryptionKey?.generation ?? 1) === 1) {
    refused.push(...encryptionRefusals(oldKeys, nextKeys, after.guards.retiredKeys));
  } else if (revisedPaths(masters).includes(JUDGED_FILES.encryption)) {
    irreversible.push(
      'The encryption keys change. They are in Secrets Manager or the store, so only the deploy can tell whether one is dropped.',
    );
  }

  const apiServers = both(JUDGED_FILES.apiServer);
  refused.push(...issuerRefusals(...apiServers), ...workerJoinRefusals(joinsInUse(before), after.guards.workerJoins));
  return { refused, irreversible, cautions: [...issuerCautions(...apiServers), ...loggingCautions(before, after)] };
}

function loggingCautions({ options: before }: Configuration, { options: after }: Configuration): string[] {
  if (before instanceof Error || after instanceof Error || !before.logging || after.logging) return [];
  return [
    "Without logging, the logs in CloudWatch are deleted or, if retained, can no longer be read with the cluster's key. To stop sending and keep them, set logging.types to [].",
  ];
}

function joinsInUse({ groups }: Configuration): WorkerJoin[] {
  return groups.flatMap(({ kind, plan }) => {
    if (kind !== 'workers' || plan instanceof Error) return [];
    return plan.files.some(({ path }) => path === WORKER_KUBECONFIGS.iam) ? WorkerJoin.IAM : WorkerJoin.TOKEN;
  });
}
