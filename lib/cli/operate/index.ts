/** The commands for a deployed cluster. */
import { describe } from '../../aws/errors';
import { Failure, isFailure } from '../failure';
import { listBackups, takeBackup } from './backup';
import { Deployment, type Target } from './deployment';
import { kubeconfig } from './kubeconfig';
import { logs } from './logs';
import { restore } from './restore';
import { status } from './status';
import { tunnel } from './tunnel';

const COMMANDS = { kubeconfig, tunnel, status, logs, listBackups, takeBackup, restore };

export type CommandName = keyof typeof COMMANDS;

const WAYS_OUT: [RegExp, string][] = [
  [/^(CredentialsProviderError|TokenProviderError)/, 'There are no AWS credentials. Log in, or give --profile.'],
  [/^(ExpiredToken|InvalidClientTokenId|InvalidAccessKeyId)/, 'AWS does not take your credentials. Log in again.'],
  [/^(AccessDenied|UnauthorizedOperation)/, 'You lack a right in AWS.'],
  [/Region is missing/, 'No AWS region is set. Give --region.'],
];

/** `options` are those that the command was declared with. */
export async function operate(name: CommandName, options: Target, argument?: string): Promise<void> {
  try {
    await COMMANDS[name](await Deployment.find(options), options as never, argument);
  } catch (error) {
    if (isFailure(error)) throw error;
    const [, wayOut] = WAYS_OUT.find(([pattern]) => pattern.test(String(rootOf(error)))) ?? [];
    const message = describe(error).replace(/\s+/g, ' ');
    throw new Failure(wayOut ? `${wayOut} (${message})` : message);
  }
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}
