import { Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { clusterTag } from '../protocol/conventions';
import { InstanceRole } from './instance-role';
import { allow } from './policy';
import { Rights } from './rights';
import type { SeedStore } from './seed-store';
import { accessOf, confineRole, grantAccess } from './store-access';

/** The role and the instance profile that instances launch with. They have to depend on it. */
export interface Identity extends Construct {
  readonly role: iam.IRole;
  readonly profileArn: string;
  /** What the nodes may do in the stack of `scope`, which need not be their role's. */
  rightsIn(scope: Construct): Rights;
}

/** The role that all nodes of one kind share. It is in the control plane's stack. */
export class NodeRole extends Construct implements Identity {
  readonly role: InstanceRole;
  readonly profileArn: string;

  constructor(scope: Construct, id: string, store: SeedStore, kind: string) {
    super(scope, id);
    this.role = new InstanceRole(this, 'Role');
    this.profileArn = new iam.CfnInstanceProfile(this, 'Profile', { roles: [this.role.roleName] }).attrArn;
    grantNode(this.role, store, kind);
    confineRole(store, this.role, accessOf(kind));
  }

  rightsIn(scope: Construct): Rights {
    return Rights.inStackOf(scope, 'NodePolicy', this.role);
  }

  /** Lets a node of any of the cluster's groups see that it is being terminated, and say when it has drained. */
  grantDrain(clusterName: string, { isInline = false } = {}): void {
    const rights = isInline ? { allow: allow.bind(undefined, this.role) } : new Rights(this, 'Drain', this.role);
    grantHooks(this, rights, { StringEquals: { [`aws:ResourceTag/${clusterTag(clusterName)}`]: 'owned' } });
  }
}

/** What every node needs: its seed, images from ECR, and Session Manager. `folder` is that of its files in the store. */
export function grantNode(grantee: iam.IGrantable, store: SeedStore, folder: string): void {
  grantAccess(store, grantee, accessOf(folder));
  allow(grantee, ['ecr:GetAuthorizationToken', 'ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'], ['*']);
  // Not AmazonSSMManagedInstanceCore, which can read every parameter in the account.
  const channels = ['Create', 'Open'].flatMap((verb) => [`${verb}ControlChannel`, `${verb}DataChannel`]);
  allow(grantee, ['ssm:UpdateInstanceInformation', ...channels.map((action) => `ssmmessages:${action}`)], ['*']);
}

/** Lets a node complete its lifecycle hooks, in the groups that meet the conditions. */
export function grantHooks(scope: Construct, rights: Pick<Rights, 'allow'>, conditions: iam.Conditions): void {
  const anyGroup = Stack.of(scope).formatArn({ service: 'autoscaling', resource: 'autoScalingGroup:*' });
  rights.allow(['autoscaling:CompleteLifecycleAction'], [anyGroup], conditions);
  rights.allow(['autoscaling:DescribeAutoScalingInstances'], ['*']);
}
