import { type ChildProcess, execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** Runs a command and gives back its output. Its failure carries what it printed. */
export function run(
  command: string[],
  options: { input?: string; env?: NodeJS.ProcessEnv; cwd?: string } = {},
): Promise<string> {
  const [program = '', ...args] = command;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 1 << 28, ...options }, (error, stdout, stderr) => {
      if (error)
        reject(
          new Error(`${command.join(' ').slice(0, 300)} failed: ${(stderr + stdout).slice(-3000) || error.message}`),
        );
      else resolve(stdout);
    });
    // A command need not read its input.
    child.stdin?.on('error', () => undefined).end(options.input);
  });
}

/** Starts a command that runs until it is stopped, with its output in a file. */
export function start([program = '', ...args]: string[], log: string, options: SpawnOptions = {}): ChildProcess {
  const output = openSync(log, 'a');
  const child = spawn(program, args, { stdio: ['pipe', output, output], ...options });
  closeSync(output);
  return child;
}

export async function exited(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
}

export function stop(child: ChildProcess): Promise<void> {
  child.kill('SIGKILL');
  return exited(child);
}

/** A server's listener that passes each connection on. */
export function relay(to: NetConnectOpts): (socket: Socket) => void {
  return (socket) => pipeline(socket, connect(to), socket, () => socket.destroy());
}

/** Polls until the probe gives something truthy without throwing, or the time is up. */
export async function until<T>(what: string, probe: () => Promise<T> | T, seconds = 120): Promise<NonNullable<T>> {
  const [started, deadline] = [Date.now(), Date.now() + seconds * 1000];
  let cause: unknown;
  do {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(Math.min(500, 20 + (Date.now() - started) / 10));
  } while (Date.now() < deadline);
  throw new Error(`Gave up after ${seconds} s waiting for ${what}`, { cause });
}
