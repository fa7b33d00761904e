/** Runs the Helm program for one release. */
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADDON_FILES, type Release } from '../../protocol/addons';
import { PATHS } from '../../protocol/conventions';
import { HelmError } from './outcomes';

const PLUGIN = 'keep-data';

export interface HistoryEntry {
  readonly revision: number;
  readonly status: string;
}

export class Helm {
  /** `folder` holds the files of the add-on's revision, and is all that Helm writes to. */
  constructor(
    private readonly folder: string,
    private readonly release: Release,
  ) {
    chmodSync(this.path(ADDON_FILES.helm), 0o700);
    const command = { command: PATHS.agentRuntime, args: [PATHS.agentScript, PLUGIN] };
    const plugin = { apiVersion: 'v1', name: PLUGIN, version: '1.0.0', type: 'postrenderer/v1', runtime: 'subprocess' };
    mkdirSync(this.path(`plugins/${PLUGIN}`), { recursive: true });
    writeFileSync(
      this.path(`plugins/${PLUGIN}/plugin.yaml`),
      JSON.stringify({ ...plugin, runtimeConfig: { platformCommand: [command] } }),
    );
  }

  /** The release's revisions, the oldest first. */
  async history(): Promise<HistoryEntry[]> {
    const json = await this.run('history', '--output=json').catch((error: unknown) => {
      if (!String(error).includes('release: not found')) throw error;
      return '[]';
    });
    return JSON.parse(json) as HistoryEntry[];
  }

  async upgrade(): Promise<void> {
    await this.run('upgrade', ...this.installation, ...(this.release.wait ? ['--wait', '--wait-for-jobs'] : []));
  }

  /** Renders the chart against the cluster, and says whether an upgrade would wait for a pod. */
  async awaitsPod(): Promise<boolean> {
    const json = await this.run('upgrade', ...this.installation, '--dry-run=server', '--output=json');
    const { hooks = [] } = JSON.parse(json.slice(json.indexOf('{'))) as {
      hooks?: { kind: string; events: string[] }[];
    };
    const runsNow = (event: string) => /-(install|upgrade)$/.test(event);
    return this.release.wait || hooks.some(({ kind, events }) => ['Job', 'Pod'].includes(kind) && events.some(runsNow));
  }

  async rollBack({ revision }: HistoryEntry): Promise<void> {
    await this.run('rollback', String(revision), '--force-conflicts', this.timeout);
  }

  async uninstall({ hooks }: { hooks: boolean }): Promise<void> {
    await this.run('uninstall', '--ignore-not-found', this.timeout, ...(hooks ? [] : ['--no-hooks']));
  }

  private get installation(): string[] {
    return [
      this.path(ADDON_FILES.chart),
      `--values=${this.path(ADDON_FILES.values)}`,
      // Given no values, Helm would take those of the release before.
      '--reset-values',
      '--install',
      '--create-namespace',
      '--server-side=true',
      '--force-conflicts',
      `--post-renderer=${PLUGIN}`,
      `--post-renderer-args=${this.release.keepData}`,
      this.timeout,
    ];
  }

  private get timeout(): string {
    return `--timeout=${this.release.timeoutSeconds}s`;
  }

  private path(name: string): string {
    return join(this.folder, name);
  }

  private run(command: string, ...args: string[]): Promise<string> {
    const { name, namespace, timeoutSeconds } = this.release;
    const words = [command, name, ...args, `--namespace=${namespace}`, `--kubeconfig=${PATHS.adminKubeconfig}`];
    const env = { HOME: this.folder, TMPDIR: this.folder, HELM_PLUGINS: this.path('plugins') };
    // Helm's --timeout applies to each hook and each wait, so the whole command may take several times as long.
    const options = { env, timeout: (4 * timeoutSeconds + 120) * 1000, maxBuffer: 64 << 20 };
    return new Promise((resolve, reject) => {
      execFile(this.path(ADDON_FILES.helm), words, options, (error, stdout, stderr) => {
        const [, reason = stderr] = /^Error: (.*)/ms.exec(stderr) ?? [];
        if (error) reject(new HelmError(`helm ${command}: ${reason.replace(/\s+/g, ' ').trim() || error.message}`));
        else resolve(stdout);
      });
    });
  }
}
