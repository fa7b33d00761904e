/** One program on trial. */
import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Program } from './programs';
import type { Result } from './protocol';
import { resultOfExit } from './verdict';

export interface Command {
  readonly words: readonly string[];
  readonly env: Record<string, string | undefined>;
}

export interface Launch extends Command {
  /** Rejects unless the program is healthy. */
  readonly probe: () => Promise<unknown>;
}

/**
 * The capabilities of a program on trial, which are fewer than a container's. With these nothing can mount, load a
 * module, make a device or change the network.
 */
const CAPABILITIES = ['chown', 'dac_override', 'fowner', 'setuid', 'setgid', 'sys_chroot', 'net_bind_service'];
const CONFINEMENT = ['--no-new-privs', '--inh-caps=-all', `--bounding-set=-all,+${CAPABILITIES.join(',+')}`];
const POLL_MS = 100;

/** Starts a program, and waits until it is healthy or has exited. The returned function tells how it stands by then. */
export async function start(program: Program, launch: Launch, patienceMs: number): Promise<() => Result> {
  const log = `/var/log/${program.name}.trial`;
  const output = openSync(log, 'a');
  let ended: Result | undefined;
  spawn('/usr/bin/setpriv', [...CONFINEMENT, '--', ...launch.words], {
    env: launch.env,
    stdio: ['ignore', output, output],
  })
    .on('error', ({ message }) => (ended = { state: 'unjudged', why: message }))
    .on('exit', (_, signal) => (ended = resultOfExit(program, readFileSync(log, 'utf8'), signal)));
  closeSync(output);

  const deadline = Date.now() + patienceMs;
  let complaint = '';
  while (!ended && Date.now() < deadline) {
    try {
      await launch.probe();
      return () => ended ?? { state: 'healthy' };
    } catch (error) {
      complaint = (error as Error).message;
    }
    await sleep(POLL_MS);
  }
  const why = `it neither exits nor gets healthy in ${patienceMs / 1000} s: ${complaint}`;
  return () => ended ?? { state: 'unjudged', why };
}
