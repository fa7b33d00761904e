/** Looks after old generations of the keys between deploys. */
import { EC2Client, paginateDescribeInstances } from '@aws-sdk/client-ec2';
import type { MasterConfig } from '../../protocol/agent-config';
import { awaitsDrop, KEY_NAMES, type Keyring } from '../../protocol/keyring';
import type { DependentsReport } from '../../protocol/rotation-reports';
import { keys } from '../../store/keys';
import { getJson, putJson, type Store } from '../../store/store';
import { listAll } from '../api';
import { clientSettings } from '../aws';
import { Etcd, OWN_MEMBER } from '../etcd';
import type { Pod } from '../pods';
import { forgetDroppedAuthorities } from '../rotation/delegated-trust';
import { dependentsOf, type Holdings, type Metadata } from '../rotation/dependents';
import { rewriteSecrets } from '../rotation/secrets';

/** A survey is rare, because it lists every pod of the cluster. */
const SURVEY_MS = 120_000;
/** A report has a limited size, so it names only this many dependents of each key. */
const MOST_FOR_A_KEY = 100;

/**
 * Gives back the job of the master that leads etcd. It tells the store what still needs an old generation, and undoes
 * what the restore of a backup from before a rotation has brought back.
 */
export function oldKeyWatcher(config: MasterConfig, store: Store): () => Promise<void> {
  let last = { seen: 0, at: 0 };
  return async () => {
    const { id, leader } = await new Etcd(OWN_MEMBER, config.etcd).status();
    const keyring = id === leader ? await getJson<Keyring>(store, keys.keyring) : undefined;
    if (!keyring || keyring.round) return;

    const isNews = keyring.serial !== last.seen || Date.now() - last.at > SURVEY_MS;
    if (isNews && KEY_NAMES.some((name) => awaitsDrop(keyring, name))) {
      await putJson(store, keys.dependents, await survey(config, keyring));
      last = { seen: keyring.serial, at: Date.now() };
    }
    await forgetDroppedAuthorities(config.api);
    const { signer, next } = keyring.keys.encryptionKey;
    if (signer > 1 && !next) await rewriteSecrets(config.api, signer);
  };
}

async function survey(config: MasterConfig, keyring: Keyring): Promise<DependentsReport> {
  const found = dependentsOf(keyring, await holdingsOf(config), Date.now());
  const dependents = KEY_NAMES.flatMap((name) => found.filter(({ key }) => key === name).slice(0, MOST_FOR_A_KEY));
  return { time: new Date().toISOString(), seen: keyring.serial, dependents };
}

async function holdingsOf({ api, clusterTag }: MasterConfig): Promise<Holdings> {
  const metadataOf = ({ metadata }: { metadata: Metadata }) => metadata;
  const essentialsOf = ({ metadata: { name, namespace }, spec, status: { phase, startTime } }: Pod): Pod => ({
    metadata: { name, namespace },
    spec: { nodeName: spec.nodeName, volumes: spec.volumes?.filter(({ projected }) => projected) },
    status: { phase, startTime },
  });
  const [nodes, pods, tokenSecrets] = await Promise.all([
    listAll(api, '/api/v1/nodes', metadataOf),
    listAll(api, '/api/v1/pods', essentialsOf),
    listAll(api, '/api/v1/secrets?fieldSelector=type=kubernetes.io/service-account-token', metadataOf),
  ]);
  // The Node of a terminated instance stays for a while, and for ever without the cloud controller.
  const running = await runningInstances(clusterTag);
  return { nodes: nodes.filter(({ name }) => !/^i-[0-9a-f]+$/.test(name) || running.has(name)), pods, tokenSecrets };
}

async function runningInstances(clusterTag: string): Promise<Set<string | undefined>> {
  const Filters = [
    { Name: 'instance-state-name', Values: ['running'] },
    { Name: 'tag-key', Values: [clusterTag] },
  ];
  const ids = new Set<string | undefined>();
  const client = new EC2Client(clientSettings('ec2'));
  for await (const { Reservations = [] } of paginateDescribeInstances({ client, pageSize: 1000 }, { Filters }))
    for (const { InstanceId } of Reservations.flatMap(({ Instances = [] }) => Instances)) ids.add(InstanceId);
  return ids;
}
