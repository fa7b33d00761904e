import { workerTags } from '../../lib/plan/group-tags';
import { addonsOf } from '../support/addons';
import { groupsIn, placesOf } from '../support/node-kinds';
import { expectFindings, planOf } from '../support/projects';

const on = (more = {}, options = {}) => ({ addons: { clusterAutoscaler: { enabled: true, ...options } }, ...more });
const deploymentIn = (cluster) => addonsOf(cluster).object('Deployment', 'cluster-autoscaler');
const containerIn = (cluster) => deploymentIn(cluster).spec.template.spec.containers[0];

const [own, other] = [groupsIn('demo'), groupsIn('other')];
const GROUPS = [own.workers, own.masters, own.apiServers, other.workers];

test('it is off unless asked for', () => {
  expect(addonsOf(on()).names).toContain('cluster-autoscaler');
  expect(addonsOf({}).names).not.toContain('cluster-autoscaler');
  expect(addonsOf(on({}, { enabled: false })).names).not.toContain('cluster-autoscaler');
});

test("it finds this cluster's worker groups, and no other group", () => {
  const [, list] = /--node-group-auto-discovery=asg:tag=(\S+)/.exec(containerIn(on()).args.join(' '));
  const wanted = list.split(',').map((tag) => tag.split('='));
  const isFound = (tags) => wanted.every(([key, value]) => tags[`aws:ResourceTag/${key}`]?.match(`^${value ?? '.*'}$`));
  expect(GROUPS.map(isFound)).toEqual([true, false, false, false]);
});

test('a group without nodes tells it of its disk, and has no such tag without the switch', () => {
  const workers = [{ name: 'general', min: 0, rootVolumeGiB: 100 }];
  const storage = ({ spec }) =>
    workerTags(spec, spec.workers[0]).filter(({ key }) => key.endsWith('/node-template/resources/ephemeral-storage'));
  expect(storage(planOf(on({ workers })))).toMatchObject([{ value: '80Gi', onInstances: false }]);
  expect(storage(planOf({ workers }))).toEqual([]);
});

test('it runs on a master, and needs no metadata service', () => {
  expect(placesOf(deploymentIn(on()))).toEqual(['masters']);
  const { env } = containerIn(on());
  expect(env).toContainEqual({ name: 'AWS_REGION', value: 'eu-west-1' });
  expect(env).toContainEqual({ name: 'AWS_ROLE_ARN', value: expect.stringMatching(/cluster-autoscaler$/) });
});

test("it calls AWS through the cluster's proxy, and the API directly", () => {
  const url = 'http://proxy.example.com:3128';
  const { env } = containerIn(on({ proxy: { url } }));
  expect(env).toContainEqual({ name: 'HTTPS_PROXY', value: url });
  expect(env).toContainEqual({ name: 'NO_PROXY', value: expect.stringContaining('100.64.0.0/13') });
  expect(JSON.stringify(containerIn(on()))).not.toMatch(/proxy/i);
});

test('it waits for a new node at least as long as a boot may take', () => {
  expect(containerIn(on({ bootTimeout: '40m' })).args).toContain('--max-node-provision-time=2400s');
  expect(containerIn(on({ bootTimeout: '5m' })).args).toContain('--max-node-provision-time=900s');
});

test("it follows the cluster's version, the user's registry and the user's flags", () => {
  expect(containerIn(on({ kubernetesVersion: '1.36.3' })).image).toMatch(/:v1\.36\./);
  const more = { artifacts: { imageRegistry: 'example.com/m' } };
  const { image, args } = containerIn(on(more, { flags: { expander: 'priority' } }));
  expect(image).toMatch(/^example\.com\/m\/autoscaling\/cluster-autoscaler:v1\.34\./);
  expect(args).toContain('--expander=priority');
});

describe('its role', () => {
  const GROUP = 'arn:aws:autoscaling:eu-west-1:111122223333:autoScalingGroup:1234:autoScalingGroupName/any';
  const { allows } = addonsOf(on());

  test.each([
    'autoscaling:DescribeAutoScalingGroups',
    'autoscaling:DescribeScalingActivities',
    'ec2:DescribeInstanceTypes',
    'ec2:DescribeLaunchTemplateVersions',
  ])('may %s', (action) => expect(allows('cluster-autoscaler', action, '*')).toBe(true));

  test.each(['SetDesiredCapacity', 'TerminateInstanceInAutoScalingGroup'])(
    "may %s only on this cluster's worker groups",
    (action) => {
      const isAllowed = (tags, group = GROUP) => allows('cluster-autoscaler', `autoscaling:${action}`, group, tags);
      expect(GROUPS.map((tags) => isAllowed(tags))).toEqual([true, false, false, false]);
      expect(isAllowed(own.workers, GROUP.replace('eu-west', 'us-east'))).toBe(false);
    },
  );

  test.each([
    'autoscaling:UpdateAutoScalingGroup',
    'autoscaling:CreateOrUpdateTags',
    'autoscaling:DeleteAutoScalingGroup',
    'ec2:TerminateInstances',
  ])('may not %s', (action) => expect(allows('cluster-autoscaler', action, GROUP, own.workers)).toBe(false));
});

expectFindings([
  ['the switch alone gives no finding', on({ workers: [{ name: 'general', min: 0, max: 9 }] })],
  [
    'it needs a cloud controller',
    on({ cloudController: { enabled: false } }),
    {},
    /^error keys-conflict: .*cloudController.enabled/,
  ],
  ['it needs roles for pods', on({ serviceAccounts: { iamRoles: false } }), {}, /^error keys-conflict: .*iamRoles/],
  [
    'other groups are refused',
    on({}, { flags: { 'node-group-auto-discovery': 'asg:tag=Name' } }),
    {},
    /^error flag-refused: .*--node-group-auto-discovery/,
  ],
]);
