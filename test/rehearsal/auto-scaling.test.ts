import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { EC2 } from '@aws-sdk/client-ec2';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../lib/rehearsal/processes';
import { ACCOUNT, REGION } from '../../lib/rehearsal/site';
import { account } from './account';
import { allow, clientSettings } from './clients';

jest.mock('../../lib/rehearsal/machine/guest', () => ({
  Guest: class {
    powerOn = async () => undefined;
    powerOff = async () => undefined;
    shutDown = async () => undefined;
  },
}));

const ref = (Ref) => ({ Ref });
const get = (...path) => ({ 'Fn::GetAtt': path });
const base64 = (text) => Buffer.from(text).toString('base64');
const HOOK = {
  LifecycleHookSpecificationList: [
    { LifecycleHookName: 'drain', LifecycleTransition: 'autoscaling:EC2_INSTANCE_TERMINATING', HeartbeatTimeout: 60 },
  ],
};

let rehearsal, harshness, stack, group, first, ImageId, LaunchTemplateId, api;

/** A group of one on a fixed interface. It stays on the template's first version, unless its properties say otherwise. */
function deploy(userData, properties = {}, data = {}) {
  const LaunchTemplateData = {
    ImageId,
    UserData: base64(userData),
    IamInstanceProfile: { Arn: get('Profile', 'Arn') },
    NetworkInterfaces: [{ DeviceIndex: 0, NetworkInterfaceId: ref('Interface'), DeleteOnTermination: false }],
    ...data,
  };
  const LaunchTemplate = { LaunchTemplateId: ref('Template'), Version: '1' };
  return stack.deploy({
    Resources: {
      Role: { Type: 'AWS::IAM::Role' },
      Profile: { Type: 'AWS::IAM::InstanceProfile', Properties: { Roles: [ref('Role')] } },
      Interface: { Type: 'AWS::EC2::NetworkInterface', Properties: { SubnetId: 'subnet-1' } },
      Template: { Type: 'AWS::EC2::LaunchTemplate', Properties: { LaunchTemplateData } },
      Group: {
        Type: 'AWS::AutoScaling::AutoScalingGroup',
        Properties: { MinSize: '1', MaxSize: '1', AvailabilityZones: [`${REGION}a`], LaunchTemplate, ...properties },
      },
    },
  });
}

const apiWith = (rights) =>
  new AutoScaling(clientSettings(rehearsal.iam, 'autoscaling', rehearsal.autoScaling.operations, rights));
const described = async () =>
  (await api.describeAutoScalingGroups({ AutoScalingGroupNames: [group.name] })).AutoScalingGroups[0];
const setVersion = (Version, client = api) =>
  client.updateAutoScalingGroup({ AutoScalingGroupName: group.name, LaunchTemplate: { LaunchTemplateId, Version } });
const terminate = (InstanceId = first.id, client = api) =>
  client.terminateInstanceInAutoScalingGroup({ InstanceId, ShouldDecrementDesiredCapacity: false });
const gone = () => until('the instance to go', () => group.instances.length === 0, 5);
const successor = () => until('a successor', () => group.instances.find((one) => one !== first), 5);

beforeEach(async () => {
  rehearsal = account();
  harshness = Object.assign(rehearsal.harshness, { interfaceLingerSeconds: 0 });
  stack = rehearsal.stack('Test');
  ImageId = rehearsal.ec2.registerImage([]);
  await deploy('one');
  await deploy('two');
  [group] = rehearsal.autoScaling.groups;
  [first] = group.instances;
  LaunchTemplateId = stack.ref('Template');
  api = apiWith();
});
afterEach(() => {
  rehearsal.autoScaling.stop();
  jest.restoreAllMocks();
});

test('a shutdown is cut short', async () => {
  harshness.shutdownSeconds = 0.3;
  first.guest.shutDown = () => new Promise(() => undefined);
  await Promise.all([group.retire(first), gone()]);
  expect(rehearsal.ec2.shutdownSeconds[0]).toBeGreaterThan(0.25);
});

describe('a fixed interface whose instance has ended', () => {
  let ended;
  beforeEach(async () => {
    harshness.interfaceLingerSeconds = 0.8;
    ended = Date.now();
    await group.retire(first);
  });

  test('refuses a launch for a while, which a group sits out', async () => {
    rehearsal.ec2.beforeLaunch = jest.fn((request) => request);
    await expect(rehearsal.ec2.launch(first)).rejects.toMatchObject({ code: 'InvalidNetworkInterface.InUse' });
    await group.launch();
    expect(Date.now() - ended).toBeGreaterThanOrEqual(800);
    expect(rehearsal.ec2.beforeLaunch).toHaveBeenCalledTimes(1);
  });

  test("delays its stack's deletion", async () => {
    await stack.delete();
    expect(Date.now() - ended).toBeGreaterThanOrEqual(800);
  });

  test.each([
    ['the rehearsal stops', () => rehearsal.autoScaling.stop(), 'stopped or deleted'],
    ['the group is deleted', () => stack.delete(), 'stopped or deleted'],
    [
      'minutes have passed',
      () => {
        harshness.interfaceLingerSeconds = Infinity;
        jest.spyOn(Date, 'now').mockReturnValue(ended + 600_000);
      },
      'is in use',
    ],
  ])('is given up on when %s', async (_, happen, message) => {
    await Promise.all([expect(group.launch()).rejects.toThrow(message), happen()]);
    expect(rehearsal.ec2.instances).toEqual([]);
  });
});

describe('UpdateAutoScalingGroup', () => {
  test('changes the version and replaces nothing, as does a later update of the stack', async () => {
    const withVersion = (Version) => ({
      AutoScalingGroupName: group.name,
      LaunchTemplate: { LaunchTemplateId, Version },
      Instances: [
        { InstanceId: first.id, LifecycleState: 'InService', LaunchTemplate: { LaunchTemplateId, Version: '1' } },
      ],
    });
    await setVersion('2');
    expect(await described()).toMatchObject(withVersion('2'));
    await deploy('two', HOOK);
    expect(await described()).toMatchObject(withVersion('1'));
    await deploy('three', { LaunchTemplate: { LaunchTemplateId, Version: get('Template', 'LatestVersionNumber') } });
    expect(await described()).toMatchObject(withVersion('3'));
  });

  test('needs the rights to update the group, to launch the template and to pass its role', async () => {
    const template = `arn:aws:ec2:${REGION}:${ACCOUNT}:launch-template/${LaunchTemplateId}`;
    const rights = [
      allow('autoscaling:UpdateAutoScalingGroup', `arn:aws:autoscaling:*/${group.name}`),
      allow('ec2:RunInstances', '*', { ArnLike: { 'ec2:LaunchTemplate': template } }),
      allow('iam:PassRole', stack.attribute('Role', 'Arn'), {
        StringEquals: { 'iam:PassedToService': 'ec2.amazonaws.com' },
      }),
    ];
    for (const missing of rights) {
      const client = apiWith(rights.filter((one) => one !== missing));
      await expect(setVersion('2', client)).rejects.toThrow(`not authorized to perform ${missing.Action}`);
    }
    expect((await described()).LaunchTemplate.Version).toBe('1');
    await setVersion('2', apiWith(rights));
    expect((await described()).LaunchTemplate.Version).toBe('2');
  });

  test('refuses a version that does not exist, and what it does not mock', async () => {
    await expect(setVersion('9')).rejects.toMatchObject({ name: 'ValidationError' });
    await expect(api.updateAutoScalingGroup({ AutoScalingGroupName: group.name, MinSize: 2 })).rejects.toThrow(
      'MinSize',
    );
  });
});

describe('TerminateInstanceInAutoScalingGroup', () => {
  test('returns while the hook holds the instance, and launches one successor however often it is asked', async () => {
    await deploy('two', HOOK);
    const launch = jest.spyOn(rehearsal.ec2, 'launch');
    await terminate();
    await terminate();
    await api.setInstanceHealth({ InstanceId: first.id, HealthStatus: 'Unhealthy' });
    expect((await described()).Instances).toMatchObject([{ LifecycleState: 'Terminating:Wait' }]);

    await api.completeLifecycleAction({
      AutoScalingGroupName: group.name,
      LifecycleHookName: 'drain',
      InstanceId: first.id,
      LifecycleActionResult: 'CONTINUE',
    });
    await successor();
    await sleep(100);
    expect(launch).toHaveBeenCalledTimes(1);
  });

  test('launches the version that the group has when the interface is free', async () => {
    harshness.interfaceLingerSeconds = 60;
    await terminate();
    await gone();
    await setVersion('$Latest');
    harshness.interfaceLingerSeconds = 0;
    expect((await successor()).userData).toBe('two');
    expect((await described()).Instances).toMatchObject([{ LaunchTemplate: { Version: '2' } }]);
  });

  test('is not doubled by an update of the stack that finds the group empty', async () => {
    harshness.interfaceLingerSeconds = 60;
    await terminate();
    await gone();
    await deploy('two', HOOK);
    expect([group.instances.length, group.capacity]).toEqual([0, 1]);
  });

  test('refuses an unknown instance, and a caller without the right', async () => {
    await expect(terminate('i-0')).rejects.toMatchObject({ name: 'ValidationError' });
    await expect(terminate(first.id, apiWith([]))).rejects.toMatchObject({ name: 'AccessDenied' });
    expect(group.inService).toEqual([first]);
  });
});

describe('DescribeLaunchTemplateVersions', () => {
  const versions = (Versions, rights = [allow('ec2:DescribeLaunchTemplateVersions')]) =>
    new EC2(
      clientSettings(rehearsal.iam, 'ec2', rehearsal.launchTemplates.operations, rights),
    ).describeLaunchTemplateVersions({ LaunchTemplateId, Versions });

  test("gives the SDK each version's data as the template had it", async () => {
    const data = {
      InstanceType: 'm7i.large',
      NetworkInterfaces: [{ DeviceIndex: 0, Groups: ['sg-1', 'sg-2'], DeleteOnTermination: false }],
      BlockDeviceMappings: [{ DeviceName: '/dev/sda1', Ebs: { VolumeSize: 20, Encrypted: true, VolumeType: 'gp3' } }],
      MetadataOptions: { HttpTokens: 'required', HttpPutResponseHopLimit: 1 },
      InstanceMarketOptions: { MarketType: 'spot' },
      SecurityGroupIds: ['sg-3'],
      TagSpecifications: [{ ResourceType: 'volume', Tags: [{ Key: 'Name', Value: 'a & b' }] }],
    };
    await deploy('three', {}, data);
    const [third, oldest] = (await versions(['3', '1'])).LaunchTemplateVersions;
    const IamInstanceProfile = { Arn: stack.attribute('Profile', 'Arn') };
    expect(third.LaunchTemplateData).toEqual({ ...data, ImageId, IamInstanceProfile, UserData: base64('three') });
    expect(oldest).toMatchObject({ VersionNumber: 1, LaunchTemplateData: { UserData: base64('one') } });
  });

  test('refuses a version that does not exist, and a caller without the right', async () => {
    await expect(versions(['9'])).rejects.toMatchObject({ name: 'InvalidLaunchTemplateId.VersionNotFound' });
    await expect(versions(['1'], [])).rejects.toThrow('not authorized');
  });
});
