import { textAt } from '../pod-view';
import type { DocumentKind } from './judge';

export const schedulerConfiguration: DocumentKind = {
  kind: 'KubeSchedulerConfiguration',
  apiVersions: ['kubescheduler.config.k8s.io/v1'],
  fields: {
    clientConnection: 'any',
    leaderElection: 'any',
    profiles: 'any',
    extenders: 'any',
    parallelism: 'number',
    percentageOfNodesToScore: 'number',
    podInitialBackoffSeconds: 'number',
    podMaxBackoffSeconds: 'number',
    enableProfiling: 'boolean',
    enableContentionProfiling: 'boolean',
    delayCacheUntilActive: 'boolean',
  },

  rules(configuration, judge) {
    if (textAt(configuration, 'clientConnection.kubeconfig')) return;
    const ours = judge.flags.find(({ name }) => name === 'kubeconfig')?.value;
    judge.invalid(`makes the scheduler ignore --kubeconfig. Set clientConnection.kubeconfig to ${ours}`);
  },
};
