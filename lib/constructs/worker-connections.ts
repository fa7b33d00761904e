/** Rules between a group of workers and something in another stack, placed so that the stacks make no cycle. */
import { Names, Stack } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type { IConstruct } from 'constructs';
import { stacksIn, topOf } from './stack-order';
import type { WorkerCommons } from './worker-commons';

/**
 * The security group that all workers have. The CDK would put each rule beside it, in the control plane's stack. A rule
 * that names something of a later stack goes into that stack instead.
 */
export class SharedConnections extends ec2.Connections {
  constructor(private readonly workers: WorkerCommons) {
    super({ securityGroups: [workers.securityGroup] });
  }

  override allowFrom(other: ec2.IConnectable, port: ec2.Port, description?: string): void {
    const { securityGroup: shared } = this.workers;
    const peers = other.connections.securityGroups;
    const later = isPeer(other) && peers.length === 0 && this.laterStackIn(other.toIngressRuleConfig());
    if (later) return importInto(later, shared).connections.allowFrom(other, port, description);
    if (!peers.some((peer) => this.isLater(peer))) return super.allowFrom(other, port, description);
    for (const peer of peers) connect(peer, shared, port, description, 'source');
  }

  override allowTo(other: ec2.IConnectable, port: ec2.Port, description?: string): void {
    const peers = other.connections.securityGroups;
    if (!peers.some((peer) => this.isLater(peer))) return super.allowTo(other, port, description);
    for (const peer of peers) connect(this.workers.securityGroup, peer, port, description, 'target');
  }

  private laterStackIn(rule: unknown): Stack | undefined {
    return stacksIn(this.workers.securityGroup, () => rule).find((stack) => this.isLater(stack));
  }

  /**
   * Whether a construct's stack is deployed after ours, as far as that shows before the app is complete: it has
   * workers, uses our VPC, or depends on us by name.
   */
  private isLater(construct: IConstruct): boolean {
    const [home, stack] = [Stack.of(this.workers.securityGroup), Stack.of(construct)];
    if (stack === home) return false;
    const resource = construct.node.defaultChild;
    const ofVpc = resource instanceof ec2.CfnSecurityGroup ? stacksIn(resource, () => resource.vpcId) : [];
    return this.workers.stacks.has(stack) || [...ofVpc, ...topOf(stack).dependencies].includes(home);
  }
}

/**
 * A group's own security group, as a load balancer sees it. The group refers to the target group, so the balancer's
 * stack is the earlier one and cannot refer back. This class therefore gives the balancer no security group, and adds
 * both rules itself.
 */
export class TargetConnections extends ec2.Connections {
  constructor(private readonly target: ec2.ISecurityGroup) {
    super();
  }

  override allowFrom(other: ec2.IConnectable, port: ec2.Port, description?: string): void {
    for (const peer of other.connections.securityGroups) connect(peer, this.target, port, description, 'target');
  }
}

/** Adds the outbound and the inbound rule, both in the stack of one end. */
function connect(
  source: ec2.ISecurityGroup,
  target: ec2.ISecurityGroup,
  port: ec2.Port,
  description: string | undefined,
  beside: 'source' | 'target',
): void {
  source.addEgressRule(target, port, description, beside === 'target');
  target.addIngressRule(source, port, description, beside === 'source');
}

/** Once for each stack, so that two groups that ask for the same rule get one. */
function importInto(stack: Stack, group: ec2.ISecurityGroup): ec2.ISecurityGroup {
  const id = `Imported${Names.uniqueId(group)}`;
  const found = stack.node.tryFindChild(id) as ec2.ISecurityGroup | undefined;
  return found ?? ec2.SecurityGroup.fromSecurityGroupId(stack, id, group.securityGroupId);
}

function isPeer(connectable: ec2.IConnectable): connectable is ec2.IPeer {
  return 'toIngressRuleConfig' in connectable;
}
