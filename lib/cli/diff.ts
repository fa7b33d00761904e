import { companionRefusals, isEtcdUpgrade, JUDGED_FILES, shapeChanges } from '../checks/changes';
import { compareGroups, type GroupDifference } from '../checks/differences';
import { encryptionRefusals } from '../checks/encryption-changes';
import { issuerCautions, issuerRefusals, workerJoinRefusals } from '../checks/login-changes';
import { admittedJoins } from '../plan/features/worker-join';
import { type ClusterPlan, groupsOf } from '../plan/plan-cluster';
import { shapeOf } from '../plan/shape';
import { documentOf } from '../protocol/content';
import { Failure } from './failure';
import { loadPlan } from './load';

/** It names files and never shows what is in them. It exits 1 if a deploy would refuse the change. */
export function diff(beforeFile: string, afterFile: string): void {
  const [before, after] = [loadPlan(beforeFile), loadPlan(afterFile)];
  const [old, next] = [groupsOf(before), groupsOf(after)];
  const lines = [...new Set([...old, ...next].map(({ name }) => name))].flatMap((name) => {
    const [from, to] = [old, next].map((groups) => groups.find((group) => group.name === name));
    return from && to ? describe(name, compareGroups(from, to)) : [`${name}: ${to ? 'created' : 'removed'}`];
  });

  const { refused, irreversible, cautions } = judge(before, after);
  const section = (title: string, items: string[]) =>
    items.length > 0 ? ['', title, ...items.map((item) => `  ${item}`)] : [];
  console.log(
    [
      ...lines,
      ...section('Take care', cautions),
      ...section('Cannot be undone', irreversible),
      ...section('A deploy would refuse this', refused),
    ].join('\n'),
  );
  if (refused.length > 0) throw new Failure();
}

function describe(name: string, { way, settings, files, flags }: GroupDifference): string[] {
  const changes = [
    ...settings,
    ...files.map(({ sign, path, live }) => `${sign} ${path}${live ? ' (live)' : ''}`),
    ...flags,
  ];
  const verdicts = {
    replaced: 'will roll, one at a time, and be replaced',
    'in place': name === 'masters' ? 'will roll, one at a time, in place' : 'will not roll; its agent changes in place',
  };
  const verdict = way ? verdicts[way] : changes.length > 0 ? 'will not roll' : 'no change';
  return [`${name}: ${verdict}`, ...changes.map((change) => `  ${change}`)];
}

/** What the deploy's guards would make of the change, as far as two plans can tell. */
export function judge(before: ClusterPlan, after: ClusterPlan) {
  const [from, to] = [shapeOf(before.spec), shapeOf(after.spec)];
  const { refused, irreversible } = shapeChanges(from, to);
  if (isEtcdUpgrade(from.EtcdVersion, to.EtcdVersion)) {
    const { files, settings } = compareGroups(before.masters, after.masters);
    refused.push(...companionRefusals([...settings, ...files.filter(({ live }) => !live).map(({ path }) => path)]));
  }

  const both = (path: string) => [documentAt(before, path), documentAt(after, path)] as const;
  const [old, next] = both(JUDGED_FILES.encryption);
  if (old && next) {
    refused.push(...encryptionRefusals(old, next, after.spec.encryption?.retiredKeys));
  } else if (compareGroups(before.masters, after.masters).files.some(({ path }) => path === JUDGED_FILES.encryption)) {
    irreversible.push(
      'The encryption keys change. They are in Secrets Manager, so only the deploy can tell whether one is dropped.',
    );
  }

  const apiServers = both(JUDGED_FILES.apiServer);
  const joins = before.workers.map(({ spec }) => spec.authentication.workerJoin);
  refused.push(...issuerRefusals(...apiServers), ...workerJoinRefusals(joins, admittedJoins(after.spec)));
  return { refused, irreversible, cautions: issuerCautions(...apiServers) };
}

function documentAt({ masters }: ClusterPlan, path: string): unknown {
  const file = masters.files.find((one) => one.path === path);
  return file && documentOf(file.content);
}
