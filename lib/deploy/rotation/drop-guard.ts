/** Refuses `dropOld` while a node needs the old generation. */
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY_FILES } from '../../protocol/key-files';
import type { KeyName, Keyring } from '../../protocol/keyring';
import { DEPENDENTS_REPORT, type Dependent } from '../../protocol/rotation-reports';
import { keys } from '../../store/keys';
import { readReport } from '../../store/reports';
import type { Store } from '../../store/store';
import { Credentials } from '../credentials';
import { heldWorkerRevisions } from '../worker-revisions';

const REPORT_PATIENCE_MS = 120_000;
/** CloudFormation shows only the start of a refusal. */
const SHOWN = 3;

export async function expectDroppable(store: Store, keyring: Keyring, names: readonly KeyName[]): Promise<void> {
  if (names.length === 0) return;
  const nodes = (await dependentsOf(store, keyring)).filter(({ key, kind }) => kind === 'Node' && names.includes(key));
  const obstacles = nodes.map(({ key, name, reason }) => `The node ${name} needs the old ${key}: ${reason}.`);
  if (names.includes('clusterCa') && (await hasUntrustingWorkers(store)))
    obstacles.push('A group of workers would launch nodes that know only the old clusterCa. Deploy its stack first.');
  if (obstacles.length > 0)
    throw new Error(`Refused; no key was dropped. ${obstacles.slice(0, SHOWN).join(' ')} kubeseed status lists all.`);
}

async function dependentsOf(store: Store, { serial }: Keyring): Promise<Dependent[]> {
  for (const end = Date.now() + REPORT_PATIENCE_MS; Date.now() < end; await sleep(1000)) {
    const report = await readReport(store, keys.dependents, DEPENDENTS_REPORT);
    if (report && report.seen >= serial) return report.dependents;
  }
  throw new Error('Refused; no key was dropped. No master has said what needs the old keys. See kubeseed status.');
}

/** A group may have no node just now. */
async function hasUntrustingWorkers(store: Store): Promise<boolean> {
  const { certificate } = await new Credentials(store).authority('cluster');
  const revisions = await heldWorkerRevisions(store);
  const bundles = await Promise.all(revisions.map((revision) => revision.read(KEY_FILES.clusterCa.trusted)));
  return bundles.some((bundle) => !bundle?.includes(certificate));
}
