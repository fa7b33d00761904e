/** The commands for a deployed cluster. */
import { awsFailure } from '../aws-failure';
import { listBackups, takeBackup } from './backup';
import { Deployment, type Target } from './deployment';
import { pauseHealer, resumeHealer } from './healer';
import { kubeconfig } from './kubeconfig';
import { logs } from './logs';
import { restore } from './restore';
import { status } from './status';
import { tunnel } from './tunnel';

export { Account } from './account';

const COMMANDS = { kubeconfig, tunnel, status, logs, listBackups, takeBackup, restore, pauseHealer, resumeHealer };

export type CommandName = keyof typeof COMMANDS;

/** `options` are those that the command was declared with. */
export async function operate(name: CommandName, options: Target, argument?: string): Promise<void> {
  try {
    await COMMANDS[name](await Deployment.find(options), options as never, argument);
  } catch (error) {
    throw awsFailure(error);
  }
}
