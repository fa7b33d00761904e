import { Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { allow } from './policy';
import type { SeedStore } from './seed-store';

/** A role that only EC2 can assume, with what every node needs: its seed, its signal and Session Manager. */
export function nodeRole(scope: Construct, id: string, store: SeedStore, kind: string): iam.Role {
  const role = new iam.Role(scope, id, { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
  store.grantBoot(role, kind);
  allow(role, ['cloudformation:SignalResource', 'cloudformation:DescribeStackResource'], [Stack.of(scope).stackId]);
  // Not AmazonSSMManagedInstanceCore, which can read every parameter in the account.
  const channels = ['Create', 'Open'].flatMap((verb) => [`${verb}ControlChannel`, `${verb}DataChannel`]);
  allow(role, ['ssm:UpdateInstanceInformation', ...channels.map((action) => `ssmmessages:${action}`)], ['*']);
  return role;
}
