/** The agent's job for etcd's space, against three real members that run as plain processes and get no other writes. */
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Etcd } from '../../lib/agent/etcd';
import { call, mutualTls } from '../../lib/agent/http';
import { reclaimSpace } from '../../lib/agent/maintenance/space';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';
import { etcdClientUrl, MEMBERS_FILE } from '../../lib/protocol/members';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run, start, stop, until } from '../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../lib/rehearsal/seal';
import { installTools } from '../../lib/rehearsal/tools';
import { MIB } from './etcd';

const MASTERS = [1, 2, 3].map((n) => ({ name: `master-${n}`, address: `127.0.0.${n}` }));
const [OWN] = MASTERS;
const FILES = {
  authority: '/etc/kubeseed/ca.crt',
  certificate: '/etc/kubeseed/etcd.crt',
  key: '/etc/kubeseed/etcd.key',
};

let folder;
let members = [];

const peerUrl = ({ address }) => `http://${address}:2380`;
const clientOf = ({ address }) => new Etcd(etcdClientUrl(address), FILES);
const base64 = (text) => Buffer.from(text).toString('base64');
const post = (path, body) =>
  call(`${etcdClientUrl(OWN.address)}/v3/kv/${path}`, { ...mutualTls(FILES), method: 'POST' }, body);
const put = (key, value) => post('put', { key: base64(key), value: base64(value) });
const alarms = () => clientOf(OWN).alarms();

/** The agent reads the list of masters from /etc, so this mount namespace gets an /etc of its own. */
async function becomeMaster() {
  const [upper, work] = ['upper', 'work'].map((name) => join(folder, name));
  for (const path of [upper, work]) mkdirSync(path);
  await run(['mount', '-t', 'overlay', '-o', `lowerdir=/etc,upperdir=${upper},workdir=${work}`, 'overlay', '/etc']);
  await run(['ip', 'link', 'set', 'lo', 'up']);

  const [authority, key] = [await createAuthority('etcd-ca'), generateKey('ecdsa')];
  const profile = { commonName: 'etcd', usages: ['client', 'server'], names: MASTERS.map(({ address }) => address) };
  writeTree('/', {
    [MEMBERS_FILE]: JSON.stringify(MASTERS),
    [FILES.authority]: authority.certificate,
    [FILES.certificate]: await issueLeaf(authority, key, profile),
    [FILES.key]: key,
  });
  process.env.KUBESEED_ADDRESS = OWN.address;
}

function startMember(etcd, master, quota) {
  const flags = [
    `--name=${master.name}`,
    `--data-dir=${join(folder, master.name)}`,
    `--listen-client-urls=${etcdClientUrl(master.address)}`,
    `--advertise-client-urls=${etcdClientUrl(master.address)}`,
    `--listen-peer-urls=${peerUrl(master)}`,
    `--initial-advertise-peer-urls=${peerUrl(master)}`,
    `--initial-cluster=${MASTERS.map((one) => `${one.name}=${peerUrl(one)}`).join()}`,
    `--cert-file=${FILES.certificate}`,
    `--key-file=${FILES.key}`,
    `--trusted-ca-file=${FILES.authority}`,
    `--quota-backend-bytes=${quota}`,
    // Another file of tests boots nodes meanwhile, and a busy machine must not move the leader.
    '--election-timeout=5000',
  ];
  return start([...etcd, ...flags], join(folder, `${master.name}.log`));
}

/** Starts these masters' members, and makes this master's the leader, since only the leader's master reclaims space. */
async function startMembers(masters, quota) {
  const { etcd } = await installTools();
  members = masters.map((master) => startMember(etcd, master, quota));
  const statuses = await until('a quorum', () =>
    Promise.all(masters.map(async (one) => (await clientOf(one).expectQuorum()).status())),
  );
  const leader = masters[statuses.findIndex(({ id, leader }) => id === leader)];
  await clientOf(leader).moveLeader(statuses[0].id);
}

const stopMembers = () => Promise.all(members.map(stop));

beforeAll(async () => {
  folder = mkdtempSync(join(sealedWorkspace(), 'etcd-'));
  await becomeMaster();
  // The data comes first, so that there is more of it than the quota allows even after a defragmentation.
  await startMembers(MASTERS, 64 * MIB);
  for (let n = 0; n < 12; n++) await put(`/filler/${n}`, 'x'.repeat(MIB));
  await stopMembers();

  // The third member stays down.
  await startMembers(MASTERS.slice(0, 2), 8 * MIB);
  await expect(put('/note', 'refused')).rejects.toThrow('database space exceeded');
});
afterAll(stopMembers);

test('a full etcd with nothing to free keeps its alarm, and the job says what to do', async () => {
  await expect(reclaimSpace({ etcd: FILES })).rejects.toThrow('Delete objects, or raise its quota');
  expect(await alarms()).not.toEqual([]);
});

test('once its data is deleted, the follower and then the leader are defragmented, and writes come back', async () => {
  const log = jest.spyOn(console, 'log').mockImplementation();
  await post('deleterange', { key: base64('/filler/'), range_end: base64('/filler0') });
  for (let round = 0; round < 3; round++) await reclaimSpace({ etcd: FILES });

  expect(log.mock.calls.flat()).toEqual([
    'kubeseed: etcd at https://127.0.0.2:2379 is defragmented',
    'kubeseed: etcd at https://127.0.0.1:2379 is defragmented',
    'kubeseed: etcd has room again, and takes writes',
  ]);
  await put('/note', 'written');
  expect(await alarms()).toEqual([]);
});
