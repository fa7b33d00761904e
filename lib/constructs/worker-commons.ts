import { type CfnResource, Stack } from 'aws-cdk-lib';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import { type Construct, DependencyGroup } from 'constructs';
import { withoutRolePath } from '../spec/values';
import { HandlerRights } from './handler-rights';
import type { Cluster } from './machines';
import { NodeRole } from './node-role';
import { grantFiles } from './source-grants';
import { confineGroupRoles } from './store-access';

export interface WorkerCommonsProps {
  readonly cluster: Cluster;
  readonly securityGroup: ec2.ISecurityGroup;
  /** The internal load balancer's name. */
  readonly endpoint: string;
  /** The groups that files and units are for. */
  readonly expected?: readonly string[];
}

/** What a control plane holds for all its worker groups, so that a new group changes nothing in its stack. */
export class WorkerCommons {
  /** The role of the groups that have none of their own. */
  readonly identity: NodeRole;
  /** Every worker has it. It admits the cluster's own traffic. */
  readonly securityGroup: ec2.ISecurityGroup;
  readonly endpoint: string;
  /** Workers are created, and rolled, only after these. */
  readonly after = new DependencyGroup();
  /** The stacks that have a worker group. */
  readonly stacks = new Set<Stack>();
  private readonly cluster: Cluster;
  private readonly names = new Set<string>();
  private readonly groupsByRole = new Map<string, string>();

  constructor(
    private readonly controlPlane: Construct,
    { cluster, securityGroup, endpoint, expected = [] }: WorkerCommonsProps,
  ) {
    const { spec, store } = cluster;
    this.cluster = cluster;
    this.securityGroup = securityGroup;
    this.endpoint = endpoint;
    this.identity = new NodeRole(controlPlane, 'Workers', store, 'workers');
    this.identity.grantDrain(spec.name);
    this.identity.role.takeGrantsFromAnyStack();
    confineGroupRoles(store);
    grantFiles(new HandlerRights(controlPlane, store), spec.files);
    controlPlane.node.addValidation({
      validate: () =>
        expected
          .filter((name) => !this.names.has(name))
          .map((name) => `A file or unit is for the nodes ${name}, but no WorkerGroup has that name.`),
    });
  }

  /** Throws if another group has the name, or the role. */
  claim(name: string, roleArn?: string): void {
    const { path } = this.controlPlane.node;
    if (this.names.has(name)) throw new Error(`${path} already has workers called ${name}.`);
    this.names.add(name);
    if (roleArn === undefined) return;
    const other = this.groupsByRole.get(withoutRolePath(roleArn));
    if (other)
      throw new Error(
        `The workers ${other} and ${name} of ${path} have one role, which would open each one's files to the other. Give each a role.`,
      );
    this.groupsByRole.set(withoutRolePath(roleArn), name);
  }

  /**
   * Has a group's stack refer to all that any group may use, in a resource's metadata. The control plane's outputs then
   * stay as they are when a group changes its role or its zones. An export that went while in use would fail the deploy.
   */
  holdReferences(resource: CfnResource): void {
    const stack = Stack.of(resource);
    if (this.stacks.has(stack)) return;
    this.stacks.add(stack);
    if (stack === Stack.of(this.controlPlane)) return;
    const { store, network } = this.cluster;
    resource.addMetadata('cdk-kubeseed:references', [
      ...[this.identity.role.roleName, this.identity.profileArn, store.bucket.bucketArn, store.key.keyArn],
      ...[network.vpc.vpcId, ...network.subnets.map(({ subnetId }) => subnetId)],
    ]);
  }
}
