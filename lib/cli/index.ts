import { Command, CommanderError, Option } from 'commander';
import { readPackageJson } from '../spec/assets';
import { check } from './check';
import { Failure } from './failure';
import { render } from './render';
import { diff } from './diff';
import { explain } from './explain';
import { init } from './init';

const EXIT = { success: 0, failure: 1, wrongCall: 2 };
const FILE = ['[file]', 'the cluster file', 'cluster.yaml'] as const;
const NODES = ['--nodes <name>', "masters, apiServers or a worker group's name", 'masters'] as const;

/** Runs the CLI, and gives back its exit code. */
export function main(args: string[]): number {
  const program = new Command('kubeseed')
    .description('Looks at a cdk-kubeseed cluster before it is deployed. It needs no AWS access.')
    .version(readPackageJson().version)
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
  program
    .command('explain')
    .description('show the boot order, and who writes, mounts and reads each file')
    .argument(...FILE)
    .option(...NODES)
    .addOption(new Option('--format <format>', 'how to show it').choices(['text', 'mermaid']).default('text'))
    .action(explain);
  program
    .command('diff')
    .description('show what a deploy would change, which nodes would roll, and what cannot be undone')
    .argument('<before>', 'the cluster file that is deployed')
    .argument('<after>', 'the one to deploy')
    .action(diff);
  program
    .command('init')
    .description('write a starter project')
    .argument('[folder]', 'where to write it', '.')
    .option('--name <name>', "the cluster's name", 'demo')
    .action(init);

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
