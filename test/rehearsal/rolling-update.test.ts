import { WorkerGroup } from '../../lib';
import { Group } from '../../lib/rehearsal/aws/group';
import { roll } from '../../lib/rehearsal/stack/rolling-update';
import { controlPlane, resources } from '../support/stacks';

/** Rolls a group, and tells each batch that it ended as `-COUNT` and each that it waited for as `+COUNT`. */
async function stepsOf(size, policy, maxSize) {
  let [serial, steps] = [0, ''];
  const ec2 = { launch: async () => ({ id: `i-${serial++}` }), shutDown: async () => (steps += '-') };
  const group = new Group('group', { request: () => ({}), tags: {} }, ec2);
  while (group.instances.length < size) await group.launch();
  const old = [...group.instances];

  await roll(group, policy, maxSize, async (ids) => (steps += `+${ids.length} `));
  expect(group.instances.map((instance) => old.includes(instance))).toEqual(old.map(() => false));
  return steps.replace(/-+/g, ({ length }) => `-${length} `).trim();
}

test.each([
  ['a group of one ends its instance first', 1, 1, 0, 1, '-1 +1'],
  ['a group with none to spare grows first', 2, 1, 2, 3, '+1 -1 +1 -1'],
  ['a large batch takes all that are not to be kept in service', 6, 6, 3, 9, '+3 -6 +3'],
  ["a batch is cut to what the group's maximum has room for", 4, 50, 4, 6, '+2 -2 +2 -2'],
  ['an empty group stays empty', 0, 1, 0, 5, ''],
])('%s', async (_, size, MaxBatchSize, MinInstancesInService, maxSize, steps) => {
  expect(await stepsOf(size, { MaxBatchSize, MinInstancesInService }, maxSize)).toBe(steps);
});

test('a group that could not grow is refused', () =>
  expect(stepsOf(2, { MinInstancesInService: 2 }, 2)).rejects.toThrow('must be less than'));

test('a worker group that has scaled out loses one node at a time', async () => {
  const plane = controlPlane();
  const workers = new WorkerGroup(plane.node.scope, 'General', {
    controlPlane: plane,
    name: 'general',
    min: 1,
    max: 9,
  });
  const groups = Object.values(resources(workers, 'AWS::AutoScaling::AutoScalingGroup'));
  const { UpdatePolicy } = groups.find(({ Properties }) => Properties.MaxSize === '9');
  expect(await stepsOf(3, UpdatePolicy.AutoScalingRollingUpdate, 9)).toBe('-1 +1 -1 +1 -1 +1');
});
