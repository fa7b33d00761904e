import { Stack, Tags } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { onlyWorkers } from '../plan/group-tags';
import { WORKER_TAG } from '../protocol/conventions';
import { WorkerJoin } from '../spec/options';
import { sha256 } from '../store/digest';
import { folderOf } from '../store/keys';
import { InstanceRole } from './instance-role';
import type { Cluster } from './machines';
import { grantHooks, grantNode, type Identity } from './node-role';
import { allow, attachPolicy } from './policy';
import { Rights } from './rights';
import { denyClusterSecrets } from './store-access';
import type { WorkerCommons } from './worker-commons';

export interface GroupRoleProps {
  readonly cluster: Cluster;
  readonly workers: WorkerCommons;
  readonly group: string;
  /** The user's role, as an object or by its ARN. Without one, the group gets a new role. */
  readonly given?: iam.IRole | string;
}

/** The role of one group of workers. All that it takes is in the group's stack, wherever the role itself is. */
export class GroupRole extends Construct implements Identity {
  readonly role: iam.IRole;
  readonly profileArn: string;

  constructor(scope: Construct, { cluster: { spec, store }, workers, group, given }: GroupRoleProps) {
    super(scope, idFor(scope, given));
    this.role = typeof given === 'string' ? iam.Role.fromRoleArn(this, 'Role', given) : (given ?? this.newRole());
    this.profileArn = new iam.CfnInstanceProfile(this, 'Profile', { roles: [this.role.roleName] }).attrArn;

    const policy = attachPolicy(this, 'Node', this.role);
    grantNode(policy, store, folderOf({ kind: 'workers', group }));
    grantHooks(this, { allow: allow.bind(undefined, policy) }, onlyWorkers(spec.name, group));
    if (this.role instanceof iam.Role) Tags.of(this.role).add(WORKER_TAG, group);
    else denyClusterSecrets(store, policy);

    if (spec.authentication.workerJoin !== WorkerJoin.IAM) return;
    const mapping = store.resource(this, 'Mapping', 'workerRole', { Group: group, RoleArn: this.role.roleArn });
    mapping.node.addDependency(workers.after);
  }

  rightsIn(): Rights {
    return Rights.inStackOf(this, 'NodePolicy', this.role);
  }

  private newRole(): iam.IRole {
    const role = new InstanceRole(this, 'Role');
    role.takeGrantsFromAnyStack();
    return role;
  }
}

/**
 * The construct's ID depends on the role, so that another role gets other resources. The group then rolls, and its old
 * nodes keep their rights until they have drained.
 */
function idFor(scope: Construct, given?: iam.IRole | string): string {
  if (given === undefined) return 'Identity';
  const arn: unknown = Stack.of(scope).resolve(typeof given === 'string' ? given : given.roleArn);
  return `Identity${sha256(JSON.stringify(arn)).slice(0, 8)}`;
}
