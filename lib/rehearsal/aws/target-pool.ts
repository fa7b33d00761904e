import { setTimeout as sleep } from 'node:timers/promises';
import type { Harshness } from '../harshness';
import { CHECKS, type Haproxy, TRAFFIC } from './haproxy';
import { attribute, type TargetGroup } from './target-group';

export type TargetState = 'initial' | 'healthy' | 'unhealthy' | 'draining' | 'unused';

interface Target {
  state: TargetState;
  /** When it entered its state, in milliseconds since 1970. */
  since: number;
  /** When it was last known to be healthy. Absent while it gets no new connections. */
  lastHealthy?: number;
}

const POLL_MS = 200;
const DEFAULT_DEREGISTRATION_SECONDS = 300;

/** The targets of one group. It reports what the checks find at once, and takes traffic away only after the lag. */
export class TargetPool {
  private readonly targets = new Map<string, Target>();
  private lastTurn: Promise<unknown> = Promise.resolve();
  private isStopped = false;
  private readonly polling: Promise<void>;

  constructor(
    private readonly proxy: Haproxy,
    private readonly group: () => TargetGroup,
    private readonly harshness: Harshness,
  ) {
    this.polling = this.poll();
  }

  /** The state of each target that is registered or draining, by address. */
  states(): Promise<Map<string, TargetState>> {
    return this.inTurn(async () => {
      await this.follow();
      const known = [...this.targets].filter(([, { state }]) => state !== 'unused');
      return new Map(known.map(([address, { state }]) => [address, state]));
    });
  }

  register(address: string): Promise<void> {
    return this.inTurn(async () => {
      const known = this.targets.get(address);
      if (known && isRegistered(known.state)) return;
      if (!known) await this.proxy.addServers(address);
      const server = `${CHECKS}/${address}`;
      await this.proxy.command(`enable health ${server}; enable server ${server}; set server ${server} health down`);
      this.targets.set(address, { ...known, state: 'initial', since: Date.now() });
    });
  }

  deregister(address: string): Promise<void> {
    return this.inTurn(async () => {
      const target = this.targets.get(address);
      if (!target || !isRegistered(target.state)) return;
      await this.proxy.command(`disable server ${CHECKS}/${address}`);
      Object.assign(target, { state: 'draining', since: Date.now() });
    });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.polling;
    await this.proxy.stop();
  }

  private async poll(): Promise<void> {
    while (!this.isStopped) {
      // A fault that lasts is thrown at whoever asks for the states.
      await this.states().catch(() => undefined);
      await sleep(POLL_MS);
    }
  }

  /** Brings each target's state, and its share of the traffic, up to date with the checks. */
  private async follow(): Promise<void> {
    const passing = await this.proxy.passing();
    for (const [address, target] of this.targets) {
      const server = `${TRAFFIC}/${address}`;
      const state = this.nextState(target, passing.has(address));
      if (state === 'healthy') {
        if (target.lastHealthy === undefined) await this.proxy.command(`enable server ${server}`);
        target.lastHealthy = Date.now();
      } else if (target.lastHealthy !== undefined && hasPassed(this.harshness.balancerLagSeconds, target.lastHealthy)) {
        await this.proxy.command(`disable server ${server}`);
        target.lastHealthy = undefined;
      }
      if (target.state === 'healthy' && state === 'unhealthy' && this.cutsConnections())
        await this.proxy.command(`shutdown sessions server ${server}`);
      if (state !== target.state) Object.assign(target, { state, since: Date.now() });
    }
  }

  private nextState({ state, since }: Target, isPassing: boolean): TargetState {
    const group = this.group();
    if (!isRegistered(state)) {
      const delay = Number(attribute(group, 'deregistration_delay.timeout_seconds') ?? DEFAULT_DEREGISTRATION_SECONDS);
      return hasPassed(delay, since) ? 'unused' : state;
    }
    if (isPassing) return 'healthy';
    // The first check may come a whole interval after the registration.
    const firstChecks = group.HealthCheckIntervalSeconds * (group.HealthyThresholdCount + 1);
    return state === 'initial' && !hasPassed(firstChecks, since) ? 'initial' : 'unhealthy';
  }

  private cutsConnections(): boolean {
    return attribute(this.group(), 'target_health_state.unhealthy.connection_termination.enabled') !== 'false';
  }

  /** One change at a time, so that a poll never applies what it read before a target was registered again. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }
}

export function isRegistered(state: TargetState): boolean {
  return state !== 'draining' && state !== 'unused';
}

function hasPassed(seconds: number, since: number): boolean {
  return Date.now() - since >= seconds * 1000;
}
