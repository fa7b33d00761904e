import { Group } from '../../lib/rehearsal/aws/group';
import { refresh } from '../../lib/rehearsal/stack/instance-refresh';

/** Refreshes a group whose new instances end their launch hook as `boots` says. Launches are `+`, and terminations `-`. */
async function stepsOf(size, percentage, boots) {
  let [serial, steps] = [0, ''];
  const ec2 = {
    async launch({ launchTemplate }) {
      const id = `i-${serial++}`;
      steps += '+';
      setTimeout(() => group.pending.get(id)?.(boots(group)));
      return { id, launchTemplate };
    },
    shutDown: async () => (steps += '-'),
  };
  const settings = { launchTemplate: { Version: '1' }, request: (launchTemplate) => ({ launchTemplate }), tags: {} };
  const group = new Group('group', settings, ec2);
  while (group.instances.length < size) await group.launch();

  steps = '';
  group.settings = { ...settings, launchTemplate: { Version: '2' }, launchHook: { seconds: 60 } };
  const ending = await refresh(group, percentage).then(
    () => 'done',
    ({ message }) => message.replace(/.* /, ''),
  );
  return `${steps} ${ending}`;
}

test.each([
  ['launches a share of the group before it ends any', 3, 150, () => true, '++--+- done'],
  ['rounds a small share up', 2, 101, () => true, '+-+- done'],
  ['ends only the new instances if none boots', 1, 200, () => false, '+-+-+- Failed'],
  [
    'launches no more once it is cancelled',
    1,
    200,
    (group) => !(group.refreshes[0].status = 'Cancelling'),
    '+- Cancelled',
  ],
])('a refresh %s', async (_, size, percentage, boots, steps) => {
  expect(await stepsOf(size, percentage, boots)).toBe(steps);
});
