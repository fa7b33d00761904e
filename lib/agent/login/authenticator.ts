import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { LoginConfig } from '../../protocol/agent-config';
import { sha256OfFile } from '../../store/digest';
import { removeContainersOf } from '../containers';
import { blame } from '../last-words';
import { processesWith, RUN_FOLDER } from '../node';
import type { Forward } from './relay';

const POD = 'aws-iam-authenticator';
/**
 * This file holds the hash of the configuration that the authenticator has read, or will read as it starts. It outlasts
 * this process.
 */
const LOADED = `${RUN_FOLDER}/loaded-mappings`;

/** This node's aws-iam-authenticator, which reads its mappings only as it starts. */
export class Authenticator {
  static async find(login: LoginConfig, forward: Forward): Promise<Authenticator> {
    const authenticator = new Authenticator(login, forward);
    if (!existsSync(LOADED)) {
      const installed = await sha256OfFile(login.config);
      // If an authenticator started before this service did, we cannot tell which mappings it has read.
      writeFileSync(LOADED, authenticator.processes().length === 0 ? installed : '');
    }
    return authenticator;
  }

  private constructor(
    private readonly login: LoginConfig,
    private readonly forward: Forward,
  ) {}

  /** Makes sure that no authenticator runs with other mappings than the installed ones, and gives back their hash. */
  async loadInstalled(): Promise<string> {
    const installed = await sha256OfFile(this.login.config);
    if (installed === readFileSync(LOADED, 'utf8')) return installed;

    // A signal is not enough: v0.7.18 survives its first SIGTERM, and goes on serving the old mappings.
    const before = this.processes();
    await removeContainersOf(POD);
    const survivor = this.processes().find((pid) => before.includes(pid));
    if (survivor) throw new Error(`process ${survivor} still serves the old mappings`);
    writeFileSync(LOADED, installed);
    return installed;
  }

  /** Throws unless the authenticator knows the instance's own role, which every set of mappings has. */
  async expectLogin(): Promise<void> {
    const token = await (await import('../api.js')).instanceToken(this.login.clusterId);
    const review = { apiVersion: 'authentication.k8s.io/v1beta1', kind: 'TokenReview', spec: { token } };
    const { status } = await this.forward(Buffer.from(JSON.stringify(review))).catch((error: unknown) =>
      blame(POD, error),
    );
    if (status !== 200) throw new Error(`the authenticator answers ${status} to this node's own role`);
  }

  private processes(): number[] {
    return processesWith(`--config=${this.login.config}`);
  }
}
