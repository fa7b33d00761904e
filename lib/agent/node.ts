import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { AgentConfig } from '../protocol/agent-config';
import { PATHS, PORTS } from '../protocol/conventions';

export const RUN_FOLDER = '/run/kubeseed';

type Fact =
  | 'INSTANCE_ID'
  | 'ADDRESS'
  | 'REGION'
  | 'URL_SUFFIX'
  | 'BUCKET'
  | 'REVISION'
  | 'STACK'
  | 'CREATION_WAIT'
  | 'GROUP'
  | 'STARTED'
  | 'DEADLINE';

/** What the seeder wrote to the node's environment file. */
export function fact(name: Fact): string {
  const value = process.env[`KUBESEED_${name}`];
  if (value === undefined) throw new Error(`KUBESEED_${name} is not set. Run the agent through its systemd unit.`);
  return value;
}

export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: unknown,
  ) {
    super(message);
  }
}

/** Runs a program, and gives back its output. */
export function run(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: 300_000, maxBuffer: 16 << 20 }, (error, stdout, stderr) => {
      if (error) reject(new CommandError(`${program}: ${lastLine(stderr) || error.message}`, error.code));
      else resolve(stdout);
    });
  });
}

/** Has the seeder fetch and install the live sets. Two of the agent's services do so, and they take turns. */
export async function installLiveFiles(): Promise<void> {
  await run('flock', `${RUN_FOLDER}/seeder.lock`, PATHS.seeder, 'sync');
}

/** The processes that have an argument, leaving out the log wrapper, which has its child's. */
export function processesWith(argument: string): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.filter((pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
      return words.includes(argument) && words[0] !== '/go-runner';
    } catch {
      return false; // It has exited since.
    }
  });
}

/** The API server and the controllers. */
export function serverProcesses({ controllers = [] }: AgentConfig): number[] {
  const ports = [PORTS.apiServer, ...controllers.map(({ port }) => port)];
  return ports.flatMap((port) => processesWith(`--secure-port=${port}`));
}

export function lastLine(text: string): string {
  return text.trim().split('\n').at(-1) ?? '';
}
