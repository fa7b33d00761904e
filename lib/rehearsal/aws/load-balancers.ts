import type { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { start, stop, until } from '../processes';
import type { Iam } from './iam';
import { AwsError, type Call, listed, type Operations } from './protocol';

/** The properties of a target group, as its template has them. */
export interface TargetGroup {
  readonly Port: number;
  readonly TargetType?: string;
  readonly HealthCheckProtocol: string;
  readonly HealthCheckPath: string;
  readonly HealthCheckIntervalSeconds: number;
  readonly HealthCheckTimeoutSeconds: number;
  readonly HealthyThresholdCount: number;
  readonly UnhealthyThresholdCount: number;
  readonly TargetGroupAttributes?: { Key: string; Value: string }[];
  readonly Targets?: { Id: string }[];
}

/**
 * Network load balancers: an HAProxy for each listener, with its target group's health check. It calls targets
 * from the balancer's own address, by which their security groups know it.
 */
export class LoadBalancers {
  readonly groups = new Map<string, TargetGroup>();
  private readonly proxies: ChildProcess[] = [];

  constructor(
    private readonly iam: Iam,
    private readonly haproxy: string[],
    private readonly folder: string,
  ) {}

  async listen(address: string, port: number, groupArn: string): Promise<void> {
    const group = this.group(groupArn);
    refuseHairpin(group);
    const file = `${this.socketOf(groupArn)}.cfg`;
    const lines = [
      `global\n stats socket ${this.socketOf(groupArn)} level admin\n maxconn 1000`,
      `listen api\n mode tcp\n bind ${address}:${port}\n source ${address}\n balance roundrobin\n retries 0`,
      ` timeout connect ${group.HealthCheckTimeoutSeconds}s\n timeout check ${group.HealthCheckTimeoutSeconds}s`,
      ` timeout client 350s\n timeout server 350s\n option httpchk GET ${group.HealthCheckPath}\n`,
    ];
    writeFileSync(file, lines.join('\n'));
    this.proxies.push(start([...this.haproxy, '-db', '-f', file], `${file}.log`));
    await until('HAProxy', () => this.command(groupArn, 'show info'), 20);
    for (const { Id } of group.Targets ?? []) await this.register(groupArn, Id);
  }

  /** Whether each target is healthy, by address. */
  async health(groupArn: string): Promise<Record<string, boolean>> {
    const rows = (await this.command(groupArn, 'show stat -1 4 -1'))
      .split('\n')
      .filter((row) => row.startsWith('api,'));
    return Object.fromEntries(
      rows
        .map((row) => row.split(','))
        .flatMap(({ 1: name = '', 17: status = '' }) => (status === 'MAINT' ? [] : [[name, status.startsWith('UP')]])),
    );
  }

  async stop(): Promise<void> {
    await Promise.all(this.proxies.map(stop));
  }

  readonly operations: Operations = {
    RegisterTargets: (call) => this.changeTargets(call, 'RegisterTargets', (arn, id) => this.register(arn, id)),
    DeregisterTargets: (call) =>
      this.changeTargets(call, 'DeregisterTargets', (arn, id) => this.command(arn, `disable server api/${id}`)),
    DescribeTargetHealth: async ({ caller, parameters: { TargetGroupArn = '' } }) => {
      this.iam.require(caller, 'elasticloadbalancing:DescribeTargetHealth', '*');
      const member = Object.entries(await this.health(TargetGroupArn)).map(([Id, healthy]) => ({
        Target: { Id, Port: this.group(TargetGroupArn).Port },
        TargetHealth: { State: healthy ? 'healthy' : 'unhealthy' },
      }));
      return { TargetHealthDescriptions: { member } };
    },
  };

  private async changeTargets(call: Call, action: string, change: (arn: string, id: string) => Promise<unknown>) {
    const { TargetGroupArn = '' } = call.parameters;
    this.iam.require(call.caller, `elasticloadbalancing:${action}`, TargetGroupArn);
    for (const id of listed(call, 'Targets.member.N.Id')) await change(TargetGroupArn, id);
    return {};
  }

  private async register(groupArn: string, address: string): Promise<void> {
    if (address in (await this.health(groupArn))) return;
    const group = this.group(groupArn);
    const keepsConnections =
      attribute(group, 'target_health_state.unhealthy.connection_termination.enabled') === 'false';
    const check = [
      `check inter ${group.HealthCheckIntervalSeconds}s rise ${group.HealthyThresholdCount} fall ${group.UnhealthyThresholdCount}`,
      // A network load balancer does not verify its targets, and its checks do not speak TLS 1.3.
      group.HealthCheckProtocol === 'HTTPS' ? 'check-ssl verify none ssl-max-ver TLSv1.2' : '',
      keepsConnections ? '' : 'on-marked-down shutdown-sessions',
    ];
    const server = `api/${address}`;
    await this.command(groupArn, `add server ${server} ${address}:${group.Port} ${check.join(' ')}`);
    await this.command(groupArn, `enable health ${server}; enable server ${server}; set server ${server} health down`);
  }

  private command(groupArn: string, line: string): Promise<string> {
    const socket = connect(this.socketOf(groupArn));
    socket.write(`${line}\n`);
    return text(socket);
  }

  private group(arn: string): TargetGroup {
    const group = this.groups.get(arn);
    if (!group) throw new AwsError('TargetGroupNotFound', `${arn} does not exist`);
    return group;
  }

  private socketOf(groupArn: string): string {
    return join(this.folder, groupArn.replace(/.*\//, ''));
  }
}

function attribute({ TargetGroupAttributes = [] }: TargetGroup, key: string): string | undefined {
  return TargetGroupAttributes.find(({ Key }) => Key === key)?.Value;
}

/** AWS accepts such a group, and then loses connections by chance. HAProxy would lose none, so this fails at once. */
function refuseHairpin(group: TargetGroup): void {
  const byDefault = String(group.TargetType !== 'ip');
  if ((attribute(group, 'preserve_client_ip.enabled') ?? byDefault) === 'true') {
    throw new Error(
      "The target group preserves its clients' addresses, so a node that calls the balancer hangs whenever it is " +
        'sent to itself. Set preserve_client_ip.enabled to false.',
    );
  }
}
