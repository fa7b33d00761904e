import { keySections, keyStatus } from '../../lib/cli/operate/key-status';
import { FIRST_KEYRING } from '../../lib/protocol/keyring';
import { keys } from '../../lib/store/keys';
import { putJson } from '../../lib/store/store';
import { services } from '../support/services';

const AWAITING = { asked: 2, signer: 2, trusted: [2, 1] };
const needs = (kind, name) => ({ key: 'clusterCa', kind, name, reason: 'it is old' });

/** The lines that `kubeseed status` prints, with one space between columns. */
async function linesFor(clusterCa, { round, seen, dependents } = {}) {
  const { store } = services();
  await putJson(store, keys.keyring, { serial: 7, keys: { ...FIRST_KEYRING.keys, clusterCa }, round });
  if (dependents) await putJson(store, keys.dependents, { time: '2027-01-01T10:00:00.000Z', seen, dependents });
  return keySections(await keyStatus(store)).flatMap((section) => section.replace(/ +/g, ' ').split('\n'));
}

test('a cluster without a keyring, or that has never rotated a key, shows nothing', async () => {
  expect(await keyStatus(services().store)).toBeUndefined();
  expect(await linesFor(FIRST_KEYRING.keys.clusterCa)).toEqual([]);
});

test('a rotation under way shows its step and whose turn it is', async () => {
  const round = { step: 'sign', turn: { slot: 'master-1' } };
  expect(await linesFor({ ...AWAITING, next: 'sign' }, { round })).toEqual(
    expect.arrayContaining([
      'clusterCa 2 2, 1 at the step sign; if no deploy is running, deploy again',
      'etcdCa 1 1 settled',
      'It is the turn of master-1.',
    ]),
  );
});

test('what needs the old key is listed, and only a node stands in the way of dropOld', async () => {
  const secret = needs('Secret', 'default/a');
  const lines = await linesFor(AWAITING, { seen: 7, dependents: [needs('Node', 'i-1'), secret] });
  expect(lines).toContain('clusterCa 2 2, 1 awaits dropOld, which is refused for now');
  expect(lines.slice(-3)).toEqual([
    'OLD KEY NEEDED BY WHY, AT 2027-01-01T10:00:00Z',
    'clusterCa Node i-1 it is old',
    'clusterCa Secret default/a it is old',
  ]);
  expect(await linesFor(AWAITING, { seen: 7, dependents: [secret] })).toContain('clusterCa 2 2, 1 ready for dropOld');
});

test('a report from before the rotation does not say that the old key can go', async () => {
  expect(await linesFor(AWAITING, { seen: 6, dependents: [] })).toContain(
    'clusterCa 2 2, 1 awaits dropOld; no master has said yet what needs the old one',
  );
});
