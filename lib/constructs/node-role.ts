import { Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { clusterTag } from '../protocol/conventions';
import { writableBy } from '../store/keys';
import { allow } from './policy';
import { Rights } from './rights';
import type { SeedStore } from './seed-store';

/** A role that only EC2 can assume, with what every node needs: its seed, images from ECR, and Session Manager. */
export class NodeRole extends Construct {
  readonly role: iam.Role;
  readonly profileArn: string;

  constructor(scope: Construct, id: string, store: SeedStore, kind: string) {
    super(scope, id);
    this.role = new iam.Role(this, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
    this.profileArn = new iam.CfnInstanceProfile(this, 'Profile', { roles: [this.role.roleName] }).attrArn;
    store.grantBoot(this.role, kind, writableBy(kind));

    allow(this.role, ['ecr:GetAuthorizationToken', 'ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'], ['*']);
    // Not AmazonSSMManagedInstanceCore, which can read every parameter in the account.
    const channels = ['Create', 'Open'].flatMap((verb) => [`${verb}ControlChannel`, `${verb}DataChannel`]);
    allow(this.role, ['ssm:UpdateInstanceInformation', ...channels.map((action) => `ssmmessages:${action}`)], ['*']);
  }

  /** Lets a node of any of the cluster's groups see that it is being terminated, and say when it has drained. */
  grantDrain(clusterName: string, { isInline = false } = {}): void {
    const rights = isInline ? { allow: allow.bind(undefined, this.role) } : new Rights(this, 'Drain', this.role);
    const anyGroup = Stack.of(this).formatArn({ service: 'autoscaling', resource: 'autoScalingGroup:*' });
    const ofThisCluster = { StringEquals: { [`aws:ResourceTag/${clusterTag(clusterName)}`]: 'owned' } };
    rights.allow(['autoscaling:CompleteLifecycleAction'], [anyGroup], ofThisCluster);
    rights.allow(['autoscaling:DescribeAutoScalingInstances'], ['*']);
  }
}
