/** Asks the real plan and checks about single options, so that the import holds no second copy of their rules. */
import { checkCluster } from '../../../checks';
import { kubernetesRelease, type Release } from '../../../checks/releases';
import { pinnedVersions } from '../../../plan/pins';
import { required } from '../../../required';
import { OLDEST_MINOR } from '../../../spec/cluster-spec';
import type { Mapping } from '../../../spec/data';
import type { Finding } from '../../../spec/findings';
import { minorOf } from '../../../spec/values';

const answers = new Map<string, ReturnType<typeof checkCluster>>();

export class Target {
  /** The cluster's own release. One that is too old has to move to our oldest at least, so it is that. */
  readonly release: Release;
  readonly isUpgrade: boolean;
  private readonly smallest: Mapping;

  constructor(version = '') {
    const pinned = pinnedVersions('kubelet');
    const minor = minorOf(version);
    const kubernetesVersion = required(
      pinned.find((one) => minorOf(one) >= minor) ?? pinned.at(-1),
      'A pinned Kubernetes',
    );
    this.release = kubernetesRelease(minor);
    this.isUpgrade = minor < OLDEST_MINOR;
    this.smallest = { name: 'imported', kubernetesVersion };
  }

  /** The errors of the smallest cluster with these options. */
  errorsOf(options: Mapping): Finding[] {
    return this.check(options).findings.filter(({ severity }) => severity === 'error');
  }

  /** The value that we give a flag of one of the masters' programs. */
  ourFlag(program: string, flag: string): string | undefined {
    const planned = this.check({}).plan?.masters.programs.find(({ name }) => name === program);
    return planned?.flags.find(({ name }) => name === flag)?.value;
  }

  private check(options: Mapping) {
    const cluster = { ...this.smallest, ...options };
    const question = JSON.stringify(cluster);
    const answer = answers.get(question) ?? checkCluster(cluster, { directory: '.' });
    answers.set(question, answer);
    return answer;
  }
}
