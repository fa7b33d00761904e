import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { delegation, removeCgroups } from './machine/cgroups';
import { exited, run } from './processes';

const WORKSPACE = 'KUBESEED_WORKSPACE';
const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
export const INTERRUPTED = 130;

/**
 * Runs a command in network, mount and process namespaces of its own, and gives back its exit code. It has no way
 * out, and the kernel ends whatever it started when it ends.
 */
export async function runSealed(command: string[]): Promise<number> {
  const workspace = mkdtempSync('/var/tmp/kubeseed-');
  const inherited = Object.entries(process.env).filter(([name]) => !/^AWS_|_proxy$/i.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    [WORKSPACE]: workspace,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
  };
  const unshare = ['unshare', '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const [program = '', ...args] = [...(isSealed() ? [] : delegation()), ...unshare, ...command];
  const child = spawn(program, args, { stdio: 'inherit', env });
  const interrupt = () => child.kill('SIGKILL');
  for (const signal of ENDINGS) process.on(signal, interrupt);
  await exited(child);

  // Loop devices and cgroups belong to no namespace.
  for (const row of (await run(['losetup', '--list', '--noheadings', '--output', 'NAME,BACK-FILE'])).split('\n')) {
    const [device = '', file] = row.split(/\s+/);
    if (file?.startsWith(`${workspace}/`)) await run(['losetup', '--detach', device]);
  }
  await removeCgroups(workspace);
  rmSync(workspace, { recursive: true, force: true, maxRetries: 5 });
  for (const signal of ENDINGS) process.off(signal, interrupt);
  return child.exitCode ?? INTERRUPTED;
}

export function isSealed(): boolean {
  return Boolean(process.env[WORKSPACE]) && !/^\S+\t00000000\t/m.test(readFileSync('/proc/net/route', 'utf8'));
}

/** The folder for a rehearsal's disks and logs. It throws outside `runSealed`, before anything is touched. */
export function sealedWorkspace(): string {
  const workspace = process.env[WORKSPACE];
  if (!workspace || !isSealed()) throw new Error('A rehearsal runs only in sealed namespaces. Use npm run test:boot.');
  return workspace;
}
