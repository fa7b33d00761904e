import type { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { start, stop, until } from '../processes';
import type { TargetGroup } from './target-group';

/** Each target is a server in both backends. HAProxy would act on a check at once if one server did both jobs. */
export const TRAFFIC = 'traffic';
export const CHECKS = 'checks';

/** One listener's HAProxy. It calls targets from the balancer's address, by which their security groups know it. */
export class Haproxy {
  private process?: ChildProcess;

  constructor(
    private readonly socket: string,
    private readonly group: TargetGroup,
  ) {}

  async start(program: string[], address: string, port: number): Promise<void> {
    const { HealthCheckTimeoutSeconds: timeout, HealthCheckPath } = this.group;
    const file = `${this.socket}.cfg`;
    const lines = [
      `global\n stats socket ${this.socket} level admin\n maxconn 1000`,
      `defaults\n mode tcp\n source ${address}\n balance roundrobin\n retries 0`,
      ` timeout connect ${timeout}s\n timeout check ${timeout}s\n timeout client 350s\n timeout server 350s`,
      `listen ${TRAFFIC}\n bind ${address}:${port}`,
      `backend ${CHECKS}\n option httpchk GET ${HealthCheckPath}\n`,
    ];
    writeFileSync(file, lines.join('\n'));
    this.process = start([...program, '-db', '-f', file], `${file}.log`);
    await until('HAProxy', () => this.command('show info'), 20).catch(async (error: unknown) => {
      await this.stop();
      throw error;
    });
  }

  async stop(): Promise<void> {
    if (this.process) await stop(this.process);
  }

  /** Both servers are disabled at first. */
  async addServers(address: string): Promise<void> {
    const { Port, HealthCheckIntervalSeconds, HealthyThresholdCount, UnhealthyThresholdCount } = this.group;
    const check = [
      `check inter ${HealthCheckIntervalSeconds}s rise ${HealthyThresholdCount} fall ${UnhealthyThresholdCount}`,
      // A network load balancer does not verify its targets, and its checks do not speak TLS 1.3.
      this.group.HealthCheckProtocol === 'HTTPS' ? 'check-ssl verify none ssl-max-ver TLSv1.2' : '',
    ];
    for (const [backend, options] of Object.entries({ [TRAFFIC]: '', [CHECKS]: check.join(' ') })) {
      const answer = await this.command(`add server ${backend}/${address} ${address}:${Port} ${options}`);
      if (!answer.includes('New server registered'))
        throw new Error(`HAProxy refused the target ${address}: ${answer}`);
    }
  }

  /** The addresses that pass their checks. */
  async passing(): Promise<Set<string>> {
    const rows = (await this.command('show stat -1 4 -1')).split('\n').map((row) => row.split(','));
    const up = rows.filter(({ 0: backend, 17: status }) => backend === CHECKS && status?.startsWith('UP'));
    return new Set(up.flatMap(([, name]) => name ?? []));
  }

  command(line: string): Promise<string> {
    const socket = connect(this.socket);
    socket.write(`${line}\n`);
    return text(socket);
  }
}
