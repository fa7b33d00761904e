import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { AgentConfig } from '../protocol/agent-config';
import { PATHS, PORTS } from '../protocol/conventions';

export const RUN_FOLDER = '/run/kubeseed';
/**
 * This file exists once the boot's outcome has been reported. The seeder's watchdog, which reports for an agent that
 * does not run, looks for it too.
 */
export const REPORTED = `${RUN_FOLDER}/reported`;

type Fact =
  | 'INSTANCE_ID'
  | 'ADDRESS'
  | 'REGION'
  | 'URL_SUFFIX'
  | 'BUCKET'
  | 'ASSIGNMENT'
  | 'SLOT'
  | 'STACK'
  | 'CREATION_WAIT'
  | 'GROUP'
  | 'STARTED'
  | 'DEADLINE';

/** A fact about this node, from the environment file that the seeder has written. */
export function fact(name: Fact): string {
  const value = process.env[`KUBESEED_${name}`];
  if (value === undefined) throw new Error(`KUBESEED_${name} is not set. Run the agent through its systemd unit.`);
  return value;
}

/** The digest of the revision whose files are installed. A switch changes it under the programs that keep running. */
export function installedRevision(): string {
  return readFileSync(`${RUN_FOLDER}/revision`, 'utf8').trim();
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
    execFile(program, args, { timeout: 600_000, maxBuffer: 16 << 20 }, (error, stdout, stderr) => {
      if (error) reject(new CommandError(`${program}: ${lastLine(stderr) || error.message}`, error.code));
      else resolve(stdout);
    });
  });
}

/** Runs one of the seeder's commands. Several of the agent's services do so, and they take turns. */
export function seeder(...args: string[]): Promise<string> {
  return run('flock', `${RUN_FOLDER}/seeder.lock`, PATHS.seeder, ...args);
}

export function readConfig(): AgentConfig {
  return JSON.parse(readFileSync(PATHS.agentConfig, 'utf8')) as AgentConfig;
}

/**
 * The IDs of the processes that have a command-line argument. It leaves out the log wrapper, which has its child's
 * arguments, and the processes of a trial.
 */
export function processesWith(argument: string): number[] {
  const network = readlinkSync('/proc/self/ns/net');
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.filter((pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
      return words.includes(argument) && words[0] !== '/go-runner' && readlinkSync(`/proc/${pid}/ns/net`) === network;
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
