import { KUBERNETES_VERSIONS } from '../../../lib/rehearsal/tools';
import { CASES } from '../../support/settings';
import { BareNode } from '../real-programs/bare-node';

let node;
beforeAll(async () => (node = await BareNode.start(KUBERNETES_VERSIONS[0])));
afterAll(() => node.stop());

const ROWS = CASES.map((one) => ({ ...one, expected: one.refusal ? 'exits' : 'starts' }));

test.each(ROWS)('the real $program $expected with $name', async ({ program, cluster, files, expected }) => {
  const times = expected === 'exits' ? { settling: 12 } : {};
  const { outcome, log } = await node.attempt(program, node.clusterFile(cluster, files), times);
  expect({ outcome, log: outcome === expected ? '' : log.slice(-500) }).toEqual({ outcome: expected, log: '' });
});
