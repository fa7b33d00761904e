/** The real handler on a store in memory, with a model of the nodes that take their turns. */
import { X509Certificate } from 'node:crypto';
import { handle } from '../../../lib/deploy/resources';
import { isKeySet } from '../../../lib/protocol/key-files';
import { writeSeed } from '../../../lib/protocol/written-seed';
import { parseLiveSet } from '../../../lib/store/index-format';
import { keys } from '../../../lib/store/keys';
import { getJson, putJson } from '../../../lib/store/store';
import { planOf } from '../../support/projects';
import { services } from '../../support/services';

export const SLOTS = ['master-0', 'master-1'];
const PKI = '/etc/kubernetes/pki';

let seedJson;

/** The masters' keys, and one or two leaves of each authority. Issuing is slow, so it has no spare set either. */
function smallSeed() {
  const { kind, leaves, files } = planOf({}).masters;
  const names = ['apiserver', 'apiserver-kubelet-client', 'etcd/peer', 'front-proxy-client'];
  const isKept = ({ live, path }) => isKeySet(live) || names.some((name) => path.startsWith(`${PKI}/${name}.`));
  const kept = names.map((name) => [name, { ...leaves[name], keyType: 'ecdsa' }]);
  return writeSeed({ kind, leaves: Object.fromEntries(kept), units: [], files: files.filter(isKept) });
}

export function certificatesIn(pem) {
  return pem.match(/-----BEGIN CERT[^]+?END CERTIFICATE-----/g).map((one) => new X509Certificate(one));
}

export class Cluster {
  status = 'UPDATE_IN_PROGRESS';
  instances = new Map(SLOTS.map((slot) => [slot, [`${slot}-a`]]));
  /** The files that each master has loaded, by path, and the turns that were taken. */
  loaded = {};
  turns = [];
  dependents = [];
  /** It runs before each turn, and may give another report than `done`. */
  beforeTurn = () => undefined;

  aws = services({
    stackStatus: async () => (await this.runNodes(), this.status),
    instancesOf: async () => this.instances,
  });

  static async create(wish = {}, origin = {}, outside = {}) {
    const cluster = new Cluster();
    for (const [name, value] of Object.entries(outside)) cluster.aws.outside.set(name, value);
    cluster.aws.outside.set('s3://assets/seed', (seedJson ??= smallSeed()));
    await cluster.send('Origin', { Rotation: JSON.stringify(wish), ...origin });
    for (const slot of SLOTS) {
      await cluster.send('LiveFiles', cluster.seedOf(slot));
      cluster.loaded[slot] = await cluster.filesOf(slot);
    }
    return cluster;
  }

  seedOf(Slot) {
    return { Seed: 's3://assets/seed', Slot, Values: new Proxy({}, { get: () => '10.0.0.4' }) };
  }

  send(type, ResourceProperties) {
    return handle({ RequestType: 'Update', ResourceType: `Custom::Kubeseed${type}`, ResourceProperties }, this.aws);
  }

  rotate(wish, properties = {}) {
    const Servers = SLOTS.map((slot) => ({ Kind: 'masters', Group: slot, Seed: this.seedOf(slot) }));
    const usual = { Part: '0', IsLast: 'true', PatienceSeconds: '600' };
    return this.send('Rotation', { ...usual, Rotation: JSON.stringify(wish), Servers, ...properties });
  }

  keyring() {
    return getJson(this.aws.store, keys.keyring);
  }

  async filesOf(slot) {
    const sets = ['certificates', 'keys', 'encryption', 'webhook'].map((set) => keys.liveSet('masters', slot, set));
    const files = sets.flatMap((key) => parseLiveSet(String(this.aws.store.objects.get(key))));
    return Object.fromEntries(files.map(({ path, bytes }) => [path.replace(`${PKI}/`, ''), String(bytes)]));
  }

  async runNodes() {
    const { store } = this.aws;
    const { serial, round } = await this.keyring();
    await putJson(store, keys.dependents, { time: new Date(), seen: serial, dependents: this.dependents });
    const { turn, step } = round ?? {};
    if (!turn || this.lastTurn === turn.id) return;
    const report = (await this.beforeTurn(round)) ?? { state: 'done', detail: '' };
    if (report.state !== 'waiting') this.lastTurn = turn.id;
    if (report.state === 'done') {
      this.loaded[turn.slot] = await this.filesOf(turn.slot);
      this.turns.push(`${step} ${turn.instance}`);
    }
    await putJson(store, keys.turnReport(turn.kind, turn.instance), { turn: turn.id, ...report });
  }

  /** What one master presents or writes, and another would refuse. Any master may have restarted on the store's files. */
  async misunderstandings() {
    const states = [...Object.values(this.loaded), await this.filesOf(SLOTS[0])];
    const encryptionKeys = (files) => files['/etc/kubernetes/encryption.yaml'].match(/kubeseed-\d+\s+secret: \S+/g);
    const isTrusted = (leaf, bundle) =>
      certificatesIn(bundle).some(({ publicKey }) => certificatesIn(leaf)[0].verify(publicKey));
    const publicKeyOf = (files) => files['sa.pub'].slice(0, 200);
    return states.flatMap((from) =>
      states.flatMap((to) => [
        ...[
          ['apiserver.crt', 'ca.crt'],
          ['ca-signer.crt', 'ca.crt'],
          ['etcd/peer.crt', 'etcd/ca.crt'],
          ['front-proxy-client.crt', 'front-proxy-ca.crt'],
        ].flatMap(([leaf, bundle]) => (isTrusted(from[leaf], to[bundle]) ? [] : leaf)),
        ...(to['sa.pub'].includes(publicKeyOf(from)) ? [] : ['a token']),
        ...(encryptionKeys(to).includes(encryptionKeys(from)[0]) ? [] : ['a Secret']),
      ]),
    );
  }
}
