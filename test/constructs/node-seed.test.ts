import { App, Fn, Stack } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import { NodeSeed } from '../../lib';
import { newStack, propertiesOf, resources, statementsOf } from '../support/stacks';

const FILES = [{ path: '/etc/team/a', content: 'a' }];
const machine = {
  instanceType: new ec2.InstanceType('m7i.large'),
  machineImage: ec2.MachineImage.latestAmazonLinux2023(),
};
const roleIn = (stack) => new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });

function groupIn(stack, props = machine) {
  const updatePolicy = autoscaling.UpdatePolicy.replacingUpdate();
  return new autoscaling.AutoScalingGroup(stack, 'Group', { vpc: new ec2.Vpc(stack, 'Vpc'), updatePolicy, ...props });
}

const textOf = (userData) =>
  userData['Fn::Base64']['Fn::Join'][1].map((part) => (typeof part === 'string' ? part : '?')).join('');

test.each([
  ['launch template', true, (stack) => propertiesOf(stack, 'AWS::EC2::LaunchTemplate')[0].LaunchTemplateData.UserData],
  ['launch configuration', false, (stack) => propertiesOf(stack, 'AWS::AutoScaling::LaunchConfiguration')[0].UserData],
])("the seed goes before the user data of a group's %s, also what is added later", (_, flag, userDataOf) => {
  const stack = newStack({}, { '@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig': flag });
  const group = groupIn(stack);
  new NodeSeed(stack, 'Seed', { autoScalingGroup: group, files: FILES, gatedUnits: ['k3s.service'] });
  group.addUserData('echo mine');
  expect(textOf(userDataOf(stack))).toMatch(
    /^Content-Type: multipart[^]*#cloud-boothook[^]*GATED_UNITS='k3s.service'[^]*\n\n#!\/bin\/bash\necho mine\n--/,
  );
});

test("it leaves the group's update policy alone", () => {
  const policyWith = (seed) => {
    const stack = newStack();
    const autoScalingGroup = groupIn(stack);
    if (seed) new NodeSeed(stack, 'Seed', { autoScalingGroup, files: FILES });
    return Object.values(resources(stack, 'AWS::AutoScaling::AutoScalingGroup'))[0].UpdatePolicy;
  };
  expect(policyWith(true)).toEqual(policyWith(false));
});

test('multipart user data keeps its own headers', () => {
  const stack = newStack();
  const userData = new ec2.MultipartUserData();
  userData.addUserDataPart(ec2.UserData.custom('#cloud-config\nbootcmd: [date]'), 'text/cloud-config');
  new NodeSeed(stack, 'Seed', {
    launchTemplate: new ec2.LaunchTemplate(stack, 'Template', { ...machine, userData, role: roleIn(stack) }),
    files: FILES,
  });
  const text = textOf(propertiesOf(stack, 'AWS::EC2::LaunchTemplate')[0].LaunchTemplateData.UserData);
  expect(text).toMatch(/--==kubeseed==\nContent-Type: multipart\/mixed; boundary="\+AWS/);
});

test('the authenticator comes with what kubeadm needs', () => {
  const stack = newStack();
  const settings = new NodeSeed(stack, 'Seed', { autoScalingGroup: groupIn(stack) }).addIamAuthenticator({
    clusterId: 'legacy',
  });
  const path = '/etc/kubernetes/authn.config';
  expect(settings).toMatchObject({
    extraArgs: [{ name: 'authentication-token-webhook-config-file', value: path }],
    extraVolumes: [{ hostPath: path, mountPath: path, pathType: 'File' }],
  });
  expect(propertiesOf(stack, 'Custom::KubeseedLiveFiles')).toHaveLength(1);
});

test('its files are checked too', () => {
  const stack = newStack();
  new NodeSeed(stack, 'Seed', { autoScalingGroup: groupIn(stack), files: [{ path: 'etc/a', content: 'a' }] });
  expect(() => App.of(stack).synth()).toThrow('Test/Seed files[0] error path-invalid');
});

test('what it cannot seed is refused with the way out', () => {
  const stack = newStack();
  const launchTemplate = new ec2.LaunchTemplate(stack, 'Template', { ...machine, role: roleIn(stack) });
  const imported = ec2.LaunchTemplate.fromLaunchTemplateAttributes(stack, 'Imported', { launchTemplateId: 'lt-1' });
  expect(() => new NodeSeed(stack, 'A', { launchTemplate: imported })).toThrow(
    "here. Leave the prop out, give the template the seed's userData, and call grantBoot()",
  );
  expect(() => new NodeSeed(stack, 'B', { autoScalingGroup: groupIn(stack, { launchTemplate }) })).toThrow(
    'If this app makes that, pass it as launchTemplate',
  );
  expect(() => new NodeSeed(stack, 'C', { launchTemplate: new ec2.LaunchTemplate(stack, 'Bare', machine) })).toThrow(
    'has no role',
  );
  new NodeSeed(stack, 'D', { launchTemplate });
  expect(() => new NodeSeed(stack, 'E', { launchTemplate })).toThrow('already has a NodeSeed');
});

describe('for a group that is defined elsewhere', () => {
  const templateIn = (stack, text) =>
    new ec2.CfnLaunchTemplate(stack, 'Own', { launchTemplateData: { userData: Fn.base64(text) } });
  const userDataIn = (stack) => textOf(propertiesOf(stack, 'AWS::EC2::LaunchTemplate')[0].LaunchTemplateData.UserData);
  const rightsIn = (stack, role) => statementsOf(stack, role).map(({ Effect, Action }) => `${Effect} ${Action}`);

  test('it gives the same user data as it would have put in', () => {
    const [seeded, own] = [newStack(), newStack()];
    const userData = ec2.UserData.custom('#!/bin/sh\necho mine');
    const launchTemplate = new ec2.LaunchTemplate(seeded, 'Template', { ...machine, userData, role: roleIn(seeded) });
    new NodeSeed(seeded, 'Seed', { launchTemplate, files: FILES });
    const seed = new NodeSeed(own, 'Seed', { files: FILES });
    seed.grantBoot(roleIn(own));
    templateIn(own, seed.userDataBefore(userData.render()));

    expect(userDataIn(own)).toBe(userDataIn(seeded));
    for (const type of ['AWS::IAM::Policy', 'AWS::S3::BucketPolicy'])
      expect(new Set(propertiesOf(own, type))).toEqual(new Set(propertiesOf(seeded, type)));
  });

  test('it lets an imported role read the seed, and denies it the rest', () => {
    const stack = newStack();
    new NodeSeed(stack, 'Seed', { files: FILES }).grantBoot(iam.Role.fromRoleName(stack, 'Role', 'theirs'));
    expect(rightsIn(stack, 'theirs')).toEqual(
      expect.arrayContaining(['Allow s3:GetObject', 'Allow kms:Decrypt', 'Deny s3:*']),
    );
  });

  test('the group and its role may be in another stack', () => {
    const seed = new NodeSeed(newStack(), 'Seed', { files: FILES });
    const other = new Stack(App.of(seed), 'Other');
    seed.grantBoot(roleIn(other));
    templateIn(other, seed.userData);
    expect(userDataIn(other)).toMatch(/^#cloud-boothook\n/);
    expect(rightsIn(other, 'Role')).toEqual(expect.arrayContaining(['Allow s3:GetObject', 'Deny s3:*']));
  });

  test('a seed that no role can read is refused', () => {
    const seed = new NodeSeed(newStack(), 'Seed', { files: FILES });
    expect(() => App.of(seed).synth()).toThrow('No role can read this seed');
  });
});
