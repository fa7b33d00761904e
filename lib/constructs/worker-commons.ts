import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import { type Construct, DependencyGroup } from 'constructs';
import { HandlerRights } from './handler-rights';
import type { Cluster } from './machines';
import { NodeRole } from './node-role';
import { grantFiles } from './source-grants';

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
  readonly identity: NodeRole;
  readonly securityGroup: ec2.ISecurityGroup;
  readonly endpoint: string;
  /** Workers are created, and rolled, only after these. */
  readonly after = new DependencyGroup();
  private readonly names = new Set<string>();

  constructor(
    private readonly controlPlane: Construct,
    { cluster: { spec, store }, securityGroup, endpoint, expected = [] }: WorkerCommonsProps,
  ) {
    this.securityGroup = securityGroup;
    this.endpoint = endpoint;
    this.identity = new NodeRole(controlPlane, 'Workers', store, 'workers');
    this.identity.grantDrain(spec.name);
    grantFiles(new HandlerRights(controlPlane, store), spec.files);
    controlPlane.node.addValidation({
      validate: () =>
        expected
          .filter((name) => !this.names.has(name))
          .map((name) => `A file or unit is for the nodes ${name}, but no WorkerGroup has that name.`),
    });
  }

  claimName(name: string): void {
    if (this.names.has(name)) throw new Error(`${this.controlPlane.node.path} already has workers called ${name}.`);
    this.names.add(name);
  }
}
