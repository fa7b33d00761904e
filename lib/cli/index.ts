import { Command, CommanderError } from 'commander';
import { readPackageJson } from '../spec/assets';
import { addAccountCommands, addFileCommands, addStackCommands } from './commands';
import { isFailure } from './failure';

const EXIT = { success: 0, failure: 1, wrongCall: 2 };

/** Runs the CLI, and gives back its exit code. */
export async function main(args: string[]): Promise<number> {
  const program = new Command('kubeseed')
    .description('Checks, rehearses and operates a cdk-kubeseed cluster.')
    .version(readPackageJson().version)
    .showHelpAfterError('Run kubeseed --help for the usage.')
    .exitOverride();
  addFileCommands(program.commandsGroup('On a cluster file or a cloud assembly:'));
  addAccountCommands(program.commandsGroup('Before a deploy:'));
  addStackCommands(program.commandsGroup('On a deployed cluster:'));

  try {
    await program.parseAsync(args, { from: 'user' });
    return EXIT.success;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongCall;
    const isExpected = isFailure(error) || (error as NodeJS.ErrnoException).syscall !== undefined;
    if (!isExpected) throw error;
    const { message } = error as Error;
    if (message) console.error(message);
    return isFailure(error) && error.isWrongCall ? EXIT.wrongCall : EXIT.failure;
  }
}
