import { Command, CommanderError } from 'commander';
import { readFileSync } from 'node:fs';
import { packagePath } from '../spec/assets';
import { check } from './check';
import { Failure } from './failure';
import { render } from './render';

const EXIT = { success: 0, failure: 1, wrongCall: 2 };
const FILE = ['[file]', 'the cluster file', 'cluster.yaml'] as const;
const NODES = ['--nodes <kind>', 'masters or apiServers', 'masters'] as const;

/** Runs the CLI, and gives back its exit code. */
export function main(args: string[]): number {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };
  const program = new Command('kubeseed')
    .description('Looks at a cdk-kubeseed cluster before it is deployed. It needs no AWS access.')
    .version(version)
    .showHelpAfterError('Run kubeseed --help for the usage.')
    .exitOverride();

  program
    .command('check')
    .description('report all that would keep the cluster from booting')
    .argument(...FILE)
    .option('--json', 'print the findings as JSON')
    .action(check);
  program
    .command('render')
    .description('write the files that a node gets, with placeholders for secrets and deploy-time values')
    .argument(...FILE)
    .option(...NODES)
    .requiredOption('--out <folder>', 'a new or empty folder, or one that render wrote before')
    .action(render);

  try {
    program.parse(args, { from: 'user' });
    return EXIT.success;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongCall;
    const isExpected = error instanceof Failure || (error as NodeJS.ErrnoException).syscall !== undefined;
    if (!isExpected) throw error;
    const { message } = error as Error;
    if (message) console.error(message);
    return error instanceof Failure && error.isWrongCall ? EXIT.wrongCall : EXIT.failure;
  }
}
