import { type Command, InvalidArgumentError, Option } from 'commander';
import { PORTS, stackNameOf } from '../protocol/conventions';
import { readClusterFile } from '../spec/cluster-file';
import { selectStrings } from '../spec/data';
import { Findings } from '../spec/findings';
import { parseDuration } from '../spec/values';
import { bundle } from './bundles';
import { check } from './check';
import { Failure } from './failure';
import { loadPlan } from './load';
import type * as Operate from './operate';
import type * as Preflight from './preflight';
import type * as Preview from './preview';
import type * as Project from './project';
import type * as Rehearse from './rehearse';

const FILE = ['[file]', 'the cluster file', 'cluster.yaml'] as const;
const SOURCE = ['[file]', 'the cluster file, or the folder of a cloud assembly', 'cluster.yaml'] as const;
const CLUSTER = ['--cluster <name>', "which cluster or NodeSeed, by its name or its construct's path"] as const;
const NODES = ['--nodes <name>', "masters (the default), apiServers or a worker group's name"] as const;
const JSON_OUTPUT = ['--json', 'print JSON'] as const;
const PROFILE = ['--profile <name>', 'the AWS profile'] as const;
const REGION = ['--region <name>', 'the AWS region'] as const;
const PORT = ['--port <number>', "the tunnel's local port", port, PORTS.apiServer] as const;

export function addFileCommands(program: Command): void {
  program
    .command('check')
    .description('report what would keep the cluster from booting')
    .argument(...SOURCE)
    .option(...CLUSTER)
    .option(...JSON_OUTPUT)
    .action(check);
  program
    .command('render')
    .description('write the files that a node gets, with placeholders for secrets and deploy-time values')
    .argument(...SOURCE)
    .option(...CLUSTER)
    .option(...NODES)
    .requiredOption('--out <folder>', 'a new or empty folder, or one that render wrote before')
    .action((file: string, options: Preview.RenderOptions) => bundle('preview').render(file, options));
  program
    .command('explain')
    .description('show the boot order, and who writes, mounts and reads each file')
    .argument(...SOURCE)
    .option(...CLUSTER)
    .option(...NODES)
    .addOption(new Option('--format <format>', 'how to show it').choices(['text', 'mermaid']).default('text'))
    .action((file: string, options: Preview.ExplainOptions) => bundle('preview').explain(file, options));
  program
    .command('diff')
    .description(
      'show what a deploy would change, which nodes change in place or are replaced, and what cannot be undone',
    )
    .usage('[options] <before> <after>\n       kubeseed diff --deployed [options] [file]')
    .argument('[before]', 'the cluster file or cloud assembly that is deployed')
    .argument('[after]', 'the one to deploy')
    .option('--deployed', 'compare the running cluster with one file or assembly (default: cluster.yaml); reads AWS')
    .option('--stack <name>', "the running cluster's stack (default: the one of the file)")
    .option(...CLUSTER)
    .option(...PROFILE)
    .option(...REGION)
    .option(...JSON_OUTPUT)
    .action(chooseDiff);
  program
    .command('init')
    .description('write a starter project')
    .argument('[folder]', 'where to write it', '.')
    .option('--name <name>', "the cluster's name", 'demo')
    .action((folder: string, options: { name: string }) => bundle('project').init(folder, options));
  program
    .command('import')
    .description('turn a kops Cluster and its InstanceGroups into a cluster file, and list what was not carried over')
    .argument('<file...>', 'the YAML that kops get writes')
    .requiredOption('--out <folder>', 'where to write cluster.yaml and the files that it names')
    .option(...JSON_OUTPUT)
    .action((files: string[], options: Project.ImportOptions) => bundle('project').importKops(files, options));
  program
    .command('rehearse')
    .description('boot the cluster on this machine; needs root on Linux')
    .argument(...SOURCE)
    .option('--keep', 'leave it up for kubectl until interrupted')
    .addOption(new Option('--timeout <duration>', 'how long a node has to boot').argParser(seconds).default(240, '4m'))
    .action((file: string, options: Rehearse.RehearseOptions) => bundle('rehearse').rehearse(file, options));
}

export function addAccountCommands(program: Command): void {
  program
    .command('preflight')
    .description('report what the AWS account would refuse; changes nothing')
    .argument(...FILE)
    .option(...PROFILE)
    .option(...REGION)
    .option(...JSON_OUTPUT)
    .action((file: string, options: Preflight.PreflightOptions) =>
      bundle('preflight').preflight(file, loadPlan(file).spec, options),
    );
}

export function addStackCommands(program: Command): void {
  const command = (name: Operate.CommandName, description: string, parent = program, word: string = name) =>
    parent
      .command(word, { isDefault: word === 'list' })
      .description(description)
      .option('--stack <name>', "the cluster's stack (default: the one of ./cluster.yaml)")
      .option('--cluster <name>', 'which cluster, if the stack has several')
      .option(...PROFILE)
      .option(...REGION)
      .action(function (this: Command) {
        const { stack = defaultStack(), ...options } = this.opts<{ stack?: string }>();
        return bundle('operate').operate(name, { ...options, stack }, this.args[0]);
      });

  command('kubeconfig', 'add the cluster to your kubeconfig, and make it the current context')
    .option('--kubeconfig <file>', 'the file to write (default: the one that kubectl would)')
    .option('--role-arn <arn>', 'the role to log in as, or "none" (default: that of the entry, or the admin role)')
    .addOption(new Option('--break-glass', 'log in with a certificate that lasts an hour').conflicts('roleArn'))
    .option('--direct', 'use a private endpoint without the tunnel, from inside the VPC')
    .option(...PORT);
  command('tunnel', 'open a way to a private endpoint through Session Manager').option(...PORT);
  command('status', "show each master's revision, health and certificate, the rollout and the last backup").option(
    ...JSON_OUTPUT,
  );
  command('logs', 'show the latest boots, and why a boot or a deploy failed')
    .argument('[instance]', "an instance's ID")
    .option(...JSON_OUTPUT);

  const backup = program.command('backup').description("list or take backups of etcd's data");
  command('listBackups', 'list the backups', backup, 'list').option(...JSON_OUTPUT);
  command('takeBackup', 'take a backup now', backup, 'take').option(...JSON_OUTPUT);
  command('restore', 'bring the whole cluster back to a backup')
    .argument('<backup>', 'its ID, or "latest"')
    .option('--yes', 'do not ask first');

  const healer = program.command('healer').description('pause or resume the replacing of unhealthy masters');
  command('pauseHealer', 'leave unhealthy masters alone for a while', healer, 'pause').addOption(
    new Option('--for <duration>', 'how long').argParser(pauseSeconds).default(4 * 3600, '4h'),
  );
  command('resumeHealer', 'end a pause', healer, 'resume');
}

function chooseDiff(
  first: string | undefined,
  second: string | undefined,
  options: Preview.DiffOptions & { deployed?: boolean },
) {
  if (options.deployed) {
    if (second !== undefined) throw new Failure('--deployed takes one file or assembly: the one to deploy.', true);
    return bundle('preview').diffDeployed(first ?? 'cluster.yaml', options);
  }
  if (first === undefined || second === undefined)
    throw new Failure('Give the file that is deployed and the one to deploy, or --deployed.', true);
  const stray = (['stack', 'profile', 'region'] as const).find((name) => options[name] !== undefined);
  if (stray) throw new Failure(`--${stray} is only for --deployed.`, true);
  return bundle('preview').diff(first, second, options);
}

function defaultStack(): string {
  const [name] = selectStrings(readClusterFile('cluster.yaml', new Findings()).options, 'name');
  if (!name) throw new Failure('Give --stack, or run this beside a cluster.yaml.', true);
  return stackNameOf(name);
}

function port(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give 1 to 65535.');
  return Number(text);
}

function seconds(text: string): number {
  const parsed = parseDuration(text);
  if (!parsed) throw new InvalidArgumentError('Give a duration, such as 90s or 5m.');
  return parsed;
}

/** A pause always ends, so that a forgotten one does not leave the masters without a healer. */
function pauseSeconds(text: string): number {
  if (seconds(text) > 30 * 86_400) throw new InvalidArgumentError('Give 30d at most.');
  return seconds(text);
}
