/** Notices, during a boot, a component that will never come up, so that nobody waits for the deadline. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../protocol/agent-config';
import type { Failure } from './boot-record';
import { lastWordsIn } from './last-words';
import { podExits, unitLog } from './logs';
import { run } from './node';
import type { Step } from './steps';

const POLL_MS = 3000;
const EXITS = 3;
/** The exits have to span this long. systemd restarts a unit within seconds, and a fault may pass in that time. */
const SPAN_MS = 20_000;

/** Errors that only say that something else is not there yet: a peer, the API, or a right that IAM has yet to spread. */
const WAITING =
  /connection refused|i\/o timeout|deadline exceeded|timed out waiting|leader ?election lost|cannot fetch cluster info|AccessDenied|UnauthorizedOperation/i;

const SYSTEMD_NOTES = /^(\S+\.service: (?!Failed to execute)|Failed to start ).*\n/gm;

interface Component {
  readonly name: string;
  /** The step that waits for it. */
  readonly step: Step;
  readonly exits: () => Promise<{ count: number; log: string }> | { count: number; log: string };
}

/** Judges one component's exits. */
export class CrashLoop {
  private count = 0;
  private streak = { error: '', firstCount: 0, began: NaN };

  /** `count` is how often it has exited so far, and `error` why it last did. */
  isHopeless(count: number, error: string, now: number): boolean {
    if (count <= this.count) return false;
    this.count = count;
    // Times, ports and process IDs differ from one exit to the next.
    const gist = `error ${error.replace(/\d+/g, '')}`;
    if (gist !== this.streak.error) this.streak = { error: gist, firstCount: count, began: now };
    return !WAITING.test(error) && count - this.streak.firstCount + 1 >= EXITS && now - this.streak.began >= SPAN_MS;
  }
}

/** Settles when a component keeps exiting with the same error. It rejects when `signal` aborts. */
export async function firstCrashLoop(config: AgentConfig, signal: AbortSignal): Promise<Failure> {
  const watched = componentsOf(config).map((component) => ({ ...component, loop: new CrashLoop() }));
  for (;;) {
    await sleep(POLL_MS, undefined, { signal });
    for (const { name, step, exits, loop } of watched) {
      const { count, log } = await exits();
      const error = lastWordsIn(log);
      if (loop.isHopeless(count, error, Date.now())) return { step, reason: `${name}: ${error}`, log };
    }
  }
}

/**
 * The components to watch, in the order in which they need each other. The user's are left out, since the boot does not
 * wait for them.
 */
function componentsOf({ member, etcd, login, controllers = [] }: AgentConfig): Component[] {
  const unit = (name: string, step: Step): Component => ({ name, step, exits: () => unitExits(name) });
  const pod = (name: string, step: Step): Component => ({ name, step, exits: () => podExits(name) });
  return [
    unit('containerd', 'images'),
    ...(member ? [unit('etcd', 'etcd')] : []),
    unit('kubelet', 'node'),
    ...(etcd ? [pod('kube-apiserver', 'api-server')] : []),
    ...(login ? [unit('kubeseed-login', 'login'), pod('aws-iam-authenticator', 'login')] : []),
    ...controllers.map(({ name }) => pod(name, 'controllers')),
  ];
}

async function unitExits(unit: string) {
  const count = Number(await run('systemctl', 'show', '--value', '--property=NRestarts', unit).catch(() => 0));
  if (count === 0) return { count, log: '' };
  // The log is cut at systemd's note of the last restart, since what follows belongs to the next run. systemd's notes
  // of the exit are dropped, since they name no cause.
  const log = await unitLog(unit, 1000);
  const ended = log.slice(0, log.lastIndexOf(`${unit}.service: Scheduled restart`));
  return { count, log: ended.replace(SYSTEMD_NOTES, '') };
}
