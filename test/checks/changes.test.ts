import { shapeChanges } from '../../lib/checks/changes';

const SHAPE = {
  Name: 'demo',
  MasterCount: '3',
  Placement: 'subnet-a',
  ServiceCidr: '100.64.0.0/13',
  PodCidr: '100.96.0.0/11',
  Rotation: '{}',
  KubernetesVersion: '1.35.7',
  EtcdVersion: '3.6.14',
  EtcdVolumeGiB: '20',
};

test.each([
  [{ Name: 'other' }, 'name cannot change'],
  [{ Placement: 'subnet-b' }, 'zones cannot change'],
  [{ ServiceCidr: '100.72.0.0/13' }, 'serviceCidr cannot change'],
  [{ PodCidr: '100.128.0.0/11' }, 'podCidr cannot change'],
  [{ KeyArn: 'arn:key' }, 'encryptionKeyArn cannot change from none to arn:key'],
  [{ KubernetesVersion: '1.37.1' }, 'skips a minor'],
  [{ KubernetesVersion: '1.34.10' }, 'is a downgrade'],
  [{ EtcdVersion: '3.5.26' }, 'is a downgrade'],
  [{ EtcdVolumeGiB: '9' }, 'cannot shrink'],
])('%j is refused', (change, message) => {
  expect(shapeChanges(SHAPE, { ...SHAPE, ...change }).refused).toEqual([expect.stringContaining(message)]);
});

test('a patch may go either way', () => {
  expect(shapeChanges(SHAPE, { ...SHAPE, KubernetesVersion: '1.35.2', EtcdVersion: '3.6.15' })).toEqual({
    refused: [],
    irreversible: [],
  });
});

test('the next minor is accepted, and said to be for good', () => {
  expect(shapeChanges(SHAPE, { ...SHAPE, KubernetesVersion: '1.36.3' })).toEqual({
    refused: [],
    irreversible: [expect.stringContaining('no way back')],
  });
});

test('etcd 3.7 needs 3.6.11 first', () => {
  const to37 = (EtcdVersion) => shapeChanges({ ...SHAPE, EtcdVersion }, { ...SHAPE, EtcdVersion: '3.7.0' }).refused;
  expect([to37('3.6.10'), to37('3.6.11')]).toEqual([[expect.stringContaining('needs 3.6.11')], []]);
});

describe('the number of masters', () => {
  const inSubnets = (...names) => ({ ...SHAPE, MasterCount: String(names.length), Placement: names.join(', ') });

  test('may change, as long as those that stay keep their subnets', () => {
    const refusals = (before, after) => shapeChanges(inSubnets(...before), inSubnets(...after)).refused;
    expect([refusals('a', 'abc'), refusals('abcab', 'abc')]).toEqual([[], []]);
    expect(refusals('a', 'bac')).toEqual([expect.stringContaining('zones cannot change')]);
  });

  test('does not let the zones of a new VPC change with it', () => {
    const inZones = (MasterCount, zones) => ({ ...SHAPE, MasterCount, Placement: `10.0.0.0/16 in ${zones}` });
    expect(shapeChanges(inZones('1', 'a'), inZones('3', 'a, b, c')).refused).toHaveLength(1);
  });

  test('is said to go down for good', () => {
    expect(shapeChanges(SHAPE, { ...SHAPE, MasterCount: '1' }).irreversible).toEqual([
      expect.stringContaining('3 to 1'),
    ]);
  });
});

describe('a rotation', () => {
  /** `2!` is the second generation with dropOld. */
  const shapeAt = (name, state) => {
    const wanted = { generation: parseInt(state), dropOld: state.endsWith('!') };
    return { ...SHAPE, Rotation: JSON.stringify({ [name]: wanted }) };
  };

  test.each([
    ['clusterCa', '1', '2'],
    ['clusterCa', '2', '2!'],
    ['clusterCa', '2!', '3'],
    ['etcdCa', '2', '3'],
    ['encryptionKey', '1', '2!'],
  ])('of %s from %s to %s is accepted, and said to be for good', (name, from, to) => {
    const changes = shapeChanges(shapeAt(name, from), shapeAt(name, to));
    expect(changes).toEqual({ refused: [], irreversible: [expect.stringContaining(`rotation.${name}`)] });
  });

  test.each([
    ['etcdCa', '2', '1', 'cannot go back from 2 to 1'],
    ['etcdCa', '1', '3', 'Set it to 2'],
    ['clusterCa', '1', '2!', 'Deploy the new one without dropOld first'],
    ['serviceAccountKey', '2!', '3!', 'Deploy the new one without dropOld first'],
    ['bootstrapToken', '2', '3', 'Deploy generation 2 with dropOld first'],
    ['staticTokens', '2!', '2', 'Keep dropOld'],
  ])('of %s from %s to %s is refused', (name, from, to, message) => {
    expect(shapeChanges(shapeAt(name, from), shapeAt(name, to)).refused).toEqual([expect.stringContaining(message)]);
  });

  test('does not stand in the way of an encryption configuration of your own, or of the way back', () => {
    const rotated = shapeAt('encryptionKey', '2');
    expect([shapeChanges(rotated, SHAPE).refused, shapeChanges(SHAPE, rotated).refused]).toEqual([[], []]);
  });

  test('and a change of the number of masters are refused together, and each with the upgrade from 0.1.0', () => {
    const [first, second, released] = [
      shapeAt('etcdCa', '1'),
      shapeAt('etcdCa', '2'),
      { ...SHAPE, Rotation: undefined },
    ];
    expect(shapeChanges(first, { ...second, MasterCount: '5' }).refused).toEqual([expect.stringContaining('apart')]);
    for (const after of [second, { ...first, MasterCount: '5' }])
      expect(shapeChanges(released, after).refused).toEqual([expect.stringContaining('Upgrade cdk-kubeseed in a')]);
    expect(shapeChanges(released, first).refused).toEqual([]);
  });
});
