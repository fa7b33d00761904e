import { join } from 'node:path';
import type { Harshness } from '../harshness';
import { Haproxy } from './haproxy';
import type { Iam } from './iam';
import { AwsError, type Call, listed, type Operations } from './protocol';
import { refuseHairpin, type TargetGroup } from './target-group';
import { isRegistered, TargetPool } from './target-pool';

/** Network load balancers: an HAProxy for each listener, with its target group's health check. */
export class LoadBalancers {
  readonly groups = new Map<string, TargetGroup>();
  private readonly pools = new Map<string, TargetPool>();

  constructor(
    private readonly iam: Iam,
    private readonly haproxy: string[],
    private readonly folder: string,
    private readonly harshness: Harshness,
  ) {}

  async listen(address: string, port: number, groupArn: string): Promise<void> {
    const group = this.group(groupArn);
    refuseHairpin(group);
    if (this.pools.has(groupArn)) throw new Error(`The rehearsal cannot give ${groupArn} a second listener`);
    const proxy = new Haproxy(join(this.folder, groupArn.replace(/.*\//, '')), group);
    await proxy.start(this.haproxy, address, port);
    const pool = new TargetPool(proxy, () => this.groups.get(groupArn) ?? group, this.harshness);
    this.pools.set(groupArn, pool);
    for (const { Id } of group.Targets ?? []) await pool.register(Id);
  }

  /** As CloudFormation does, it registers the targets that are new in the template, and deregisters those that have left it. */
  async update(groupArn: string, group: TargetGroup): Promise<void> {
    const idsOf = ({ Targets = [] }: TargetGroup) => Targets.map(({ Id }) => Id);
    const [before, after, pool] = [idsOf(this.group(groupArn)), idsOf(group), this.pools.get(groupArn)];
    this.groups.set(groupArn, group);
    for (const id of after.filter((one) => !before.includes(one))) await pool?.register(id);
    for (const id of before.filter((one) => !after.includes(one))) await pool?.deregister(id);
  }

  /** Whether each registered target is healthy, by address. */
  async health(groupArn: string): Promise<Record<string, boolean>> {
    const registered = [...(await this.pool(groupArn).states())].filter(([, state]) => isRegistered(state));
    return Object.fromEntries(registered.map(([address, state]) => [address, state === 'healthy']));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.stop()));
  }

  readonly operations: Operations = {
    RegisterTargets: (call) => this.changeTargets(call, 'RegisterTargets', (pool, id) => pool.register(id)),
    DeregisterTargets: (call) => this.changeTargets(call, 'DeregisterTargets', (pool, id) => pool.deregister(id)),
    DescribeTargetHealth: async (call) => {
      this.iam.require(call.caller, 'elasticloadbalancing:DescribeTargetHealth', '*');
      const { TargetGroupArn = '' } = call.parameters;
      const { Port } = this.group(TargetGroupArn);
      const states = await this.pool(TargetGroupArn).states();
      const asked = listed(call, 'Targets.member.N.Id');
      const member = (asked.length > 0 ? asked : [...states.keys()]).map((Id) => ({
        Target: { Id, Port },
        TargetHealth: { State: states.get(Id) ?? 'unused' },
      }));
      return { TargetHealthDescriptions: { member } };
    },
  };

  private async changeTargets(call: Call, action: string, change: (pool: TargetPool, id: string) => Promise<void>) {
    const { TargetGroupArn = '' } = call.parameters;
    this.iam.require(call.caller, `elasticloadbalancing:${action}`, TargetGroupArn);
    for (const id of listed(call, 'Targets.member.N.Id')) await change(this.pool(TargetGroupArn), id);
    return {};
  }

  private group(arn: string): TargetGroup {
    const group = this.groups.get(arn);
    if (!group) throw new AwsError('TargetGroupNotFound', `${arn} does not exist`);
    return group;
  }

  private pool(groupArn: string): TargetPool {
    const pool = this.pools.get(groupArn);
    if (!pool) throw new Error(`No listener forwards to ${groupArn}`);
    return pool;
  }
}
