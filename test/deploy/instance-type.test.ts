import { Stack } from 'aws-cdk-lib';
import { WorkerGroup } from '../../lib';
import { handle } from '../../lib/deploy/resources';
import { services } from '../support/services';
import { controlPlane, propertiesOf, resources, statementsOf } from '../support/stacks';

const IMAGE = 'Custom::KubeseedMachineImage';
const ZONES = ['a', 'b', 'c'];
/** All that the templates of 0.1.0 say. */
const RELEASED = { Image: 'ami-1', Architecture: 'amd64' };
const on = (InstanceType, Needs = 'all') => ({ ...RELEASED, Placement: { InstanceType, Zones: ZONES, Needs } });

let warn;
beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation()));
afterEach(() => jest.restoreAllMocks());

function deploy(before, after, status = 'UPDATE_IN_PROGRESS') {
  const aws = services({ stackStatus: async () => status });
  aws.outside.set('patchy', ['a', 'c']).set('nowhere', ['d']);
  const request = { RequestType: before ? 'Update' : 'Create', ResourceType: IMAGE };
  return handle({ ...request, OldResourceProperties: before, ResourceProperties: after }, aws);
}

test.each([
  ["creation, if a master's zone lacks it", undefined, on('patchy'), 'patchy is not offered in b.'],
  ["a change, if a master's zone lacks it", on('common'), on('patchy'), 'patchy is not offered in b.'],
  ["the upgrade from 0.1.0, if a master's zone lacks it", RELEASED, on('patchy'), 'patchy is not offered in b.'],
  ["creation, if all of a group's zones lack it", undefined, on('nowhere', 'any'), 'not offered in a, b, c.'],
  ['a change that would roll a group whose min is 0', on('common', 'none'), on('nowhere', 'none'), 'not offered'],
  ['a min above 0 for a group that cannot launch', on('nowhere', 'none'), on('nowhere', 'any'), 'not offered'],
])('an instance type is refused at %s', async (_, before, after, reason) => {
  await expect(deploy(before, after)).rejects.toThrow(reason);
});

test.each([
  ['every zone offers it', on('patchy'), on('common')],
  [
    'another of its types is offered',
    undefined,
    { ...RELEASED, Placement: { ...on('nowhere', 'any').Placement, OtherTypes: ['common'] } },
  ],
  ['only the image changes', on('nowhere'), { ...on('nowhere'), Image: 'ami-0' }],
  ['a rollback goes back to it', on('common'), on('nowhere'), 'UPDATE_ROLLBACK_IN_PROGRESS'],
  ['a rollback goes back to 0.1.0', on('patchy'), RELEASED, 'UPDATE_ROLLBACK_IN_PROGRESS'],
])('an instance type passes if %s', async (_, before, after, status = undefined) => {
  expect(await deploy(before, after, status)).toMatchObject({ PhysicalResourceId: after.Image });
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  ['has other zones to launch in', on('patchy', 'any')],
  ['launches nothing', on('nowhere', 'none')],
])('a group that %s is only warned of, at creation and at the upgrade from 0.1.0', async (_, after) => {
  for (const before of [undefined, RELEASED]) await deploy(before, after);
  expect(warn.mock.calls).toEqual(Array(2).fill([expect.stringContaining('will have no nodes there')]));
});

describe('the template', () => {
  const subnets = ['a', 'b', 'c', 'd'].map((zone) => ({ id: `subnet-${zone}`, zone: `eu-west-1${zone}` }));
  const network = { vpcId: 'vpc-1', vpcCidr: '10.9.0.0/16', subnets };

  test.each([
    ['three masters in a new VPC', {}],
    ['one master in a new VPC', { masters: { count: 1 } }],
    ['five masters in three zones', { masters: { count: 5 } }],
    ['three masters in four subnets', { network }],
    ['a master in a chosen zone', { network, masters: { count: 1, zones: ['eu-west-1d', 'eu-west-1a'] } }],
  ])('asks for just the zones of %s', (_, props) => {
    const cluster = controlPlane(props);
    const groups = propertiesOf(cluster, 'AWS::AutoScaling::AutoScalingGroup');
    const Zones = [...new Set(groups.map(({ AvailabilityZones: [zone] }) => JSON.stringify(zone)))].map(JSON.parse);
    expect(propertiesOf(cluster, IMAGE).map(({ Placement }) => Placement)).toEqual([
      { InstanceType: 'm7i.large', Zones, Needs: 'all' },
    ]);
  });

  test("asks before any launch template changes, and with the rights for it, in the workers' own stack too", () => {
    const cluster = controlPlane({ network });
    const stack = new Stack(cluster.node.root, 'Workers');
    new WorkerGroup(stack, 'General', { controlPlane: cluster, name: 'general', instanceType: 'c7i.large' });
    const Zones = subnets.map(({ zone }) => zone);
    expect(propertiesOf(stack, IMAGE)[0].Placement).toEqual({ InstanceType: 'c7i.large', Zones, Needs: 'any' });

    const actionsIn = (scope) => statementsOf(scope, 'HandlerRole').flatMap(({ Action }) => Action);
    for (const scope of [cluster, stack]) {
      const templates = propertiesOf(scope, 'AWS::EC2::LaunchTemplate');
      const images = new Set(templates.map(({ LaunchTemplateData }) => LaunchTemplateData.ImageId.Ref));
      expect([...images]).toEqual(Object.keys(resources(scope, IMAGE)));
      expect(actionsIn(scope)).toContain('cloudformation:DescribeStacks');
    }
    expect(actionsIn(cluster)).toContain('ec2:DescribeInstanceTypeOfferings');
  });
});
