/** What a node that runs an API server does for each step of a rotation. All of it can be done twice. */
import { retryFor } from '../../aws/retry';
import { isMaster, type ServerConfig } from '../../protocol/agent-config';
import { KEY_FILES } from '../../protocol/key-files';
import type { Keyring, Round } from '../../protocol/keyring';
import { installedRevision } from '../node';
import { changesBetween } from '../switch/changes';
import { stage } from '../switch/staged';
import { carryOut } from '../switch/switch';
import { forgetDroppedAuthorities } from './delegated-trust';
import { renewKubeletCertificates } from './kubelet-certificates';
import { restartOlderPods } from './older-pods';
import { purgeHistory, rewriteSecrets } from './secrets';

const HEALTHY_WITHIN_SECONDS = 300;
/** The API or the store may be away for a moment. */
const persistently = <T>(work: () => Promise<T>) => retryFor(30_000, () => true, work);

export async function takeStep(config: ServerConfig, keyring: Keyring, round: Round): Promise<void> {
  const heirs = round.done.map(({ slot }) => slot);
  if (round.step === 'convert') return convert(config, keyring, round, heirs);

  // Few programs read a changed key again, and which do depends on their version. So all that read one are restarted.
  const running = await persistently(() => stage(config.kind, installedRevision()));
  const files = round.keys.flatMap((name) => Object.values(KEY_FILES[name]));
  const changes = changesBetween(running, running, files);
  const { state, detail } = await carryOut(config, {
    there: changes,
    back: changes,
    seconds: HEALTHY_WITHIN_SECONDS,
    heirs,
  });
  // `failed` means that the second try has worked.
  if (state === 'broken') throw new Error(detail);
  if (round.step === 'drop') await persistently(() => forgetDroppedAuthorities(config.api));
}

async function convert(config: ServerConfig, { keys }: Keyring, round: Round, heirs: string[]): Promise<void> {
  if (round.keys.includes('clusterCa')) await renewKubeletCertificates(config, keys.clusterCa.signer);

  const heldByPods = round.keys.filter((name) => name === 'clusterCa' || name === 'serviceAccountKey');
  const since = Math.max(0, ...heldByPods.flatMap((name) => keys[name].since ?? []));
  if (heldByPods.length > 0) await persistently(() => restartOlderPods(config.api, since));

  if (round.keys.includes('encryptionKey') && isMaster(config)) {
    await rewriteSecrets(config.api, keys.encryptionKey.signer);
    await purgeHistory(config, heirs);
  }
}
