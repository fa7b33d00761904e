import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { writableBy } from '../store/keys';
import { allow } from './policy';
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
}
