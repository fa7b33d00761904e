/** Runs a revision's own agent as the first process of new namespaces, so that all it starts and mounts ends with it. */
import { existsSync, mkdirSync, readFileSync, statfsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { freemem } from 'node:os';
import { PATHS } from '../../protocol/conventions';
import { lastWordsIn } from '../last-words';
import { run, RUN_FOLDER } from '../node';
import { type Outcome, OUTCOMES_FILE, SCRATCH, type Spec, SPEC_FILE, type TrialFile } from './protocol';

const UNIT = 'kubeseed-trial.service';
const ERRORS_FILE = `${SCRATCH}/errors.log`;
const NAMESPACES = ['--mount', '--propagation=private', '--net', '--pid', '--uts', '--ipc', '--fork', '--kill-child'];
const MIB = 2 ** 20;
const LEAST_MEMORY = 512 * MIB;
const IMAGES_BYTES = 1024 * MIB;
/** With less of the disk free, kubelet evicts pods and deletes images. */
const KUBELETS_SHARE = 0.15;

export async function runIsolated(spec: Spec): Promise<Outcome[]> {
  await clear();
  try {
    mkdirSync(SCRATCH, { mode: 0o700 });
    expectDiskSpace();
    writeFileSync(SPEC_FILE, JSON.stringify(spec));
    const options = [`--unit=${UNIT}`, '--quiet', '--collect', ...properties().map((one) => `--property=${one}`)];
    const agent = [process.execPath, sourceOf(spec.files, PATHS.agentScript), 'trial'];
    await run('systemd-run', ...options, 'unshare', ...NAMESPACES, ...agent).catch((error: unknown) => {
      const said = existsSync(ERRORS_FILE) && readFileSync(ERRORS_FILE, 'utf8');
      throw said ? new Error(lastWordsIn(said)) : error;
    });
    return JSON.parse(readFileSync(OUTCOMES_FILE, 'utf8')) as Outcome[];
  } finally {
    await clear();
  }
}

export function sourceOf(files: readonly TrialFile[], path: string): string {
  const file = files.find((one) => one.path === path);
  if (!file) throw new Error(`The revision has no ${path}`);
  return file.source;
}

function properties(): string[] {
  const memory = Math.floor(freemem() * 0.75);
  if (memory < LEAST_MEMORY) throw new Error('the node has too little free memory');
  return [
    // systemd-run waits for such a unit by itself. Its --wait and --pipe would need D-Bus.
    'Type=oneshot',
    'TimeoutStartSec=100',
    // SIGKILL is needed, because the first process of a namespace ignores SIGTERM.
    'KillSignal=SIGKILL',
    `EnvironmentFile=${RUN_FOLDER}/node.env`,
    `StandardError=file:${ERRORS_FILE}`,
    'LimitNOFILE=65536',
    'TasksMax=4096',
    // The serving programs come first.
    'CPUWeight=20',
    'IOWeight=20',
    `MemoryMax=${memory}`,
    'OOMScoreAdjust=1000',
    'OOMPolicy=continue',
  ];
}

function expectDiskSpace(): void {
  const { bavail, blocks, bsize } = statfsSync(SCRATCH);
  if (bavail * bsize - IMAGES_BYTES < blocks * bsize * KUBELETS_SHARE) throw new Error("the node's disk is too full");
}

/** Removes what a trial has left. It also ends a trial that has outlived the agent which began it. */
async function clear(): Promise<void> {
  // It fails when there is no such unit, as is usual.
  await run('systemctl', 'stop', UNIT).catch(() => undefined);
  await rm(SCRATCH, { recursive: true, force: true });
}
